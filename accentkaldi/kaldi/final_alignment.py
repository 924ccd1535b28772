"""Each utterance's final alignment, by the model that suits it, or the reason why it has none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from _kalpy import feat

from accentkaldi.corpus.text.lexicon import Pronunciation
from accentkaldi.corpus.text.passage import Passage, Text
from accentkaldi.corpus.utterances import SpokenWord
from accentkaldi.kaldi.aligner import Aligner, in_pause
from accentkaldi.kaldi.alignment import Alignment, align
from accentkaldi.kaldi.english import english_model
from accentkaldi.kaldi.features import cmvn_statistics, compute_mfcc, normalise, read_samples
from accentkaldi.kaldi.graphs import text_graph
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.kaldi.text_check import LEAST_LEAD, lead_over_decoys

ANOTHER_TEXT = "the speech does not match the text; check that it is a whole recording of this text"
MISHEARD = "its automatic transcript does not match the speech"
NOT_GIVEN = "the given times, of --align-model or its transcript, hold no alignment of its text"

SENTENCE_WORDS, SAMPLE_WORDS = 20, 40  # the most that are judged whole; the sample of a longer text
LEAST_WORD_FIT_NATS = -3.0  # a frame; a word of an automatic transcript that fits worse is left out
READING_BEAM = 40.0  # finds a reading of a long text; wider ones search other speech long in vain
JUDGED_FRAMES = 100  # of an utterance, to choose its model

Outcome = tuple[Alignment, float] | str  # with its fit; or a fault


@dataclass(frozen=True)
class FinalAligner:
    aligners: list[Aligner]  # the run's, and the English one. They share their transition ids.
    passage: Passage | None

    @classmethod
    def read(cls, mono: Path, mfcc_config: Path, lang: Lang, passage: Passage | None) -> Self:
        settled = {w: [form] for w, form in passage.pronunciations.items()} if passage else {}
        held = Lang(lang.phones, {**lang.lexicon, **settled})
        models = AcousticModel.read(mono / "final.mdl"), english_model(lang.phones, mfcc_config)
        return cls([Aligner(model, held) for model in models if model], passage)

    def suited_to(self, features: np.ndarray) -> Aligner:
        """A model that learnt from other voices or rooms may suit less than the one it began as."""
        sample = features[:: max(len(features) // JUDGED_FRAMES, 1)]
        return max(self.aligners, key=lambda a: a.model.log_likelihoods(sample).max(1).sum())

    def find(
        self,
        text: Text,
        features: np.ndarray,
        posteriors: np.ndarray | None = None,
        automatic: bool = False,
        only_to_check: bool = False,
        widest: float = np.inf,
    ) -> Outcome:
        """A user's text is trusted more than an `automatic` one.

        The phones' `posteriors` help to check the text, and unless `only_to_check`, to align it.
        """
        aligner, speech = self.suited_to(features), ~in_pause(features)
        judged, found = aligner.scores(features, posteriors), None
        scores = aligner.scores(features) if only_to_check else judged
        if len(text) > SENTENCE_WORDS:
            found = aligner.align(text, scores, widest=widest)
            if found and _lead_in_middle(aligner, text, found, judged, speech) <= LEAST_LEAD:
                found = None
        elif lead_over_decoys(aligner, text, judged[speech]) > LEAST_LEAD:
            found = aligner.align(text, scores)
            if not automatic and not (found and found.covers(text)):
                found = aligner.align(text, scores, "fillers")  # they were said, if unusually
        if not found:
            return MISHEARD if automatic else ANOTHER_TEXT
        if automatic and not (self.passage and self.passage.slots(text)):
            sure = [
                w for w in found.words if aligner.fit(found, scores, w.frames) > LEAST_WORD_FIT_NATS
            ]
            found = replace(found, words=sure)
        return found, aligner.fit(found, scores)

    def fits(self, text: Text, wav: Path, options: feat.MfccOptions) -> bool:
        """Whether this prepared audio, taken by itself, is of the text."""
        mfcc = compute_mfcc(read_samples(wav)[0], options)
        features = normalise(mfcc, cmvn_statistics([mfcc]))
        return not isinstance(self.find(text, features, widest=READING_BEAM), str)

    def bounds(self, words: Sequence[Pronunciation], features: np.ndarray) -> np.ndarray | None:
        """(phones, 4): the frames that bound the states of just these words' phones."""
        aligner, choices = self.suited_to(features), [[phones] for phones in words]
        graph = text_graph(aligner.model, aligner.lang.spell, [""] * len(words), choices, "fillers")
        found = align(aligner.model, graph, aligner.scores(features))
        return np.vstack([word.states for word in found.words]) if found else None

    def follow(self, text: Text, features: np.ndarray, given: list[SpokenWord] | None) -> Outcome:
        aligner = self.suited_to(features)
        scores = aligner.scores(features)
        found = given and follow(aligner.model, aligner.lang, text, given, scores)
        return (found, aligner.fit(found, scores)) if found and found.covers(text) else NOT_GIVEN


def _lead_in_middle(
    aligner: Aligner, text: Text, found: Alignment, scores: np.ndarray, speech: np.ndarray
) -> float:
    """A long text must be mostly found, and is then judged by the words in its middle."""
    if not found.covers(text):
        return 0.0
    middle = found.words[max(len(found.words) - SAMPLE_WORDS, 0) // 2 :][:SAMPLE_WORDS]
    frames = slice(middle[0].frames.start, middle[-1].frames.stop)
    words = text[middle[0].position : middle[-1].position + 1]
    return lead_over_decoys(aligner, words, scores[frames][speech[frames]])
