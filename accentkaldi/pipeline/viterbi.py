"""Viterbi training of one model directory, with the statistics gathered by parallel jobs."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import read_json, write_json, write_text
from accentkaldi.kaldi import passage_phones
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.alignment import Alignment
from accentkaldi.kaldi.archives import read_alignments, write_alignments
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.guided import follow
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.model import Model
from accentkaldi.kaldi.training import Accumulator, update
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.seed import read_seed
from accentkaldi.pipeline.shards import HERE, Shard, into_shards, utterances_of

MONO, PASSAGE_HMM = "exp/mono", "exp/passage"
PASSAGE = "exp/mono/passage.json"  # its texts and pronunciations; null where texts differ

# Where a pass gets its alignments: the seed; a model too rough to judge whether the reader kept
# to the text; the model so far; the monophones; or the last pass.
Source = Literal["seed", "rough", "model", "mono", "kept"]
TRUSTING = ("seed", "rough")


@dataclass
class Trainer:
    run: Run
    directory: str
    mixtures: bool  # otherwise each state keeps one Gaussian, which one pass settles
    passes: int = 0

    def start(self, lang: Lang, sample: Sequence[Utterance]) -> None:
        """Write a flat model."""
        folder = self.run.out / self.directory
        lang.write_for_model(folder)
        write_text(folder / "cmvn_opts", "--norm-vars=true\n")
        frames = np.vstack(list(read_features(self.run.out, sample[0].shard).values()))
        Model.flat(folder, frames).write(folder / "final.mdl")

    def train(self, source: Source, sample: Sequence[Utterance], sizes: Sequence[int]) -> None:
        """Align once, then re-estimate once for each size: a number of Gaussians in all."""
        shards, folder = into_shards(sample), self.run.out / self.directory
        for gaussians in sizes if self.mixtures else [0]:
            self.passes += 1
            log = f"{self.directory}/log/acc.{self.passes}"
            self.run.spread(log, _accumulate, shards, directory=self.directory, source=source)
            model = Model.read(folder / "final.mdl")
            statistics = Accumulator.total(model, [folder / f"work/{n}.acc" for n, _ in shards])
            update(model, statistics, gaussians, self.run.settings.seed).write(folder / "final.mdl")
            source = "kept"

    def pronunciations_heard(self) -> Counter[tuple[str, Pronunciation]]:
        files = sorted((self.run.out / self.directory).glob("work/heard.*.json"))
        return Counter((word, tuple(form)) for file in files for word, form in read_json(file))

    def finish(self) -> None:
        shutil.rmtree(self.run.out / self.directory / "work")


def _accumulate(shard: Shard, directory: str, source: Source) -> None:
    number, work, aligner = shard[0], HERE / directory / "work", _aligner(directory)
    features = read_features(HERE, number, shard[1])
    if source == "kept":
        alignments = read_alignments(work / f"ali.{number}.ark")
    else:
        found = _align(shard, aligner, source, features)
        alignments = {u.id: alignment.transition_ids for u, alignment in found.items()}
        write_alignments(work / f"ali.{number}.ark", alignments)
        heard = [(u.words[w.position], w.phones) for u, a in found.items() for w in a.words]
        write_json(work / f"heard.{number}.json", heard)
    statistics = Accumulator.empty(aligner.model)
    for key, transition_ids in alignments.items():
        statistics.add(aligner.model, features[key], transition_ids)
        statistics.add_garbage(aligner.model, features[key], transition_ids)
    statistics.write(work / f"{number}.acc")


def _align(
    shard: Shard, aligner: Aligner, source: Source, features: dict[str, np.ndarray]
) -> dict[Utterance, Alignment]:
    seed = read_seed(HERE, shard[0]) if source == "seed" else {}
    using = _monophones_for(aligner) if source == "mono" else aligner
    if source == "rough":
        using = Aligner(aligner.model, aligner.lang, faithful=True)
    found = {}
    for utterance in utterances_of(shard):
        text, scores = utterance.words, using.scores(features[utterance.id])
        if source == "seed":
            alignment = follow(using.model, using.lang, text, seed[utterance.id], scores)
        else:
            alignment = using.align(text, scores)
        if alignment and (source in TRUSTING or using.is_convincing(alignment, text, scores)):
            if source == "mono":
                alignment = using.convert(alignment, aligner, text, passage_phones.of_word)
            found[utterance] = alignment
    return found


@cache
def _aligner(directory: str) -> Aligner:
    return Aligner.read(Path(directory))


@cache
def _monophones_for(passage: Aligner) -> Aligner:
    """The monophones, held to the passage HMM's pronunciations."""
    mono = _aligner(MONO)
    lexicon = {
        word: [passage_phones.plain(word, form) for form in forms]
        for word, forms in passage.lang.lexicon.items()
    }
    return Aligner(mono.model, Lang(mono.lang.phones, lexicon))
