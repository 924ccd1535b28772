"""How far each token lies from the standard: the reference speakers' way of saying it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from accentkaldi.analysis.profiles import TINY
from accentkaldi.model.contexts import PHONE, WORD, shared
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import PhoneModel, Residuals
from accentkaldi.model.tokens.table import Tokens, group_means, group_sums

PRIOR_TOKENS = 3  # that shrink a phone towards all phones, and a word's phone towards that phone
SATURATION = 2  # times the standard's distance along the accents' axes, where it levels off
LOADING = 0.05  # diagonal loading
LEAST_VARIANCE = 1e-4  # of the speakers' strengths
NUISANCE_TOKENS = 20_000


@dataclass(frozen=True, repr=False)
class Standard:
    """The reference speakers' residuals, added up for each phone and for each phone of a word."""

    contexts: pd.Index
    sums: np.ndarray  # (contexts, dimensions + 1); the last column counts the tokens

    @classmethod
    def fit(cls, residuals: Residuals, speaker: np.ndarray, rows: np.ndarray, fewest: int) -> Self:
        said = residuals.contexts[:, rows]
        names = shared(said, speaker[rows], fewest)
        names = names[names.isin(said[[PHONE, WORD]].ravel())]
        values = np.pad(residuals.points[rows], ((0, 0), (0, 1)), constant_values=1)
        cells = names.get_indexer(said[[PHONE, WORD]].ravel()) % (len(names) + 1)
        return cls(names, group_sums(np.tile(values, (2, 1)), cells, len(names) + 1)[:-1])

    def expected(self, residuals: Residuals, speaker: np.ndarray, inside: np.ndarray) -> np.ndarray:
        """For each token. Those `inside` the standard are compared with its other speakers."""
        values = np.pad(residuals.points[inside], ((0, 0), (0, 1)), constant_values=1)
        mean, sums = np.zeros_like(residuals.points), np.pad(self.sums, ((0, 1), (0, 0)))
        for kind in (PHONE, WORD):
            row = self.contexts.get_indexer(residuals.contexts[kind])
            totals = sums[row]
            cell = np.unique((speaker * len(sums) + row)[inside], return_inverse=True)[1]
            totals[inside] -= group_sums(values, cell, len(values))[cell] * (row[inside, None] >= 0)
            mean = (totals[:, :-1] + PRIOR_TOKENS * mean) / (totals[:, -1:] + PRIOR_TOKENS)
        return mean


