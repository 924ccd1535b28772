"""Cross entropy between sets of speakers whose sounds are points in one Euclidean space."""

from dataclasses import dataclass

import numpy as np

from accentkaldi.metrics.cross_entropy import BITS_PER_NAT


@dataclass(frozen=True)
class TiedGaussians:
    """One phone. A set of speakers has a Gaussian for each of its units, about their mean point.

    All share one variance in all directions, so the cross entropy of two of them is their squared
    distance over twice that variance. The phone's is the mean over its units.
    """

    points: np.ndarray  # (speakers, units, dimensions); the last dimension is duration
    variance: float

    def cross_entropies(self, sets: np.ndarray) -> np.ndarray:
        """(draws, 2, sets, sets), of sound and of duration, from masks (draws, sets, speakers)."""
        weights = (sets / sets.sum(-1, keepdims=True))[:, None]
        inner = weights @ self._products() @ weights.swapaxes(-1, -2)
        norms = np.diagonal(inner, axis1=-2, axis2=-1)
        return norms[..., None] + norms[..., None, :] - 2 * inner

    def similarities(self, set_size: int) -> np.ndarray:
        """(speakers, speakers): inner products, in which a squared distance is a cross entropy."""
        return self._products().sum(0)

    def _products(self) -> np.ndarray:
        speakers, units, _ = self.points.shape
        parts = (part.reshape(speakers, -1) for part in np.split(self.points, [-1], axis=2))
        scale = np.float32(BITS_PER_NAT / (2 * self.variance * units))
        return np.array([part @ part.T for part in parts]) * scale
