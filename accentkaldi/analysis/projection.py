"""A flat map of a distance matrix, onto which new points can be put without moving the old."""

import numpy as np
from scipy.spatial.distance import cdist

NEIGHBOURS = 10


def gram(distances: np.ndarray) -> np.ndarray:
    """The inner products, about their centre, of points that lie at these distances."""
    squares = np.asarray(distances, float) ** 2
    return (squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares) / 2


def project(distances: np.ndarray, dimensions: int = 2) -> np.ndarray:
    """Classical multidimensional scaling: (n, n) distances to (n, dimensions) positions."""
    from sklearn.manifold import ClassicalMDS  # slow to import, and `place` draws no new map

    with np.errstate(invalid="ignore"):  # the root of a negative eigenvalue
        scaling = ClassicalMDS(dimensions, metric="precomputed").fit(np.asarray(distances, float))
    values = scaling.eigenvalues_
    axes = np.where(values > 1e-9 * values.max(), scaling.embedding_, 0)
    # An eigenvector's sign is arbitrary: let each axis point to its long tail.
    axes *= np.where((axes**3).sum(0) < 0, -1, 1)
    return np.pad(axes, ((0, 0), (0, dimensions - axes.shape[1])))


def place(positions: np.ndarray, distances: np.ndarray, to_old: np.ndarray) -> np.ndarray:
    """Positions of new points from their distances `to_old` (new, n), by Gower's formula.

    A copy of an old point lands exactly on it.
    """
    inner = ((distances**2).mean(0) - to_old**2) / 2
    return inner @ np.linalg.pinv(positions).T


def faithfulness(positions: np.ndarray, distances: np.ndarray, first: int = 0) -> float:
    """Pearson's r between distances on the map and the true ones; NaN if either is constant.

    It covers the pairs that have a point from the `first` on.
    """
    pairs = np.triu(np.ones(distances.shape, bool), 1)
    pairs[:, :first] = False
    drawn, true = cdist(positions, positions)[pairs], distances[pairs]
    if len(true) < 2 or not np.ptp(drawn) or not np.ptp(true):
        return np.nan
    return float(np.corrcoef(drawn, true)[0, 1])


def neighbours_kept(positions: np.ndarray, distances: np.ndarray) -> float:
    """The share of each point's nearest neighbours that are also nearest on the map."""
    if len(distances) < 2:
        return np.nan
    true, drawn = nearest(distances), nearest(cdist(positions, positions))
    return float((true[:, :, None] == drawn[:, None, :]).any(2).mean())


def nearest(distances: np.ndarray, count: int = NEIGHBOURS) -> np.ndarray:
    """The indices of each point's nearest others, nearest first: (n, at most `count`)."""
    others = np.array(distances, float)
    np.fill_diagonal(others, np.inf)
    return np.argsort(others, axis=1, kind="stable")[:, : min(count, len(others) - 1)]
