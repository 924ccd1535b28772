"""Adapt the passage HMM to each speaker, and compare their pronunciation structures."""

from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import UTTERANCES, read_utterances
from accentkaldi.files import read_arrays, write_arrays, write_matrix
from accentkaldi.kaldi.features import read_features
from accentkaldi.kaldi.lang import STATES
from accentkaldi.metrics.gaussians import Gaussians, Statistics
from accentkaldi.metrics.structure import absolute_distances, structural_distances
from accentkaldi.pipeline.aligned import ALIGNED, Aligned, read_aligned
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.shards import into_shards

STATISTICS, PASSAGE_MODEL = "exp/structure/statistics.npz", "exp/structure/passage_model.npz"
BACK_OFF = 3.0  # frames' worth of all speech in each state, so that a rare unit has a variance


def make_structures(run: Run) -> None:
    aligned = read_aligned(run.out)
    statistics = _gather(run.out, aligned)
    write_arrays(run.out / STATISTICS, **vars(statistics))
    write_arrays(run.out / PASSAGE_MODEL, **vars(common_model(statistics)))
    del statistics  # gigabytes in a large run, and the next line reads its own copy
    models, spoken = read_speaker_models(run)
    names = aligned.speakers.index
    for name, distances in (("d1", structural_distances), ("d2", absolute_distances)):
        matrix = pd.DataFrame(distances(models, spoken), names, names)
        write_matrix(run.out / f"results/distances/structure_{name}.csv", matrix)


def common_model(speakers: Statistics) -> Gaussians:
    everyone = speakers.pooled()
    return everyone.adapt(everyone.pooled((0, 1)).estimate(), BACK_OFF)


def read_statistics(out: Path) -> Statistics:
    """Of MFCCs with deltas, as (speakers, units, states)."""
    return Statistics(**read_arrays(out / STATISTICS))


def read_passage_model(out: Path) -> Gaussians:
    """Estimated on all speakers, as (units, states)."""
    return Gaussians(**read_arrays(out / PASSAGE_MODEL))


def read_speaker_models(run: Run) -> tuple[Gaussians, np.ndarray]:
    """The MAP-adapted models of the static MFCCs, and which units each speaker spoke."""
    full, passage = read_statistics(run.out), read_passage_model(run.out)
    static = np.s_[..., : passage.mean.shape[-1] // 3]
    statistics = Statistics(full.count, full.sums[static], full.squares[static])
    prior = Gaussians(*(part[static].astype(np.float32) for part in vars(passage).values()))
    return statistics.adapt(prior, run.settings.map_weight), full.count.sum(-1) > 0


def _gather(out: Path, aligned: Aligned) -> Statistics:
    tokens = aligned.tokens
    rows, units = tokens.groupby("utterance").indices, tokens["unit"].to_numpy()
    speakers = aligned.speakers.index.get_indexer(tokens["speaker"])
    bounds = tokens[["start", "second", "third", "end"]].to_numpy()
    count = np.zeros((len(aligned.speakers), len(aligned.units), STATES), np.float32)
    np.add.at(count, (speakers, units), np.diff(bounds))
    moments = None
    for number, _ in into_shards(read_utterances(out)):
        for key, frames in read_features(out, number, rows).items():
            if moments is None:
                moments = np.zeros((2, *count.shape, frames.shape[1]), np.float32)
            own = rows[key]
            for total, values in zip(moments, (frames, frames**2), strict=True):
                running = np.cumulative_sum(values, axis=0, dtype=float, include_initial=True)
                np.add.at(total, (speakers[own], units[own]), np.diff(running[bounds[own]], axis=1))
    assert moments is not None
    return Statistics(count, *moments)


STAGE = Stage(
    "pronunciation structures",
    make_structures,
    reads=(UTTERANCES, "exp/mfcc", *ALIGNED),
    writes=("exp/structure", "results/distances/structure_d?.csv"),
    options=("map_weight",),
    wanted=lambda run: run.base is None,
)
