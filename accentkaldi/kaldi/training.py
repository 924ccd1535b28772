"""One step of Viterbi training: gather statistics over alignments, then re-estimate."""

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from _kalpy import gmm
from _kalpy.matrix import DoubleVector

from accentkaldi.kaldi.archives import read_objects, to_kaldi, write_objects
from accentkaldi.kaldi.lang import NOISE_ID
from accentkaldi.kaldi.model import AcousticModel

FRAMES_PER_GAUSSIAN = 40  # a state is split no further than this allows
GARBAGE_STEP = 4
PRIOR_FRAMES = 50.0
# In MAP adaptation: the frames' worth of the prior in a mean, a variance, and a state's weights.
MEAN_PRIOR_FRAMES, VARIANCE_PRIOR_FRAMES, WEIGHT_PRIOR_FRAMES = 10.0, 50.0, 100.0


@dataclass
class Accumulator:
    """What gmm-acc-stats-ali writes."""

    transitions: DoubleVector
    densities: gmm.AccumAmDiagGmm

    @classmethod
    def empty(cls, model: AcousticModel) -> Self:
        accumulator = cls(DoubleVector(), gmm.AccumAmDiagGmm())
        model.transitions.InitStats(accumulator.transitions)
        accumulator.densities.init(model.densities)
        return accumulator

    @classmethod
    def total(cls, model: AcousticModel, paths: Iterable[Path]) -> Self:
        total = cls.empty(model)
        for path in paths:
            part = cls(DoubleVector(), gmm.AccumAmDiagGmm())
            read_objects(path, part.transitions, part.densities)
            total.transitions.AddVec(1.0, part.transitions)
            total.densities.Add(1.0, part.densities)
        return total

    def add(self, model: AcousticModel, features: np.ndarray, transition_ids: np.ndarray) -> None:
        ids = transition_ids.tolist()
        self.densities.acc_stats(model.densities, model.transitions, ids, to_kaldi(features))
        model.transitions.acc_stats(ids, self.transitions)

    def add_garbage(
        self, model: AcousticModel, features: np.ndarray, transition_ids: np.ndarray
    ) -> None:
        """Train the noise phone on a sample of all speech, so that it can stand for any word."""
        frames = features[model.phone_of[transition_ids] > NOISE_ID][::GARBAGE_STEP]
        loops = np.flatnonzero((model.phone_of == NOISE_ID) & model.is_loop)
        ids = np.resize(loops, len(frames)).tolist()
        self.densities.acc_stats(model.densities, model.transitions, ids, to_kaldi(frames))

    def smooth(self, prior: AcousticModel) -> None:
        """Kaldi's I-smoothing: add some frames' worth of each of the prior's Gaussians."""
        gmm.IsmoothStatsAmDiagGmmFromModel(prior.densities, PRIOR_FRAMES, self.densities)

    def write(self, path: Path) -> None:
        write_objects(path, self.transitions, self.densities)


def adapt(model: AcousticModel, statistics: Accumulator) -> AcousticModel:
    """MAP adaptation, as gmm-adapt-map does it. `model` is used up."""
    options = gmm.MapDiagGmmOptions()
    options.mean_tau, options.variance_tau = MEAN_PRIOR_FRAMES, VARIANCE_PRIOR_FRAMES
    options.weight_tau = WEIGHT_PRIOR_FRAMES
    parameters = gmm.StringToGmmFlags("mvw")
    gmm.MapAmDiagGmmUpdate(options, statistics.densities, parameters, model.densities, 0, 0)
    return AcousticModel(model.transitions, model.densities, model.tree)


def update(
    model: AcousticModel, statistics: Accumulator, gaussians: int, seed: int
) -> AcousticModel:
    """Re-estimate as gmm-est does, and split up to `gaussians` in all. `model` is used up."""
    ctypes.CDLL(None).srand(seed)  # Kaldi draws the direction of each split from rand()
    model.transitions.mle_update(statistics.transitions)
    model.densities.mle_update(
        statistics.densities,
        mixup=gaussians,
        perturb_factor=0.2,  # large, so that the halves part in a single iteration
        power=0.25,
        min_count=FRAMES_PER_GAUSSIAN,
        min_gaussian_occupancy=10,
        min_variance=0.002,
    )
    return AcousticModel(model.transitions, model.densities, model.tree)
