"""The factor model of a speaker's residuals, pooled by phone: Kaldi's i-vectors, with phones.

For speaker s and phone p, the mean of n residuals is T[p] z[s] and noise. The first factors of z
are accent. The last may be nuisance: the pitch of the voice.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import eigh

from accentkaldi.analysis.profiles import TINY, directions
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import Residuals
from accentkaldi.model.tokens.table import group_means, group_sums

FEWEST_FACTORS = 5
BLOCK = 2000  # posteriors that are solved at once


class Pooled(NamedTuple):
    weights: np.ndarray  # (owners, phones): the precision of each mean, in tokens
    means: np.ndarray  # (owners, phones, dimensions), without duration

    @classmethod
    def of(cls, residuals: Residuals, owner: np.ndarray, phones: int, correlation: float) -> Self:
        known, size = residuals.known, (owner.max() + 1) * phones
        cell = (owner * phones + residuals.phone)[known]
        counts = np.bincount(cell, minlength=size).reshape(-1, phones).astype(np.float32)
        means = group_means(residuals.points[known, :-1], cell, size)
        return cls(counts / (1 + correlation * counts), means.reshape(*counts.shape, -1))

    def rows(self) -> np.ndarray:
        """(owners, phones * dimensions), in which noise is the same everywhere."""
        return (np.sqrt(self.weights)[..., None] * self.means).reshape(len(self.means), -1)


class Posterior(NamedTuple):
    factors: np.ndarray  # (owners, all factors): the mean of z
    vectors: np.ndarray  # (owners, accent factors): the accent vector, in the residuals' units
    variance: np.ndarray  # (owners,): that of the accent vector, as a share of the prior's

    def points(self, unseen: np.ndarray) -> np.ndarray:
        """What a back end takes. `unseen` is the mean over each owner's tokens."""
        return np.c_[self.vectors, self.variance, unseen]


