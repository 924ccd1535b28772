"""The mixture of any set of speakers, from statistics that were gathered once for each speaker."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from accentkaldi.metrics.cross_entropy import BITS_PER_NAT, Mixtures, cross_entropy_table, grid_for
from accentkaldi.metrics.gaussians import Statistics

PRIOR_FRAMES = 10.0  # of the common mixture in every set's, for the states that a set hardly says
GRID_POINTS, GRID_REACH = 40, 5.0


@dataclass(frozen=True)
class StateStatistics:
    """One HMM state: a mixture common to all speakers, and each speaker's share of it."""

    common: Mixtures
    speakers: Statistics  # (speakers, components[, dimensions])

    @classmethod
    def gather(
        cls, common: Mixtures, frames: np.ndarray, speaker: np.ndarray, weights: np.ndarray
    ) -> Self:
        """One E step. Frame i belongs to `speaker[i]`, and counts `weights[speaker[i]]` times."""
        precisions, components = 1 / common.variances, len(common.weights)
        offsets = (np.log(precisions) - common.means**2 * precisions).sum(1) / 2
        scores = frames @ (common.means * precisions).T - frames**2 @ precisions.T / 2
        posteriors = softmax(scores + offsets + np.log(common.weights), axis=1)
        rows = speaker[:, None] * components + np.arange(components)
        columns = np.arange(len(frames)).repeat(components)
        shares = sparse.csr_array(
            ((posteriors * weights[speaker, None]).ravel(), (rows.ravel(), columns)),
            shape=(len(weights) * components, len(frames)),
            dtype=np.float32,
        )
        count = shares.sum(1).reshape(len(weights), components)
        sums, squares = ((shares @ x).reshape(*count.shape, -1) for x in (frames, frames**2))
        return cls(common, Statistics(count, sums, squares))

    @cached_property
    def grid(self) -> np.ndarray:
        """Coarser than the default, as a set's components are close to the common ones."""
        return grid_for(self.common, GRID_POINTS, GRID_REACH).astype(np.float32)

    def estimate(self, sets: np.ndarray) -> Mixtures:
        """One M step for each row of `sets` (..., speakers): a mask, or weights."""
        parts = (self.speakers.count, self.speakers.sums, self.speakers.squares)
        pooled = Statistics(*(np.tensordot(sets.astype(np.float32), part, 1) for part in parts))
        prior = PRIOR_FRAMES * self.common.weights
        count = pooled.count + prior
        mean = (pooled.sums + prior[:, None] * self.common.means) / count[..., None]
        squares = pooled.squares + prior[:, None] * (self.common.variances + self.common.means**2)
        return Mixtures(
            count / count.sum(-1, keepdims=True), mean, squares / count[..., None] - mean**2
        )

    def cross_entropies(self, sets: np.ndarray) -> np.ndarray:
        """(draws, dimensions, sets, sets), from masks (draws, sets, speakers)."""
        mixtures = self.estimate(sets)
        marginals = [mixtures[draw].log_marginals(self.grid) for draw in range(len(sets))]
        return cross_entropy_table(np.swapaxes(marginals, 1, 2))

    def similarities(self, set_size: int) -> np.ndarray:
        """Inner products (speakers, speakers) of the changes that speakers make to a set's mixture.

        To second order, the cross entropy of two sets is the squared distance between their
        speakers' mean changes. That makes thousands of regroupings cheap.
        """
        count = self.speakers.count[..., None]
        mean, variance = self.common.means, self.common.variances
        shift = (self.speakers.sums - count * mean) / np.sqrt(variance)
        spread = (
            self.speakers.squares - 2 * mean * self.speakers.sums + count * mean**2
        ) / variance
        changes = np.hstack([np.broadcast_to(count, shift.shape), shift, spread - count])

        # What a change in a component's count, mean or variance does to the marginal density.
        z = (self.grid - mean[..., None]) / np.sqrt(variance[..., None])
        bells = np.exp(-(z**2) / 2) + 1e-30
        bells /= bells.sum(-1, keepdims=True)
        marginal = np.tensordot(self.common.weights, bells, 1)
        effects = np.vstack([bells - marginal, bells * z, bells * (z**2 - 1) / 2])
        effects = (effects / np.sqrt(marginal)).astype(np.float32)

        vectors = np.hstack(list(changes.transpose(2, 0, 1) @ effects.transpose(1, 0, 2)))
        frames = count.sum() / len(count) + PRIOR_FRAMES / set_size
        return vectors @ vectors.T * (BITS_PER_NAT / 2 / frames**2)