@dataclass(frozen=True, repr=False)
class TokenDistance:
    """A reference speaker's token is at 1, on average.

    A distance has two parts. The plain one grows with any mispronunciation. The other lies along
    the few axes of the training speakers' accents, and levels off once a token is clearly accented.
    """

    phones: PhoneModel  # as it was when the standard was set
    standard: Standard
    axes: np.ndarray  # (dimensions, dimensions)
    accent_weight: float
    usual: dict[str, float]  # a reference speaker's distance by phone, and under "" over all

    @classmethod
    def fit(
        cls,
        phones: PhoneModel,
        tokens: Tokens,
        reference_speakers: pd.Index,
        parameters: Parameters,
    ) -> Self:
        residuals, novel = phones.residuals(tokens), phones.without_contexts().residuals(tokens)
        inside, fewest = tokens.said_by(reference_speakers), parameters.context_speakers
        if tokens.one_passage:  # its words are nobody's own
            fewest = min(fewest, len(reference_speakers))
        standard = Standard.fit(residuals, tokens.speaker, inside, fewest)
        away = _departures(standard, residuals, tokens, inside)
        # With too few reference speakers to show how they vary, everyone's tokens set the scale.
        usual = (
            inside | (tokens.speakers.index.isin(reference_speakers).sum() < 2)
        ) & residuals.known
        nuisance = [(novel.points - residuals.points)[:: len(away) // NUISANCE_TOKENS + 1]]
        if tokens.augmentations:
            both = tokens.before_and_after()
            before, after = map(phones.residuals, both)
            nuisance += 2 * [after.centred(after.points - before.points, both[1])]
        axes = _accent_axes(away[usual], away, nuisance, parameters)
        unscaled = cls(phones, standard, axes, parameters.accent_weight, {"": 1})
        found = unscaled._lengths(away, residuals)[usual]
        typical = float(found.mean()) + TINY
        by_phone = pd.Series(found).groupby(residuals.contexts[PHONE, usual])
        means = (by_phone.sum() + PRIOR_TOKENS * typical) / (by_phone.size() + PRIOR_TOKENS)
        return replace(unscaled, usual={"": typical, **means.to_dict()})

    def __call__(
        self, tokens: Tokens, reference_speakers: Collection[str]
    ) -> tuple[np.ndarray, Residuals]:
        """NaN for an unknown phone. The `reference_speakers` are those in the standard."""
        residuals = self.phones.residuals(tokens)
        away = _departures(self.standard, residuals, tokens, tokens.said_by(reference_speakers))
        return np.where(residuals.known, self._lengths(away, residuals), np.nan), residuals

    def _lengths(self, away: np.ndarray, residuals: Residuals) -> np.ndarray:
        accent = np.tanh(np.linalg.norm(away @ self.axes, axis=1) / SATURATION)
        phone, phones = pd.factorize(residuals.contexts[PHONE])
        usual = np.array([self.usual.get(name, self.usual[""]) for name in phones])
        return (np.linalg.norm(away, axis=1) + self.accent_weight * accent) / usual[phone]


@dataclass(frozen=True, repr=False)
class AccentDirection:
    """Which way each phone moves as an accent grows. A projection on that gains nothing from noise.

    So it holds for new words, which lengthen every distance. It levels off for strong accents.
    """

    weights: np.ndarray  # (phones, dimensions)
    slopes: np.ndarray  # (phones,): of a token's projection on its speaker's strength
    offset: float
    strong: float  # the strength of the training speakers outside the standard

    @classmethod
    def fit(
        cls, phones: PhoneModel, tokens: Tokens, distances: np.ndarray, inside: np.ndarray
    ) -> Self:
        """`inside` masks the tokens of the standard."""
        residuals, known = phones.residuals(tokens), np.isfinite(distances)
        strength = residuals.means(np.nan_to_num(distances), tokens.speaker)[tokens.speaker]
        excess = (strength - strength.mean()).astype(np.float32)[:, None]
        moves = group_means(
            (residuals.points * excess)[known], residuals.phone[known], len(phones.phones)
        )
        moves /= excess.var() + LEAST_VARIANCE
        noise = phones.without_contexts().residuals(tokens).points - moves[residuals.phone] * excess
        covariance = noise.T @ noise / len(noise)
        if tokens.augmentations:
            before, after = (phones.residuals(side).points for side in tokens.before_and_after())
            covariance += (after - before).T @ (after - before) / len(after)
        scales = covariance.diagonal() + TINY
        scales[:-1] = scales[:-1].mean()  # the last is duration
        weights = np.linalg.solve(covariance + LOADING * np.diag(scales), moves.T).T
        strong = float(strength[~inside | inside.all()].mean())
        found = cls(weights, (weights * moves).sum(1), 0, strong)
        return replace(found, offset=1 - float(found(residuals, tokens)[inside & known].mean()))

    def __call__(self, residuals: Residuals, tokens: Tokens) -> np.ndarray:
        slope = residuals.means(self.slopes[residuals.phone], tokens.speaker)[tokens.speaker]
        along = np.einsum("td,td->t", residuals.points, self.weights[residuals.phone])
        return self.offset + along / (slope + TINY)


def _departures(
    standard: Standard, residuals: Residuals, tokens: Tokens, inside: np.ndarray
) -> np.ndarray:
    away = residuals.points - standard.expected(residuals, tokens.speaker, inside)
    return residuals.centred(away, tokens)


def _accent_axes(
    standard: np.ndarray, everyone: np.ndarray, nuisance: list[np.ndarray], parameters: Parameters
) -> np.ndarray:
    """Axes along which everyone varies more than the reference speakers and the nuisance do.

    The prior keeps a few speakers from fitting so well that anyone else would seem far away.
    """
    variances = np.square(everyone).mean(0, dtype=float)
    prior = parameters.whitening_prior * np.diag(variances + 1e-3 * np.median(variances) + TINY)
    noise = sum(moves.T @ moves / len(moves) for moves in nuisance)
    usual, all_ = (
        noise + (points.T @ points + prior) / (len(points) + parameters.whitening_prior)
        for points in (standard, everyone)
    )
    ratios, axes = eigh(all_, usual)
    axes *= (ratios / ratios.max()) ** parameters.accent_power
    return (axes / (np.linalg.norm(standard @ axes, axis=1).mean() + TINY)).astype(np.float32)
