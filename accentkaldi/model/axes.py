"""The axes along which tokens differ by accent, rather than by context, voice or recording."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from accentkaldi.analysis.profiles import TINY, directions
from accentkaldi.model import contexts
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.tokens.table import Tokens, group_means

SAMPLE = 80_000  # tokens, to estimate a covariance
BLOCK = 20_000  # tokens that are projected at once


@dataclass(frozen=True, repr=False)
class Projection:
    axes: np.ndarray  # (width, dimensions)
    degradation: np.ndarray  # (width,): how far a poor recording has moved a token's projection
    cepstra: dict[str, np.ndarray]  # each phone's mean, if the vectors are MFCCs

    @classmethod
    def fit(cls, tokens: Tokens, parameters: Parameters) -> Self:
        """Principal axes of the residuals; for MFCCs, the axes that tell sounds apart (LDA).

        A direction counts for less the further contexts or augmentations move a token along it.
        """
        sample = tokens.thinned(SAMPLE)
        phone, phones = pd.factorize(sample.table["phone"])
        means = group_means(sample.vectors, phone, len(phones)) if tokens.cepstra else ()
        cepstra = dict(zip(phones, means, strict=False))
        vectors, said = _normalised(sample, cepstra), contexts.contexts_of(sample.table, {})
        names = contexts.shared(said, sample.speaker, min(3, len(sample.speakers)))
        effects, _ = contexts.fit_effects(names, phones, said, vectors, parameters.context_prior)
        expected = contexts.design(names, said) @ effects
        within = _covariance(vectors - expected, sample.speaker if cepstra else None)
        context, moved = _covariance(expected, phone), np.zeros_like(within)
        if tokens.augmentations:
            before, after = tokens.before_and_after()
            moves = _normalised(after, cepstra) - _normalised(before, cepstra)
            moved = _covariance(moves, after.speaker if cepstra else None)

        if cepstra:
            nuisance = _loaded(within + moved, 0.01)
            values, axes = eigh(_covariance(expected, 0 * phone), nuisance)
            axes *= np.maximum(values, 0) ** parameters.lda_power
        else:
            nuisance = np.eye(len(within)) / len(within)
            nuisance += parameters.context_damping * context / (context.trace() + TINY)
            nuisance += parameters.augmentation_damping * moved / (moved.trace() + TINY)
            axes = eigh(_loaded(within, 0.01), nuisance)[1]
        axes = axes[:, -parameters.axes :]
        axes = (axes / np.sqrt((axes * (within @ axes)).sum() + TINY)).astype(np.float32)
        weights = np.zeros(len(axes), np.float32)
        if tokens.augmentations:
            penalty = parameters.degradation_penalty * (within + context)
            weights = _degradation(moves, after.speaker, axes, penalty)
        return cls(axes, weights, cepstra)

    def __call__(self, tokens: Tokens) -> np.ndarray:
        """(tokens, dimensions + 2): on the axes, and then log duration and degradation."""
        return tokens.remembered(self, self._project)

    def _project(self, tokens: Tokens) -> np.ndarray:
        both = np.column_stack([self.axes, 0 * self.degradation, self.degradation])
        if self.cepstra:
            points = _normalised(tokens, self.cepstra) @ both
        else:
            blocks = np.array_split(tokens.vectors, len(tokens.table) // BLOCK + 1)
            points = np.concatenate([directions(b.astype(np.float32)) @ both for b in blocks])
        points[:, -2] = np.log(tokens.durations)
        return points


def _normalised(tokens: Tokens, cepstra: dict[str, np.ndarray]) -> np.ndarray:
    """A speech model's vectors at length 1, or MFCCs as from a vocal tract of the usual length."""
    vectors = tokens.vectors.astype(np.float32)
    if not cepstra:
        return directions(vectors)
    phone = pd.Index(cepstra).get_indexer(tokens.table["phone"])
    means, size = np.array(list(cepstra.values())), tokens.cepstra
    for rows in tokens.by_speaker():
        # A longer vocal tract is one linear map of all the cepstra, so take away the best such map.
        known = rows[phone[rows] >= 0]
        usual = means[phone[known]]
        source, target = usual.reshape(-1, size), (vectors[known] - usual).reshape(-1, size)
        warp = np.linalg.solve(source.T @ source + np.eye(size), source.T @ target)
        vectors[known] -= (source @ warp).reshape(usual.shape)
    return vectors


def _covariance(values: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """About the mean of each row's group, or about zero."""
    if groups is not None:
        values = values - group_means(values, groups, groups.max() + 1)[groups]
    return (values.T @ values).astype(float) / len(values)


def _loaded(covariance: np.ndarray, share: float) -> np.ndarray:
    """Diagonal loading: a share of the mean variance is added in every direction."""
    return covariance + (share * covariance.diagonal().mean() + 1e-8) * np.eye(len(covariance))


def _degradation(
    moves: np.ndarray, owner: np.ndarray, axes: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """Ridge regression of how far an augmentation moved a token on the change in its vector.

    What is left of such a move on the axes has no one direction, so it cannot be taken away.
    But the whole vector still tells how large it was.
    """
    size, left = owner.max() + 1, moves @ axes
    lengths = np.linalg.norm(left - group_means(left, owner, size)[owner], axis=1)
    products = _loaded(_covariance(moves, None) + penalty, 0.001)
    weights = np.linalg.solve(products, moves.T @ lengths / len(moves))
    # Noise in single tokens shrinks a regression, so the augmentations' means set its scale.
    found, true = group_means(np.c_[moves @ weights, lengths], owner, size).T
    return (weights * (found @ true) / (found @ found + TINY)).astype(np.float32)
