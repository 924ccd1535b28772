"""Single Gaussians: their statistics, MAP adaptation, and Bhattacharyya distances."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

DIMENSIONS_A_LOG = 7  # logs are slow, but a product of many more ratios could overflow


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
    total, both, part = (np.zeros(shape[:-1], kind) for _ in range(3))
    for first in range(0, shape[-1], DIMENSIONS_A_LOG):
        dimensions = range(shape[-1])[first : first + DIMENSIONS_A_LOG]
        ratio = np.full(shape[:-1], 0.25 ** len(dimensions), kind)
        for d in dimensions:  # one at a time and in place, so that the work stays in the cache
            np.add(a.variance[..., d], b.variance[..., d], out=both)
            np.square(np.subtract(a.mean[..., d], b.mean[..., d], out=part), out=part)
            total += np.divide(part, both, out=part)
            for side in (a, b):
                ratio *= np.divide(both, side.variance[..., d], out=part)
        total += np.log(ratio)
    return np.maximum(total / 4, 0)


def bhattacharyya_full(
    mean_a: np.ndarray, covariance_a: np.ndarray, mean_b: np.ndarray, covariance_b: np.ndarray
) -> np.ndarray:
    """The same for full covariances (..., dimensions, dimensions)."""
    covariance, gap = (covariance_a + covariance_b) / 2, mean_a - mean_b
    separation = (gap * np.linalg.solve(covariance, gap[..., None])[..., 0]).sum(-1) / 8
    both, a, b = (np.linalg.slogdet(c)[1] for c in (covariance, covariance_a, covariance_b))
    return np.maximum(separation + (both - (a + b) / 2) / 2, 0)
