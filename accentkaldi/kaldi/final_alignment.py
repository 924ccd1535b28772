"""Each utterance's final alignment, by the best model there is, or the reason why it has none."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from _kalpy import feat

from accentkaldi.corpus.passage import Passage, Text
from accentkaldi.corpus.utterances import SpokenWord
from accentkaldi.kaldi import passage_phones
from accentkaldi.kaldi.aligner import Aligner, in_pause
from accentkaldi.kaldi.alignment import Alignment
from accentkaldi.kaldi.features import cmvn_statistics, compute_mfcc, normalise, read_samples
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import Model
from accentkaldi.kaldi.text_check import lead_over_decoys, with_decoys
from accentkaldi.phonetics.nearest_english import nearest_english

ANOTHER_TEXT = "the speech does not match the text; check that it is a whole recording of this text"
MISHEARD = "its automatic transcript does not match the speech"

FEWEST_WORDS, FEWEST_PHONES = 3, 8  # with less, another text cannot be told from another accent
SENTENCE, SAMPLE = 20, 40  # words: the most that are judged whole, and the sample of a longer text
# The least lead over the decoys. By chance, 2 wrong sentences in 100 get as far.
SENTENCE_LEAD, SAMPLE_LEAD = 0.19, 0.15
PASSAGE_LEAD = 0.22  # for a sample under the passage HMM, where any speech leads by more
# Between this lead and SENTENCE_LEAD a second model decides, which lets 2 in 100 more through.
DOUBTFUL_LEAD, SECOND_DECOYS = 0.135, 12
LEAST_WORD_FIT = -3.0  # nats a frame; a word of an automatic transcript that fits worse is left out

Outcome = tuple[Alignment, float] | str  # in the monophones' terms and with its fit; or a fault


@dataclass(frozen=True)
class FinalAligner:
    mono: Aligner
    of_passage: Aligner  # the passage HMM if there is one, and otherwise the monophones
    passage: Passage | None

    @classmethod
    def read(cls, mono: Path, passage_hmm: Path, lang: Lang, passage: Passage | None) -> Self:
        settled = {w: [form] for w, form in passage.pronunciations.items()} if passage else {}
        held = Lang(lang.phones, {**lang.lexicon, **settled})
        monophones = Aligner(Model.read(mono / "final.mdl"), held)
        has_hmm = (passage_hmm / "final.mdl").exists()
        return cls(monophones, Aligner.read(passage_hmm) if has_hmm else monophones, passage)

    def find(
        self,
        text: Text,
        features: np.ndarray,
        wav: Path,
        automatic: bool = False,
        vouched: bool = False,
    ) -> Outcome:
        """A user's text is trusted more than an `automatic` one. One that is `vouched` passes."""
        on_passage = bool(self.passage and self.passage.slots(text))
        aligner = self.of_passage if on_passage else self.mono
        scores = aligner.scores(features)
        found = aligner.align(text, scores)
        if len(text) > SENTENCE:
            least = SAMPLE_LEAD if aligner is self.mono else PASSAGE_LEAD
            if found and _sample_lead(aligner, text, found, scores, in_pause(features)) <= least:
                found = None
        elif not vouched and not self._sentence_matches(
            aligner, text, scores, in_pause(features), wav
        ):
            found = None
        elif not automatic and not (found and found.covers(text)):
            found = aligner.align(text, scores, may_skip=False)  # they were said, if unusually
        if not found:
            return MISHEARD if automatic else ANOTHER_TEXT
        if automatic and not on_passage:
            sure = [w for w in found.words if aligner.fit(found, scores, w.frames) > LEAST_WORD_FIT]
            found = replace(found, words=sure)
        fit = aligner.fit(found, scores)
        if aligner is not self.mono:
            found = aligner.convert(found, self.mono, text, passage_phones.plain)
        return found, fit

    def fits(self, text: Text, wav: Path, options: feat.MfccOptions) -> bool:
        """Whether this prepared audio, taken by itself, is of the text."""
        mfcc = compute_mfcc(read_samples(wav)[0], options)
        return not isinstance(self.find(text, normalise(mfcc, cmvn_statistics([mfcc])), wav), str)

    def follow(self, text: Text, features: np.ndarray, given: list[SpokenWord] | None) -> Outcome:
        scores = self.mono.scores(features)
        found = given and follow(self.mono.model, self.mono.lang, text, given, scores)
        if not found or not found.covers(text):
            return (
                "the given times, of --align-model or its transcript, hold no alignment of its text"
            )
        return found, self.mono.fit(found, scores)

    def _sentence_matches(
        self, aligner: Aligner, text: Text, scores: np.ndarray, pause: np.ndarray, wav: Path
    ) -> bool:
        """Where our model doubts it, PocketSphinx's, which errs on other speech, is asked too."""
        words = aligner.lang.first_forms(text)
        if len(words) < FEWEST_WORDS or sum(map(len, words)) < FEWEST_PHONES:
            return True
        lead = lead_over_decoys(aligner, words, scores[~pause])
        if not DOUBTFUL_LEAD < lead <= SENTENCE_LEAD:
            return lead > SENTENCE_LEAD
        from accentkaldi.kaldi.pocketsphinx_times import likeliest

        english = nearest_english(list(self.mono.lang.phone_id)[2:])
        texts = with_decoys(self.mono.lang.first_forms(text), SECOND_DECOYS)
        return bool(english) and likeliest(*read_samples(wav), ~pause, texts, english) == 0


def _sample_lead(
    aligner: Aligner, text: Text, found: Alignment, scores: np.ndarray, pause: np.ndarray
) -> float:
    """A long text must be mostly found, and is then judged by the words in its middle."""
    if not found.covers(text):
        return 0.0
    first, *_, last = found.words[max(len(found.words) - SAMPLE, 0) // 2 :][:SAMPLE]
    frames = slice(first.frames.start, last.frames.stop)
    words = aligner.lang.first_forms(text[first.position : last.position + 1])
    speech = scores[frames][~pause[frames]]
    return lead_over_decoys(aligner, words, speech) if len(words) >= FEWEST_WORDS else 1.0
