"""Single Gaussians: their statistics, MAP adaptation, and Bhattacharyya distances."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Gaussians:
    """Diagonal Gaussians. Both arrays have the shape (..., dimensions)."""

    mean: np.ndarray
    variance: np.ndarray

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.mean[index], self.variance[index])


@dataclass(frozen=True)
class Statistics:
    """Frame counts (...), and the sums of frames and of their squares (..., dimensions)."""

    count: np.ndarray
    sums: np.ndarray
    squares: np.ndarray

    def __getitem__(self, index: Any) -> Self:
        """Select along the leading axes."""
        return type(self)(self.count[index], self.sums[index], self.squares[index])

    def pooled(self, axis: int | tuple[int, ...] = 0) -> Self:
        parts = (self.count, self.sums, self.squares)
        return type(self)(*(part.sum(axis, dtype=np.float64) for part in parts))

    def estimate(self) -> Gaussians:
        """Maximum likelihood."""
        mean = self.sums / self.count[..., None]
        return Gaussians(mean, self.squares / self.count[..., None] - mean**2)

    def adapt(self, prior: Gaussians, weight: float) -> Gaussians:
        """MAP estimates of means and variances, with the prior counted as `weight` frames."""
        return Statistics(
            self.count + weight,
            self.sums + weight * prior.mean,
            self.squares + weight * (prior.variance + prior.mean**2),
        ).estimate()


def bhattacharyya(a: Gaussians, b: Gaussians) -> np.ndarray:
    """The distance in nats; leading axes broadcast."""
    shape = np.broadcast_shapes(a.mean.shape, b.mean.shape)
    kind = np.result_type(a.mean, b.mean, np.float32)
    separation, both, variance, gap = (np.zeros(shape[:-1], kind) for _ in range(4))
    for d in range(shape[-1]):  # one at a time and in place, so that the work stays in the cache
        np.add(a.variance[..., d], b.variance[..., d], out=variance)
        np.subtract(a.mean[..., d], b.mean[..., d], out=gap)
        gap *= gap
        gap /= variance
        separation += gap
        both += np.log(variance, out=variance)
    own_a, own_b = (np.log(2 * own.variance).sum(-1) / 2 for own in (a, b))
    return np.maximum(separation / 4 + (both - (own_a + own_b)) / 2, 0)


def bhattacharyya_full(
    mean_a: np.ndarray, covariance_a: np.ndarray, mean_b: np.ndarray, covariance_b: np.ndarray
) -> np.ndarray:
    """The same for full covariances (..., dimensions, dimensions)."""
    covariance, gap = (covariance_a + covariance_b) / 2, mean_a - mean_b
    separation = (gap * np.linalg.solve(covariance, gap[..., None])[..., 0]).sum(-1) / 8
    both, a, b = (np.linalg.slogdet(c)[1] for c in (covariance, covariance_a, covariance_b))
    return np.maximum(separation + (both - (a + b) / 2) / 2, 0)
