"""Epsilon-SVR with an RBF kernel on pairs of speakers. BLAS computes the kernel, libsvm fits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from accentkaldi.analysis.evaluation import Split
from accentkaldi.metrics.pair_features import PairFeatures
from accentkaldi.progress import tracked

# For standardised targets, and features scaled to a mean squared distance of 1.
GAMMA, COST, EPSILON = 0.25, 5.0, 0.25
SCALING_PAIRS = 2000
KERNEL_CELLS = 40_000_000  # held at once in prediction
MOST_ROWS = 16_000
EXACT_DIRECTIONS, ROWS_IN_CACHE = 64, 500  # of `predict_many`


def standardised(features: PairFeatures, pairs: np.ndarray, weight: float) -> PairFeatures:
    """Each feature centred, and scaled to add `weight` to the mean squared distance.

    An unknown value becomes the mean, and so says nothing about its pair.
    """
    sample = features(pairs[:SCALING_PAIRS])
    known = np.maximum(np.isfinite(sample).sum(0), 1).astype(np.float32)
    mean = np.nansum(sample, 0) / known
    spread = np.sqrt(np.nansum((sample - mean) ** 2, 0) / known)
    scale = (weight / 2) ** 0.5 / np.where(spread > 1e-4 * mean, spread, np.inf)

    def scaled(chosen: np.ndarray) -> np.ndarray:
        values = features(chosen)
        values -= mean
        values *= scale
        values[np.isnan(values)] = 0
        return values

    return scaled


def squared_distances(
    blocks: Iterable[PairFeatures], rows: np.ndarray, columns: np.ndarray | None = None
) -> np.ndarray:
    """Between the features of two lists of pairs; within one list, it takes half the work."""
    total = np.zeros((len(rows), len(rows if columns is None else columns)), np.float32)
    row_norms, column_norms = (np.zeros(size, np.float32) for size in total.shape)
    for features in blocks:
        a = features(rows)
        b = a if columns is None else features(columns)
        total += a @ b.T
        row_norms += np.einsum("ij,ij->i", a, a)
        column_norms += np.einsum("ij,ij->i", b, b)
    total *= -2
    total += row_norms[:, None]
    total += column_norms
    return total


def rbf(squares: np.ndarray) -> np.ndarray:
    """The kernel, in place of the squared distances."""
    squares *= -GAMMA
    return np.exp(squares, out=squares)


@dataclass(frozen=True)
class Svr:
    support: np.ndarray  # positions in the kernel that it was fitted on
    weights: np.ndarray
    intercept: float

    @classmethod
    def fit(cls, kernel: np.ndarray, targets: np.ndarray, train: np.ndarray) -> Self:
        """Learn from the pairs at the positions `train`; no other target is read."""
        from sklearn.svm import SVR  # slow to import

        gram = np.empty((len(train), len(train)))  # libsvm reads double precision
        for row, position in zip(gram, train, strict=True):
            row[:] = kernel[position, train]
        mean, spread = targets[train].mean(), targets[train].std() or 1
        solver = SVR(kernel="precomputed", C=COST, epsilon=EPSILON)
        solver.fit(gram, (targets[train] - mean) / spread)
        weights = (spread * solver.dual_coef_[0]).astype(np.float32)
        return cls(train[solver.support_], weights, mean + spread * solver.intercept_[0])

    def predict(self, to_support: np.ndarray) -> np.ndarray:
        """Distances, from the kernel (pairs, support)."""
        return np.maximum(to_support @ self.weights + self.intercept, 0)

    def predict_pairs(
        self, blocks: Sequence[PairFeatures], trained_on: np.ndarray, pairs: np.ndarray
    ) -> np.ndarray:
        """`trained_on` holds the pairs of the kernel that it was fitted on."""
        predicted = np.full(len(pairs), self.intercept)
        if len(support := trained_on[self.support]):
            step = min(KERNEL_CELLS // len(support), MOST_ROWS)
            for rows in (slice(start, start + step) for start in range(0, len(pairs), step)):
                predicted[rows] = self.predict(rbf(squared_distances(blocks, pairs[rows], support)))
        return predicted

    def predict_many(
        self, blocks: Sequence[PairFeatures], trained_on: np.ndarray, pairs: np.ndarray
    ) -> np.ndarray:
        """Nearly the same as `predict_pairs`, in a fraction of the time.

        The kernel is exp(2 GAMMA x.y) times a factor for x and one for y. The part of x.y in the
        support's main directions is kept exact. The rest is small, so it is taken to first order,
        and can then be summed over the support once for all pairs.
        """
        from sklearn.utils.extmath import randomized_svd

        support = np.hstack([block(trained_on[self.support]) for block in blocks])
        weights = self.weights * rbf(np.einsum("ij,ij->i", support, support))
        basis = randomized_svd(support, EXACT_DIRECTIONS, n_iter=2, random_state=0)[2].T
        support *= 2 * GAMMA
        main = support @ basis
        support -= main @ basis.T
        rest = support.T @ (weights[:, None] * np.insert(main, 0, 1, axis=1))
        directions, predicted = np.hstack([basis, rest]), np.empty(len(pairs))
        starts = range(0, len(pairs), ROWS_IN_CACHE)
        for start in tracked(starts, "SVR", len(starts)):
            x = np.hstack([block(pairs[start : start + ROWS_IN_CACHE]) for block in blocks])
            exact, sums = np.split(x @ directions, [basis.shape[1]], axis=1)
            total = np.exp(exact @ main.T) @ weights + sums[:, 0] + (exact * sums[:, 1:]).sum(1)
            predicted[start : start + len(x)] = total * rbf(np.einsum("ij,ij->i", x, x))
        return np.maximum(predicted + self.intercept, 0)


def cross_validate(kernel: np.ndarray, targets: np.ndarray, splits: Iterable[Split]) -> np.ndarray:
    """Out-of-fold predictions for the kernel's own pairs; NaN for one that is never tested."""
    predicted = np.full(len(targets), np.nan)
    for train, test in splits:
        model = Svr.fit(kernel, targets, train)
        predicted[test] = model.predict(kernel[np.ix_(test, model.support)])
    return predicted
