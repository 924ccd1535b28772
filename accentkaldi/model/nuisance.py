"""What a poor recording and the pitch of a voice do to each sound, and how to play that down."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.profiles import TINY, directions
from accentkaldi.model.contexts import design, fit_effects
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import PhoneModel, Residuals
from accentkaldi.model.tokens.table import Tokens


@dataclass(frozen=True, repr=False)
class Nuisance:
    room: np.ndarray  # (phones, dimensions, dimensions): a Wiener filter for each of the first
    contexts: pd.Index
    voice: np.ndarray  # (contexts, dimensions): their slopes on pitch, which add up as effects do

    @classmethod
    def fit(
        cls,
        phones: PhoneModel,
        residuals: Residuals,
        tokens: Tokens,
        on_pitch: np.ndarray | None,
        parameters: Parameters,
    ) -> Self:
        """`on_pitch` weights the speakers so that a sum over them is a slope on pitch."""
        points = residuals.centred(residuals.points, tokens)
        room = np.zeros((0, *2 * points.shape[1:]), np.float32)
        if tokens.augmentations:
            room = _wiener_filters(phones, points, residuals.phone, tokens, parameters)
        if on_pitch is None:
            return cls(room, phones.contexts[:0], points[:0])
        values, prior = points * on_pitch[tokens.speaker, None], parameters.context_prior
        slopes = fit_effects(phones.contexts, phones.phones, residuals.contexts, values, prior)[0]
        return cls(room, phones.contexts, slopes)

    def removed(self, residuals: Residuals, tokens: Tokens) -> np.ndarray:
        """The residuals' points, as from any voice in any room."""
        points = residuals.centred(residuals.points, tokens).astype(np.float32)
        voice = directions(design(self.contexts, residuals.contexts) @ self.voice)
        points -= np.einsum("td,td->t", points, voice)[:, None] * voice
        for phone, wiener in enumerate(self.room):
            points[residuals.phone == phone] @= wiener
        return points


def _wiener_filters(
    phones: PhoneModel,
    points: np.ndarray,
    phone: np.ndarray,
    tokens: Tokens,
    parameters: Parameters,
) -> np.ndarray:
    """The signal is the speakers' `points`, and the noise is how the augmentations moved them."""
    both = tokens.before_and_after()
    old, new = map(phones.residuals, both)
    before, moves = (
        old.centred(values, both[0]) for values in (old.points, new.points - old.points)
    )
    # Noise also hides some of the accent itself, and that direction must not be lost.
    moves -= before * (moves * before).sum() / (np.square(before).sum() + TINY)
    signal, noise = (
        np.array([rows.T @ rows / max(len(rows), 1) for rows in by_phone])
        for by_phone in (
            (points[phone == row] for row in range(len(phones.phones))),
            (moves[old.phone == row] for row in range(len(phones.phones))),
        )
    )
    loading = parameters.room_loading * np.einsum("pdd->p", signal) / points.shape[1] + TINY
    signal += loading[:, None, None] * np.eye(points.shape[1])
    return np.linalg.solve(signal + parameters.room_weight * noise, signal).astype(np.float32)
