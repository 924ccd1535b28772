"""Viterbi training of a run's monophones: adapted from the English ones, or from a flat model."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from accentkaldi.corpus.text.passage import Passage, find_passage
from accentkaldi.corpus.utterances import Shard, Utterance, into_shards
from accentkaldi.files import write_text
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.alignment import Alignment
from accentkaldi.kaldi.archives import read_alignments, write_alignments
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.kaldi.training import Accumulator, adapt, update
from accentkaldi.kaldi.word_times import Times, gather_times, write_times

# More audio than this costs time and aligns no better.
EARLY_MINUTES, FULL_MINUTES = 15, 50
FEWEST_SPEAKERS_FOR_MIXTURES = 80  # from a flat model; with fewer, mixtures learn the voices
MOST_OF_ONE_SPEAKER = 5  # times the median speaker's audio
FLAT_START_GAUSSIANS = (0, 0, 0, 0, 150, 200, 250, 300, 350, 400, 450, 500)

# Where a pass gets its alignments: the seed alignments; a model too rough to judge whether the
# reader kept to the text; the model so far; or the last pass.
AlignedBy = Literal["seeds", "rough", "model", "kept"]


@dataclass
class Trainer:
    """Trains the model in one folder."""

    folder: Path
    lang: Lang
    utterances: Sequence[Utterance]
    seed: int
    gather: Callable[[int, list[Shard], AlignedBy], None]  # calls `accumulate` for a pass
    passes: int = 0

    def adapt(
        self, prior: AcousticModel, source: AlignedBy, utterances: Sequence[Utterance]
    ) -> None:
        """MAP adaptation, which leaves alone whatever the corpus does not show."""
        self._start(prior)
        model, statistics = self._pass(source, sample_of(utterances, EARLY_MINUTES))
        if len({u.file for u in self.utterances}) > 1:  # one recording only picks pronunciations
            adapt(model, statistics).write(self.folder / "final.mdl")

    def follow_seeds(self, features: Path, seeded: Sequence[Utterance]) -> None:
        self._start_flat(features)
        self._train("seeds", sample_of(seeded, FULL_MINUTES), [250, 500])
        self._train("seeds", sample_of(seeded, FULL_MINUTES), [1000, 1000, 0])

    def flat_start(self, features: Path, seeded: Sequence[Utterance]) -> None:
        """From seed alignments that are no more than equal shares of the time."""
        early = sample_of(self.utterances, EARLY_MINUTES)
        self._start_flat(features)
        self._train("seeds", seeded, [0])
        for gaussians in FLAT_START_GAUSSIANS:
            self._train("rough", early, [gaussians])
        self._train("model", early, [800, 0])
        self._train("model", sample_of(self.utterances, FULL_MINUTES), [1200, 1200, 0])

    def finish(self) -> Passage | None:
        """What everyone reads, if so, with the pronunciations that most readers gave its words."""
        times = gather_times(self.folder / "work", self.utterances)
        shutil.rmtree(self.folder / "work")
        if not (passage := find_passage(self.utterances)):
            return None
        heard = Counter((w.word, w.pronunciation) for words in times.values() for w in words)
        known = {w: self.lang.lexicon[w] for w in passage.words if w in self.lang.lexicon}
        usual = {w: max(forms, key=lambda form: heard[w, form]) for w, forms in known.items()}
        return Passage(passage.texts, usual)

    def _start(self, model: AcousticModel) -> None:
        self.lang.write_for_model(self.folder)
        write_text(self.folder / "cmvn_opts", "--norm-vars=true\n")
        model.write(self.folder / "final.mdl")

    def _start_flat(self, features: Path) -> None:
        frames = np.vstack(list(read_features(features, self.utterances[0].shard).values()))
        self._start(AcousticModel.flat(len(self.lang.phones), frames))

    def _train(self, source: AlignedBy, sample: Sequence[Utterance], sizes: Sequence[int]) -> None:
        """Align once, then re-estimate once for each size: a number of Gaussians in all."""
        speakers = len({u.speaker for u in self.utterances})
        for gaussians in sizes if speakers >= FEWEST_SPEAKERS_FOR_MIXTURES else [0]:
            model, statistics = self._pass(source, sample)
            update(model, statistics, gaussians, self.seed).write(self.folder / "final.mdl")
            source = "kept"

    def _pass(
        self, source: AlignedBy, sample: Sequence[Utterance]
    ) -> tuple[AcousticModel, Accumulator]:
        self.passes += 1
        shards = into_shards(sample)
        self.gather(self.passes, shards, source)
        model = AcousticModel.read(self.folder / "final.mdl")
        return model, Accumulator.total(model, [self.folder / f"work/{n}.acc" for n, _ in shards])


def sample_of(utterances: Sequence[Utterance], minutes: float) -> list[Utterance]:
    """About so many minutes, as a random sample that stays much the same if the corpus changes."""
    seconds: dict[str, float] = defaultdict(float)
    reached = {}  # how much of its speaker has been drawn, with each utterance
    for u in sorted(utterances, key=lambda utterance: (utterance.digest, utterance.id)):
        reached[u] = seconds[u.speaker] = seconds[u.speaker] + u.duration
    most = MOST_OF_ONE_SPEAKER * np.median(list(seconds.values()))
    shuffled = [u for u in reached if reached[u] <= most]
    before = np.cumsum([0, *(utterance.duration for utterance in shuffled[:-1])])
    return sorted(shuffled[: np.searchsorted(before, 60 * minutes)], key=lambda u: u.id)


def accumulate(
    folder: Path,
    source: AlignedBy,
    utterances: Sequence[Utterance],
    features: Mapping[str, np.ndarray],
    seeds: Times,
) -> None:
    """One shard's part of a pass."""
    number, work, aligner = utterances[0].shard, folder / "work", _aligner(folder)
    if source == "kept":
        alignments = read_alignments(work / f"ali.{number}.ark")
    else:
        tried = {u.id: _align(u, aligner, source, features[u.id], seeds) for u in utterances}
        found = {key: alignment for key, alignment in tried.items() if alignment}
        alignments = {key: alignment.transition_ids for key, alignment in found.items()}
        write_alignments(work / f"ali.{number}.ark", alignments)
        write_times(work, number, {key: alignment.words for key, alignment in found.items()})
    statistics = Accumulator.empty(aligner.model)
    for key, transition_ids in alignments.items():
        statistics.add(aligner.model, features[key], transition_ids)
        statistics.add_garbage(aligner.model, features[key], transition_ids)
    statistics.write(work / f"{number}.acc")


def _align(
    utterance: Utterance, aligner: Aligner, source: AlignedBy, features: np.ndarray, seeds: Times
) -> Alignment | None:
    text, scores = utterance.words, aligner.scores(features)
    if source == "seeds":
        return follow(aligner.model, aligner.lang, text, seeds[utterance.id], scores)
    if source == "rough":
        return aligner.align(text, scores, "pauses")
    found = aligner.align(text, scores)
    return found if found and aligner.is_worth_learning(found, text, scores) else None


_aligner = cache(Aligner.read)  # a job has several shards, and lasts for one pass
