"""Cross entropy between phone models, in bits: equations 1 to 4 of Ghorshi, Vaseghi and Yan.

As in the paper, "cross entropy" is the Kullback-Leibler divergence, made symmetric, taken between
the marginals of one feature dimension at a time, and summed over dimensions and states.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from accentkaldi.metrics.gaussians import Gaussians

BITS_PER_NAT = 1 / np.log(2)
REACH = 6.0  # standard deviations that a grid extends past every component
POINTS = (64, 4096)  # the fewest and the most on a grid
NEGLIGIBLE = -60  # a floor on exponents, as arithmetic is slow where it underflows


@dataclass(frozen=True)
class Mixtures:
    """Diagonal Gaussian mixtures; for a model, the leading axes are (phones, states).

    A mixture with fewer components than the rest is padded with components of weight 0.
    """

    weights: np.ndarray  # (..., components)
    means: np.ndarray  # (..., components, dimensions)
    variances: np.ndarray

    def __getitem__(self, index: Any) -> Self:
        """Select along the leading axes."""
        return type(self)(self.weights[index], self.means[index], self.variances[index])

    @classmethod
    def stack(cls, parts: Sequence[Self], axis: int = 0) -> Self:
        """Join along a new leading axis, padding the components."""
        most = max(part.weights.shape[-1] for part in parts)
        weights, means, variances = [], [], []
        for part in parts:
            components = part.weights.shape[-1]
            source = np.minimum(np.arange(most), components - 1)
            weights.append(part.weights[..., source] * (np.arange(most) < components))
            means.append(part.means[..., source, :])
            variances.append(part.variances[..., source, :])
        return cls(np.stack(weights, axis), np.stack(means, axis), np.stack(variances, axis))

    def trimmed(self) -> Self:
        """Without the components that are padding in every mixture."""
        used = (self.weights > 0).reshape(-1, self.weights.shape[-1]).any(0)
        return type(self)(
            self.weights[..., used], self.means[..., used, :], self.variances[..., used, :]
        )

    def log_marginals(self, grid: np.ndarray) -> np.ndarray:
        """The log probability of each cell of an even grid: (..., dimensions, points).

        It is finite however far a cell lies from the mixture.
        """
        step = grid[:, 1] - grid[:, 0]
        # A component much narrower than a cell could fall between the points.
        variances = np.maximum(self.variances, (step / 2) ** 2)
        with np.errstate(divide="ignore"):
            peak = np.log(self.weights[..., None] * step / np.sqrt(2 * np.pi * variances))
        terms = grid - self.means[..., None].astype(grid.dtype)
        terms *= terms
        terms *= (-0.5 / variances[..., None]).astype(grid.dtype)
        terms += peak[..., None].astype(grid.dtype)
        largest = terms.max(-3, keepdims=True)
        terms -= largest
        np.maximum(terms, NEGLIGIBLE, out=terms)
        return np.log(np.exp(terms, out=terms).sum(-3)) + largest[..., 0, :, :]


def grid_for(mixtures: Mixtures, points: int | None = None, reach: float = REACH) -> np.ndarray:
    """Even points (dimensions, points) that cover all the mixtures.

    By default they are no further apart than the narrowest component's standard deviation.
    """
    used = mixtures.weights > 0
    means, deviations = mixtures.means[used], np.sqrt(mixtures.variances[used])
    low, high = (means - reach * deviations).min(0), (means + reach * deviations).max(0)
    needed = np.ceil(((high - low) / deviations.min(0)).max()) + 1
    return np.linspace(low, high, points or int(np.clip(needed, *POINTS)), axis=-1, dtype=float)


def cross_entropy(a: Mixtures, b: Mixtures) -> np.ndarray:
    """Equations 1 and 3 for each pair of corresponding mixtures: (..., dimensions).

    For two models, `.sum((1, 2))` is equation 2 for each phone.
    """
    result = np.empty((*a.weights.shape[:-1], a.means.shape[-1]))
    for index in np.ndindex(a.weights.shape[:-1]):
        pair = Mixtures.stack([a[index], b[index]]).trimmed()
        log_p, log_q = pair.log_marginals(grid_for(pair))
        result[index] = ((np.exp(log_p) - np.exp(log_q)) * (log_p - log_q)).sum(-1)
    return result * BITS_PER_NAT / 2


def cross_entropy_table(log_marginals: np.ndarray) -> np.ndarray:
    """Equation 3 between all rows of (..., rows, cells), which share a grid: (..., rows, rows).

    Cells of several dimensions or states in one row give the sum over them.
    """
    expected = np.exp(np.maximum(log_marginals, NEGLIGIBLE)) @ log_marginals.swapaxes(-1, -2)
    directed = np.diagonal(expected, axis1=-2, axis2=-1)[..., None] - expected
    return np.maximum(directed + directed.swapaxes(-1, -2), 0) * (BITS_PER_NAT / 2)


def speaker_cross_entropy(
    models: Gaussians, spoken: np.ndarray, probabilities: np.ndarray
) -> np.ndarray:
    """Equation 4 in closed form, between all speakers' single Gaussians.

    `models` is (speakers, phones, states, dimensions) and `spoken` is (speakers, phones). A pair is
    compared on the phones that both spoke; if there are none, its distance is NaN.
    """
    directed = np.zeros((len(spoken), len(spoken)))
    for phone, probability in enumerate(probabilities):
        mean = models.mean[:, phone].reshape(len(spoken), -1).astype(float)
        variance = models.variance[:, phone].reshape(len(spoken), -1).astype(float)
        # (variance_a + (mean_a - mean_b)²) / variance_b - 1, as a product of two matrices
        ones = np.ones((len(spoken), 1))
        left = np.hstack([variance + mean**2, -2 * mean, ones])
        constant = (mean**2 / variance - 1).sum(1, keepdims=True)
        right = np.hstack([1 / variance, mean / variance, constant])
        said = spoken[:, phone, None]
        directed += (probability * said * left) @ (said * right).T
    with np.errstate(invalid="ignore"):
        distances = (directed + directed.T) / ((spoken * probabilities) @ spoken.T)
    np.fill_diagonal(distances, 0)
    return np.maximum(distances, 0) * BITS_PER_NAT / 4


class State(Protocol):
    """A part of a phone, from which the model of any set of speakers can be estimated."""

    def cross_entropies(self, sets: np.ndarray) -> np.ndarray:
        """(draws, dimensions, sets, sets), from masks (draws, sets, speakers)."""

    def similarities(self, set_size: int) -> np.ndarray:
        """(speakers, speakers). To second order, cross entropy is a squared distance in these."""


PhoneStates = Mapping[str, Sequence[State]]
