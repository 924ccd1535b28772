"""Viterbi training: monophones from the first times, and from them an HMM of the passage."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.corpus.passage import Passage, find_passage
from accentkaldi.corpus.utterances import Shard, Utterance, into_shards
from accentkaldi.files import read_json, write_json, write_text
from accentkaldi.kaldi import passage_phones
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.alignment import Alignment
from accentkaldi.kaldi.archives import read_alignments, write_alignments
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.first_times import Times
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import Model
from accentkaldi.kaldi.training import Accumulator, update

# More audio than this costs time and aligns no better.
EARLY_MINUTES, FULL_MINUTES = 15, 50
FEWEST_READINGS = 30  # of the passage, to give each of its phones an HMM of its own
FEWEST_FOR_MIXTURES = 80  # speakers; with fewer, they learn the voices and fail on new speakers
MOST_OF_ONE = 5  # times the median speaker's audio; more would make it a model of one voice
FLAT_START_SIZES = (0, 0, 0, 0, 150, 200, 250, 300, 350, 400, 450, 500)

Start = Literal["given", "english", "flat"]  # where the first times came from

# Where a pass gets its alignments: the first times; a model too rough to judge whether the reader
# kept to the text; the model so far; the monophones; or the last pass.
Source = Literal["times", "rough", "model", "mono", "kept"]
TRUSTING = ("times", "rough")


@dataclass
class Trainer:
    """Trains the model in one folder."""

    folder: Path
    features: Path
    seed: int
    gather: Callable[[int, list[Shard], Source], None]  # calls `accumulate` for a numbered pass
    mixtures: bool = False  # otherwise each state keeps one Gaussian, which one pass settles
    passes: int = 0

    def start(self, lang: Lang, sample: Sequence[Utterance]) -> None:
        """Write a flat model."""
        lang.write_for_model(self.folder)
        write_text(self.folder / "cmvn_opts", "--norm-vars=true\n")
        frames = np.vstack(list(read_features(self.features, sample[0].shard).values()))
        Model.flat(self.folder, frames).write(self.folder / "final.mdl")

    def train(self, source: Source, sample: Sequence[Utterance], sizes: Sequence[int]) -> None:
        """Align once, then re-estimate once for each size: a number of Gaussians in all."""
        shards, file = into_shards(sample), self.folder / "final.mdl"
        for gaussians in sizes if self.mixtures else [0]:
            self.passes += 1
            self.gather(self.passes, shards, source)
            model = Model.read(file)
            total = Accumulator.total(model, [self.folder / f"work/{n}.acc" for n, _ in shards])
            update(model, total, gaussians, self.seed).write(file)
            source = "kept"

    def usual_pronunciations(self, lang: Lang) -> dict[str, Pronunciation]:
        """The one that most readers gave each word, so that they all have the same units."""
        files = sorted(self.folder.glob("work/heard.*.json"))
        heard = Counter((word, tuple(form)) for file in files for word, form in read_json(file))
        return {w: max(forms, key=lambda form: heard[w, form]) for w, forms in lang.lexicon.items()}

    def finish(self) -> None:
        shutil.rmtree(self.folder / "work")


def train_models(
    mono: Trainer,
    passage_hmm: Trainer,
    lang: Lang,
    utterances: Sequence[Utterance],
    timed: Sequence[Utterance],
    start: Start,
) -> Passage | None:
    """`timed` are the utterances that have first times. Returns what everyone reads, if so."""
    early, full = sample_of(utterances, EARLY_MINUTES), sample_of(utterances, FULL_MINUTES)
    mono.mixtures = len({u.speaker for u in utterances}) >= FEWEST_FOR_MIXTURES
    mono.start(lang, timed)
    if start == "given":
        mono.train("times", sample_of(timed, FULL_MINUTES), [250, 500])
        mono.train("times", sample_of(timed, FULL_MINUTES), [1000, 1000, 0])
    else:
        mono.train("times", timed, [0] if start == "flat" else [250, 500, 0])
        for size in FLAT_START_SIZES if start == "flat" else ():
            mono.train("rough", early, [size])
        mono.train("model", early, [800, 0])

    if passage := find_passage(utterances):
        usual = mono.usual_pronunciations(lang)
        passage = Passage(passage.texts, {w: usual[w] for w in passage.words if w in usual})
    if start != "given":
        if passage and sum(len(u.words) for u in full) >= FEWEST_READINGS * len(passage.words):
            forms = passage.pronunciations.items()
            passage_hmm.start(Lang.of({w: [passage_phones.of_word(w, f)] for w, f in forms}), full)
            for source in ("mono", "model", "model"):
                passage_hmm.train(source, full, [0])
            passage_hmm.finish()
        else:
            mono.train("model", full, [1200, 1200, 0])
    mono.finish()
    return passage


def sample_of(utterances: Sequence[Utterance], minutes: float) -> list[Utterance]:
    """About so many minutes, as a random sample that stays much the same if the corpus changes."""
    seconds: dict[str, float] = defaultdict(float)
    reached = {}  # how much of its speaker has been drawn, with each utterance
    for u in sorted(utterances, key=lambda utterance: (utterance.digest, utterance.id)):
        reached[u] = seconds[u.speaker] = seconds[u.speaker] + u.duration
    most = MOST_OF_ONE * np.median(list(seconds.values()))
    shuffled = [u for u in reached if reached[u] <= most]
    before = np.cumsum([0, *(utterance.duration for utterance in shuffled[:-1])])
    return sorted(shuffled[: np.searchsorted(before, 60 * minutes)], key=lambda u: u.id)


def accumulate(
    folder: Path,
    mono: Path,
    source: Source,
    utterances: Sequence[Utterance],
    features: Mapping[str, np.ndarray],
    times: Times,
) -> None:
    """One shard's part of a pass. `mono` is the folder of the monophones."""
    number, work, aligner = utterances[0].shard, folder / "work", _aligner(folder)
    if source == "kept":
        alignments = read_alignments(work / f"ali.{number}.ark")
    else:
        using = _held_to(aligner, mono) if source == "mono" else aligner
        if source == "rough":
            using = Aligner(aligner.model, aligner.lang, faithful=True)
        alignments, heard = {}, []
        for u in utterances:
            if found := _align(u, using, source, features[u.id], times):
                if source == "mono":
                    found = using.convert(found, aligner, u.words, passage_phones.of_word)
                alignments[u.id] = found.transition_ids
                heard += [(u.words[word.position], word.phones) for word in found.words]
        write_alignments(work / f"ali.{number}.ark", alignments)
        write_json(work / f"heard.{number}.json", heard)
    statistics = Accumulator.empty(aligner.model)
    for key, transition_ids in alignments.items():
        statistics.add(aligner.model, features[key], transition_ids)
        statistics.add_garbage(aligner.model, features[key], transition_ids)
    statistics.write(work / f"{number}.acc")


def _align(
    utterance: Utterance, aligner: Aligner, source: Source, features: np.ndarray, times: Times
) -> Alignment | None:
    text, scores = utterance.words, aligner.scores(features)
    if source == "times":
        found = follow(aligner.model, aligner.lang, text, times[utterance.id], scores)
    else:
        found = aligner.align(text, scores)
    trusted = found and (source in TRUSTING or aligner.is_worth_learning(found, text, scores))
    return found if trusted else None


_aligner = cache(Aligner.read)  # a job has several shards, and lasts for one pass


@cache
def _held_to(passage: Aligner, mono_folder: Path) -> Aligner:
    """The monophones, held to the passage HMM's pronunciations."""
    mono = _aligner(mono_folder)
    lexicon = {
        word: [passage_phones.plain(word, form) for form in forms]
        for word, forms in passage.lang.lexicon.items()
    }
    return Aligner(mono.model, Lang(mono.lang.phones, lexicon))
