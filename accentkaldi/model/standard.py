"""How far each token lies from the standard: the reference speakers' way of saying it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from accentkaldi.analysis.profiles import TINY, norms
from accentkaldi.model.contexts import LEFT, PHONE, RIGHT, WORD, shared
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import PhoneModel, Residuals
from accentkaldi.model.tokens.table import Tokens, group_means, group_sums


@dataclass(frozen=True, repr=False)
class Standard:
    """Sums of residuals by context. Unlike a regression, sums let a speaker be left out exactly."""

    contexts: pd.Index
    sums: np.ndarray  # (contexts, dimensions + 1); the last column counts the tokens
    prior: float  # the count of tokens that shrinks a context towards a broader one

    def extended(self, points: np.ndarray, contexts: np.ndarray, names: pd.Index) -> Self:
        """With the sums of these tokens, for those of the named contexts that are new."""
        names = names[~names.isin(self.contexts)]
        values = np.pad(points, ((0, 0), (0, 1)), constant_values=1)
        cells = (names.get_indexer(kind) % (len(names) + 1) for kind in contexts)
        sums = sum(group_sums(values, cell, len(names) + 1)[:-1] for cell in cells)
        return type(self)(self.contexts.append(names), np.vstack([self.sums, sums]), self.prior)

    def expected(self, residuals: Residuals, speaker: np.ndarray, inside: np.ndarray) -> np.ndarray:
        """For each token. Those `inside` the sums are compared with the other speakers'."""
        values = np.pad(residuals.points[inside], ((0, 0), (0, 1)), constant_values=1)
        sums = np.pad(self.sums, ((0, 1), (0, 0)))

        def shrunk(kind: int, towards: np.ndarray | float) -> np.ndarray:
            row = self.contexts.get_indexer(residuals.contexts[kind])
            totals = sums[row]
            cell = np.unique((speaker * len(sums) + row)[inside], return_inverse=True)[1]
            totals[inside] -= group_sums(values, cell, len(values))[cell] * (row[inside, None] >= 0)
            return (totals[:, :-1] + self.prior * towards) / (totals[:, -1:] + self.prior)

        phone = shrunk(PHONE, 0)
        return shrunk(WORD, shrunk(LEFT, phone) + shrunk(RIGHT, phone) - phone)


@dataclass(frozen=True, repr=False)
class TokenDistance:
    """For a token that lies e from the standard, (|e| + weight tanh |e B|) / scale.

    The first part grows with any mispronunciation. The second lies along the few axes B of the
    training speakers' accents, and levels off once a token is clearly accented.
    """

    phones: PhoneModel
    standard: Standard
    axes: np.ndarray  # (dimensions, dimensions): B
    weight: float
    scale: float  # so that a reference speaker's token is at 1, on average

    @classmethod
    def fit(
        cls, phones: PhoneModel, tokens: Tokens, speakers: pd.Index, parameters: Parameters
    ) -> Self:
        """The `speakers` are the standard."""
        residuals, inside = phones.residuals(tokens), tokens.said_by(speakers)
        said, width = residuals.contexts[:, inside], residuals.points.shape[1]
        fewest = parameters.context_speakers
        if tokens.one_passage:  # its words are nobody's own
            fewest = min(fewest, len(speakers))
        names = shared(said, tokens.speaker[inside], fewest)
        empty = Standard(names[:0], np.zeros((0, width + 1), np.float32), parameters.context_prior)
        standard = empty.extended(residuals.points[inside], said, names)
        found = cls(phones, standard, np.eye(width), parameters.accent_weight, 1)
        away = found._departures(tokens, speakers)
        # With too few reference speakers to show how they vary, everyone's tokens set the scale.
        usual = (inside | (tokens.speakers.index.isin(speakers).sum() < 2)) & residuals.known
        effects = phones.without_contexts().residuals(tokens).points - residuals.points
        found = replace(found, axes=_accent_axes(away[usual], away, effects, parameters))
        return replace(found, scale=float(found._lengths(away[usual]).mean()) + TINY)

    def with_contexts(self, tokens: Tokens, fewest: int) -> Self:
        """With the contexts that so many speakers of another corpus share.

        They need not be the standard: how they say each phone in general is replaced by its way.
        """
        found = self.phones.residuals(tokens)
        phone, said = found.phone[found.known], found.contexts[:, found.known]
        points = found.points[found.known]
        usual = self.standard.sums[self.standard.contexts.get_indexer(self.phones.phones)]
        shifts = usual[:, :-1] / usual[:, -1:] - group_means(points, phone, len(usual))
        names = shared(said, tokens.speaker[found.known], fewest)
        return replace(self, standard=self.standard.extended(points + shifts[phone], said, names))

    def __call__(self, tokens: Tokens, speakers: Collection[str]) -> np.ndarray:
        """NaN for an unknown phone. The `speakers` are those in the standard."""
        lengths = self._lengths(self._departures(tokens, speakers))
        return np.where(self.phones.residuals(tokens).known, lengths, np.nan)

    def _departures(self, tokens: Tokens, speakers: Collection[str]) -> np.ndarray:
        residuals = self.phones.residuals(tokens)
        expected = self.standard.expected(residuals, tokens.speaker, tokens.said_by(speakers))
        return residuals.centred(residuals.points - expected, tokens)

    def _lengths(self, away: np.ndarray) -> np.ndarray:
        return (norms(away) + self.weight * np.tanh(norms(away @ self.axes))) / self.scale


def _accent_axes(
    standard: np.ndarray, everyone: np.ndarray, contexts: np.ndarray, parameters: Parameters
) -> np.ndarray:
    """Axes along which everyone varies more than the reference speakers and the contexts do.

    The prior keeps a few speakers from fitting so well that anyone else would seem far away.
    """
    variances = np.square(everyone).mean(0, dtype=float)
    prior = parameters.whitening_prior * np.diag(variances + 1e-3 * np.median(variances) + TINY)
    noise = contexts.T @ contexts / len(contexts)
    usual, all_ = (
        noise + (points.T @ points + prior) / (len(points) + parameters.whitening_prior)
        for points in (standard, everyone)
    )
    ratios, axes = eigh(all_, usual)
    axes *= (ratios / ratios.max()) ** parameters.accent_power
    typical = norms(standard @ axes).mean() + TINY
    return (axes / typical / parameters.saturation).astype(np.float32)
