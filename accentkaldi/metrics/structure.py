"""Minematsu's pronunciation structures, and the distances D1 and D2 between speakers.

Speakers' models have the shape (speakers, units, states, dimensions). `spoken` is a mask
(speakers, units): two speakers are compared on the units that both spoke, or are NaN apart.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from accentkaldi.metrics.gaussians import Gaussians, bhattacharyya, bhattacharyya_full
from accentkaldi.progress import tracked

EDGES_AT_ONCE = 2000
SPEAKERS_AT_ONCE = 10


def unit_distance(a: Gaussians, b: Gaussians) -> np.ndarray:
    """The Bhattacharyya distance between HMMs (..., states, dimensions): the mean over states."""
    states = [np.s_[..., state, :] for state in range(a.mean.shape[-2])]
    return np.mean([bhattacharyya(a[state], b[state]) for state in states], axis=0)


def structure(model: Gaussians) -> np.ndarray:
    """One speaker's (units, units) matrix, from a model (units, states, dimensions)."""
    model = _units_innermost(model)
    return np.sqrt(unit_distance(model[:, None], model[None]))


def structure_full(means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """The same for full covariances (units, states, dimensions, dimensions)."""
    distances = bhattacharyya_full(means[:, None], covariances[:, None], means, covariances)
    return np.sqrt(distances.mean(-1))


def structural_distances(models: Gaussians, spoken: np.ndarray) -> np.ndarray:
    """D1 (equation 3). Missing edges count as the mean of the others, so the scale holds."""
    squares = np.zeros((len(spoken), len(spoken)))
    for edges, known in _edge_blocks(_units_innermost(models), spoken):
        edges = edges * known
        one_sided = edges**2 @ known.T
        squares += one_sided + one_sided.T - 2 * edges @ edges.T
    shared = spoken.astype(float) @ spoken.T
    pairs = np.where(shared > 1, shared * (shared - 1) / 2, np.nan)
    distances = np.sqrt(np.maximum(squares, 0) / pairs * (spoken.shape[1] - 1) / 2)
    np.fill_diagonal(distances, 0)
    return distances


def absolute_distances(models: Gaussians, spoken: np.ndarray) -> np.ndarray:
    """D2 (equation 4): the root of the mean distance between the same unit of two speakers."""
    models = _units_innermost(models)
    totals = np.zeros((len(spoken), len(spoken)))
    parts = [slice(at, at + SPEAKERS_AT_ONCE) for at in range(0, len(spoken), SPEAKERS_AT_ONCE)]
    blocks = list(combinations_with_replacement(parts, 2))
    for a, b in tracked(blocks, "D2", len(blocks)):
        both = spoken[a, None] & spoken[b]
        totals[a, b] = (unit_distance(models[a, None], models[b]) * both).sum(-1)
    totals = np.triu(totals, 1)
    shared = spoken.astype(float) @ spoken.T
    return np.sqrt((totals + totals.T) / np.where(shared > 0, shared, np.nan))


def _edge_blocks(models: Gaussians, spoken: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Everyone's edges i < j, a few rows at a time, and whether both ends were spoken."""
    units = spoken.shape[1]
    step = max(EDGES_AT_ONCE // units, 1)
    for first in range(0, units - 1, step):
        rows = range(first, min(first + step, units - 1))
        edges = [unit_distance(models[:, i, None], models[:, i + 1 :]) for i in rows]
        known = [spoken[:, i, None] & spoken[:, i + 1 :] for i in rows]
        yield np.sqrt(np.hstack(edges, dtype=float)), np.hstack(known, dtype=float)


def _units_innermost(model: Gaussians) -> Gaussians:
    """The same values, laid out so that `bhattacharyya` reads contiguous memory."""
    arrays = (model.mean, model.variance)
    return Gaussians(*(a.swapaxes(-1, -3).copy().swapaxes(-1, -3) for a in arrays))