@dataclass(frozen=True, repr=False)
class FactorModel:
    loadings: np.ndarray  # (phones, dimensions, factors): T
    sizes: np.ndarray  # (accent factors,): the standard deviation of speakers along each
    weights: np.ndarray  # (phones,): the precision of the training speakers' means
    noise: float  # the variance of one token, in each dimension
    correlation: float  # between a speaker's tokens of one phone
    speakers: int  # whom it has heard

    @classmethod
    def fit(cls, pooled: Pooled, on_pitch: np.ndarray | None, parameters: Parameters) -> Self:
        """`on_pitch` is from `pitch_weights`."""
        rows, weights = pooled.rows(), pooled.weights.mean(0) + TINY
        nuisance = rows[:0].T if on_pitch is None else (on_pitch @ rows)[:, None]
        noise = np.square(rows).sum() / (pooled.weights > 0).sum() / pooled.means.shape[2]
        shape = len(weights), pooled.means.shape[2], nuisance.shape[1]
        loadings = nuisance.reshape(shape) / np.sqrt(weights)[:, None, None]
        noise = float(parameters.design_effect * noise) or 1
        blank = cls(loadings, rows[0, :0], weights, noise, parameters.token_correlation, 0)
        return blank.adapted(pooled, parameters)

    def adapted(self, pooled: Pooled, parameters: Parameters) -> Self:
        """The factors of these speakers and the earlier ones together.

        The earlier ones count as `relevance` speakers at most, so that a new accent is found.
        """
        known, count = len(self.sizes), len(pooled.means)
        added = 0, len(pooled.weights.T) - len(self.weights)
        loadings, weights = (
            np.pad(self.loadings, (added, (0, 0), (0, 0))),
            np.pad(self.weights, added),
        )
        earlier = min(self.speakers, parameters.relevance)
        old = (loadings * np.sqrt(weights)[:, None, None]).reshape(pooled.means[0].size, -1).T
        centre = np.einsum("sp,spd->pd", *pooled) / (pooled.weights.sum(0)[:, None] + TINY)
        rows = Pooled(pooled.weights, pooled.means - centre).rows()
        nuisance = np.linalg.qr(old[known:].T)[0]
        rows = np.vstack(
            [old[:known] * np.float32(earlier**0.5), rows - rows @ nuisance @ nuisance.T]
        )
        heard = self.speakers * self.weights.sum() + pooled.weights.sum()
        supported = min(heard / parameters.tokens_a_factor, (self.speakers + count) / 3)
        factors = int(np.clip(supported, FEWEST_FACTORS, parameters.factors))
        found = _principal(rows, known, factors) / np.float32((earlier + count) ** 0.5)
        weights = (earlier * weights + pooled.weights.sum(0)) / (earlier + count) + TINY
        accents = found.reshape(*loadings.shape[:2], -1) / np.sqrt(weights)[:, None, None]
        return replace(
            self,
            loadings=np.concatenate([accents, loadings[..., known:]], 2, dtype=np.float32),
            sizes=np.linalg.norm(found, axis=0),
            weights=weights.astype(np.float32),
            speakers=self.speakers + count,
        )

    def measure(self, residuals: Residuals, owner: np.ndarray) -> Posterior:
        """`owner` numbers each token's speaker, or its utterance."""
        return self.posterior(self.evidence(residuals), residuals.phone, owner, residuals.known)

    def points(self, residuals: Residuals, owner: np.ndarray) -> np.ndarray:
        return self.measure(residuals, owner).points(residuals.means(residuals.unseen, owner))

    def predict(self, posterior: Posterior) -> np.ndarray:
        """(owners, phones, dimensions): the part of each mean residual that is accent."""
        accents = len(self.sizes)
        return np.tensordot(posterior.factors[:, :accents], self.loadings[..., :accents], (1, 2))

    def general(self, vectors: np.ndarray) -> np.ndarray:
        """The same from accent vectors, but only the part that holds in any words.

        The smaller a factor, the more it is about particular words, so each counts by its size.
        """
        weighted = vectors / self.sizes.max(initial=TINY)
        return np.tensordot(weighted, self.loadings[..., : len(self.sizes)], (1, 2))

    def evidence(self, residuals: Residuals) -> np.ndarray:
        """(tokens, factors): T'r. Those of one phone can be added up."""
        found = np.zeros((len(residuals.phone), self.loadings.shape[2]), np.float32)
        for phone in np.unique(residuals.phone[residuals.known]):
            rows = residuals.phone == phone
            found[rows] = residuals.points[rows, :-1] @ self.loadings[phone]
        return found

    def posterior(
        self, evidence: np.ndarray, phone: np.ndarray, owner: np.ndarray, tokens: np.ndarray
    ) -> Posterior:
        """Each row of the `evidence` is the sum over so many `tokens` of a phone and an owner."""
        size, accents, count = owner.max() + 1, len(self.sizes), self.loadings.shape[2]
        counts = np.zeros((size, len(self.loadings)), np.float32)
        np.add.at(counts, (owner, phone), tokens)
        discount = 1 / (1 + self.correlation * counts) / self.noise
        linear = group_sums(evidence * discount[owner, phone][:, None], owner, size)
        means, variances = np.zeros((2, size, count), np.float32)
        for rows in np.array_split(np.arange(size), size // BLOCK + 1):
            precision = np.tensordot((counts * discount)[rows], self._products, 1) + np.eye(count)
            covariance = np.linalg.inv(precision)
            means[rows] = (covariance @ linear[rows, :, None])[..., 0]
            variances[rows] = np.diagonal(covariance, axis1=1, axis2=2)
        variance = variances[:, :accents] @ self.sizes**2 / (self.sizes @ self.sizes + TINY)
        return Posterior(means, means[:, :accents] * self.sizes, variance)

    @cached_property
    def _products(self) -> np.ndarray:
        return self.loadings.swapaxes(1, 2) @ self.loadings


def _principal(rows: np.ndarray, exact: int, count: int) -> np.ndarray:
    """(width, up to `count`): principal axes, each as long as the root of its sum of squares.

    After the first `exact` rows, a row's own length is mostly noise. As in principal-axis factor
    analysis, its greatest product with another row stands in for it.
    """
    products, noisy = (rows @ rows.T).astype(float), np.arange(exact, len(rows))
    products[noisy, noisy] = 0
    products[noisy, noisy] = abs(products[noisy]).max(1)
    values, vectors = eigh(products, subset_by_index=(max(len(rows) - count, 0), len(rows) - 1))
    real = np.flatnonzero(values > 1e-4 * values[-1] + TINY)[::-1]
    axes = directions(vectors[:, real].T.astype(np.float32) @ rows)
    return axes.T * np.sqrt(values[real], dtype=np.float32)


def pitch_weights(rows: np.ndarray, pitch: np.ndarray, parameters: Parameters) -> np.ndarray | None:
    """Those of the speakers' `rows` in their slope on log pitch, if that exceeds chance.

    Strength and the first factor are covariates, or the slope would take accent with it.
    """
    logs = np.log(np.clip(pitch, *np.percentile(pitch, [5, 95])))
    if len(rows) < 6 or not logs.std() > 0:
        return None
    logs = ((logs - logs.mean()) / logs.std()).astype(np.float32)
    level = rows - np.outer(logs, logs @ rows / len(rows))  # or that factor may be the voice
    lengths, first = np.linalg.norm(level, axis=1), rows @ _principal(level, 0, 1)
    covariates = np.column_stack([logs, lengths, first])
    weights = np.linalg.pinv(covariates - covariates.mean(0))[0].astype(np.float32)
    slope, chance = weights @ rows, np.square(weights * lengths).sum()
    return weights if slope @ slope > parameters.pitch_over_chance * chance else None
