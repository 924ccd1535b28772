"""From a PLDA's log ratios to odds that held-out speech bears out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy
from scipy.special import log_softmax, logsumexp, ndtri

from accentkaldi.model.parameters import Parameters

MOST_SHARPNESS = 4


class Trials(NamedTuple):
    """Examples, scored against accents that were enrolled without them."""

    log_ratios: np.ndarray  # (examples, accents)
    precision: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Odds:
    sharpness: float = 1  # of the odds between accents
    limit: float = 0  # the log ratio of all accents together, below which a stranger is likelier
    slope: float = 1  # of the log odds against a stranger, on that log ratio
    precision: float = 1  # of the trials. Less speech draws every log ratio, and the limit, to 0

    @classmethod
    def fit(cls, folds: Sequence[Trials], sharpness: float, parameters: Parameters) -> Self:
        """The limit turns few members away. True log odds with the mean m have the variance 2 m,
        which sets the slope. Neither is made stricter or flatter than the PLDA's own."""
        totals = np.concatenate([logsumexp(fold.log_ratios, 1) for fold in folds])
        deviations, spread = -ndtri(parameters.members_turned_away), totals.std() + 1e-3
        limit = min(totals.mean() - deviations * spread, np.log(parameters.stranger_odds))
        precision = np.median(np.concatenate([fold.precision for fold in folds]))
        return cls(sharpness, *map(float, (limit, max(2 * deviations / spread, 1), precision)))

    def __call__(self, log_ratios: np.ndarray, precision: np.ndarray) -> np.ndarray:
        """(rows, accents): the log odds of each accent against a stranger."""
        limit = self.limit * np.minimum(precision / self.precision, 1)
        named = self.slope * (logsumexp(log_ratios, 1) - limit)
        return named[:, None] + _between(log_ratios, precision, self.sharpness)


def best_sharpness(folds: Sequence[Trials], speakers: int) -> float:
    """By cross entropy. Soft targets keep a sample of few speakers modest."""

    def loss(sharpness: float) -> float:
        total = 0.0
        for log_ratios, precision, labels, weights in folds:
            logs = _between(log_ratios, precision, sharpness)
            total -= weights @ (logs[np.arange(len(logs)), labels] + logs.mean(1) / speakers)
        return total

    return float(scipy.optimize.minimize_scalar(loss, bounds=(0, MOST_SHARPNESS)).x)


def _between(log_ratios: np.ndarray, precision: np.ndarray, sharpness: float) -> np.ndarray:
    """Little speech misleads more often than its variance says, so its odds are flattened more."""
    return log_softmax(sharpness * np.sqrt(precision)[:, None] * log_ratios, 1)
