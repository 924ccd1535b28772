"""Two-covariance PLDA, as in Kaldi's ivector/plda.h, with accents where that has speakers.

    y ~ N(0, diag(between))     an accent
    z ~ N(y, within I)          some speech in that accent

Here z is an accent vector that was centred, brought to length 1, and transformed so that both
covariances are diagonal. `within` is larger for less speech. In scoring, Student's t stands in for
the Gaussian, so that an odd recording gives a doubtful answer and not a sure wrong one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh

from accentkaldi.analysis.profiles import TINY, directions
from accentkaldi.model.parameters import Parameters


@dataclass(frozen=True, repr=False)
class Plda:
    centre: np.ndarray  # (factors,): of the vectors
    scales: np.ndarray  # (factors,): they whiten them by half, so that no factor owns the length
    mean: np.ndarray  # (factors,): of the accents, at length 1
    transform: np.ndarray  # (factors, factors)
    between: np.ndarray  # (factors,)
    freedom: float  # the degrees of freedom of Student's t

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        within: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
        parameters: Parameters,
        prior: Self | None = None,
        prior_share: float = 0,
    ) -> Self:
        """Each row is an example. `labels` number the accents from 0, and all count alike.

        A `prior` keeps its normalisation, and has that share in both covariances.
        """
        # A few accents say little of where the next will lie, which may be anywhere about 0.
        accents = labels.max() + 1
        known = accents / (accents + parameters.prior_accents)
        centre = prior.centre if prior else known * np.average(vectors, 0, weights)
        scales = prior.scales if prior else (vectors.std(0) + TINY) ** -0.5
        points = directions((vectors - centre) * scales)
        means = weighted_means(points, labels, weights)
        mean = prior.mean if prior else known * means.mean(0)
        away = (points - means[labels]) * np.sqrt(weights / weights.sum() / within)[:, None]
        inside, apart = away.T @ away, (means - mean).T @ (means - mean) / accents
        # With few examples, the covariance is less to be trusted.
        loading = parameters.within_loading + len(inside) / len(points)
        inside += (loading * inside.diagonal().mean() + 1e-6) * np.eye(len(inside))
        apart += (1 - known) * (np.linalg.solve(inside, apart).diagonal().mean() * inside - apart)
        if prior:
            inverse = np.linalg.inv(prior.transform)
            inside += prior_share * (inverse.T @ inverse - inside)
            apart += prior_share * (inverse.T * prior.between @ inverse - apart)
        between, transform = eigh(apart, inside)
        diagonal = transform[:, ::-1], between[::-1] + TINY
        return cls(centre, scales, mean, *diagonal, parameters.degrees_of_freedom)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """z, for each row."""
        return (directions((vectors - self.centre) * self.scales) - self.mean) @ self.transform

    def log_ratios(
        self, z: np.ndarray, within: np.ndarray, known: np.ndarray, known_within: np.ndarray
    ) -> np.ndarray:
        """The log of p(z | the accent of `known`) / p(z | any accent). All but the last axes of
        the vectors broadcast. The mean of n speakers is `known` with an nth of their `within`."""
        within, known_within = within[..., None], known_within[..., None]
        gain = self.between / (self.between + known_within)
        same = self._log_density(z - gain * known, within + gain * known_within)
        return same - self._log_density(z, within + self.between)

    def log_ratio_near(self, z: np.ndarray, within: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """The log of p(z | any accent, about that centre) / p(z | any accent)."""
        variances = within[..., None] + self.between
        return self._log_density(z - centre, variances) - self._log_density(z, variances)

    def _log_density(self, away: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """Less a constant."""
        tail = np.log1p((away**2 / variances).sum(-1) / self.freedom)
        return -((self.freedom + away.shape[-1]) * tail + np.log(variances).sum(-1)) / 2


def weighted_means(points: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shares = np.eye(labels.max() + 1)[labels] * weights[:, None]
    return (shares / shares.sum(0)).T @ points
