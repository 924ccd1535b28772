"""What the SVR knows of a pair of speakers (Minematsu et al., sections 6.1 and 6.3).

Pairs times features would not fit in memory, so features are functions, called on a few pairs.
"""

from collections.abc import Callable

import numpy as np

from accentkaldi.metrics.gaussians import Gaussians
from accentkaldi.metrics.structure import structure, unit_distance

PairFeatures = Callable[[np.ndarray], np.ndarray]  # (pairs, 2) -> (pairs, features); NaN if unknown

FEATURES_AT_ONCE = 4500
PAIRS_AT_ONCE = 32


def structure_edges(models: Gaussians, spoken: np.ndarray, band: int) -> np.ndarray:
    """(speakers, edges), diagonal by diagonal: a narrower band is the first `edges_in_band`.

    Each structure is scaled to a mean edge of 1, since its size follows clarity and noise.
    """
    units = spoken.shape[1]
    i, j = np.triu_indices(units, 1)
    order = np.argsort(j - i, kind="stable")
    i, j = i[order], j[order]
    edges = np.full((len(spoken), edges_in_band(units, band)), np.nan, np.float32)
    for speaker, said in enumerate(spoken):
        lengths = np.where(said[i] & said[j], structure(models[speaker])[i, j], np.nan)
        if np.nansum(lengths) > 0:
            edges[speaker] = lengths[: edges.shape[1]] / np.nanmean(lengths)
    return edges


def edges_in_band(units: int, band: int) -> int:
    return sum(range(max(units - band, 1), units))


def structural_features(edges: np.ndarray) -> list[PairFeatures]:
    """|S - T| (equation 5), in blocks of columns."""

    def differences(block: np.ndarray) -> PairFeatures:
        def features(pairs: np.ndarray) -> np.ndarray:
            values = block[pairs[:, 0]]
            values -= block[pairs[:, 1]]
            return np.abs(values, out=values)

        return features

    starts = range(0, edges.shape[1], FEATURES_AT_ONCE)
    return [differences(edges[:, start : start + FEATURES_AT_ONCE]) for start in starts]


def absolute_features(models: Gaussians, spoken: np.ndarray) -> PairFeatures:
    """For each unit, the root of the Bhattacharyya distance between the two speakers' HMMs."""
    stored = [values.swapaxes(1, 3).copy() for values in (models.mean, models.variance)]

    def of(speakers: np.ndarray) -> Gaussians:
        """With the units side by side in memory, as `bhattacharyya` reads them."""
        return Gaussians(*(values[speakers].swapaxes(1, 3) for values in stored))

    def features(pairs: np.ndarray) -> np.ndarray:
        few = (pairs[i : i + PAIRS_AT_ONCE].T for i in range(0, len(pairs), PAIRS_AT_ONCE))
        distances = np.vstack([unit_distance(of(a), of(b)) for a, b in few])
        return np.where(spoken[pairs].all(1), np.sqrt(distances, dtype=np.float32), np.nan)

    return features
