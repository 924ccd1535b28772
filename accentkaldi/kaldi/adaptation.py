"""fMLLR: the affine map that best fits one speaker's features to a model."""

from collections.abc import Iterable

import numpy as np
from _kalpy import transform, util

from accentkaldi.kaldi.archives import to_kaldi, to_numpy
from accentkaldi.kaldi.lang import NOISE_ID
from accentkaldi.kaldi.model import Model


def estimate_fmllr(
    model: Model, aligned: Iterable[tuple[np.ndarray, np.ndarray]], kind: str = "full"
) -> np.ndarray:
    """(dimensions, dimensions + 1) from features and transition ids; identity under 5 s of speech."""
    options = transform.FmllrOptions()
    options.update_type, options.num_iters = kind, 10
    statistics = transform.FmllrDiagGmmAccs(model.densities.Dim(), options)
    hmm, nothing = (model.transitions, model.densities), util.ConstIntegerSet([])
    for features, transition_ids in aligned:
        speech = model.phone_of[transition_ids] > NOISE_ID
        frames, ids = to_kaldi(features[speech]), transition_ids[speech].tolist()
        statistics.accumulate_from_alignment(*hmm, *hmm, frames, ids, nothing, 0.0)
    return to_numpy(statistics.compute_transform(model.densities, options)[0])


def apply_fmllr(features: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return features @ matrix[:, :-1].T + matrix[:, -1]
