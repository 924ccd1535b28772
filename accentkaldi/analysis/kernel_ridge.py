"""Kernel ridge regression, as the weights that it gives to the training speakers."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class KernelRidge:
    """The intercept is not penalised, so a speaker's weights add up to 1."""

    inverse: np.ndarray  # (n + 1, n + 1), of [[kernel + penalty, 1], [1, 0]]

    @classmethod
    def fit(cls, kernel: np.ndarray, penalty: float | np.ndarray, used: np.ndarray) -> Self:
        """Speakers outside the mask `used` get no weight. `penalty` may be one for each speaker."""
        system = np.pad(kernel + np.eye(len(kernel)) * penalty, (0, 1), constant_values=1)
        system[-1, -1] = 0
        inverse, kept = np.zeros(system.shape, np.float32), np.append(used, True)
        if used.any():
            inverse[np.ix_(kept, kept)] = np.linalg.inv(system[np.ix_(kept, kept)])
        return cls(inverse)

    def weights(self, kernel: np.ndarray, without: np.ndarray | None = None) -> np.ndarray:
        """(speakers, n), from the kernel between these speakers and the n of training.

        `without` names a training speaker for each row. The row is then exactly what a fit
        without that speaker would give.
        """
        weights = kernel @ self.inverse[:-1, :-1] + self.inverse[-1, :-1]
        if without is None:
            return weights
        weight, pivot = weights[np.arange(len(weights)), without], self.inverse[without, without]
        share = np.divide(weight, pivot, out=np.zeros_like(weight), where=pivot > 1e-6)
        return weights - share[:, None] * self.inverse[without, :-1]
