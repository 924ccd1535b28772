"""What the pitch of a voice does to each sound, and how to take that out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.profiles import directions
from accentkaldi.model.contexts import design, fit_effects
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.tokens.table import Tokens


@dataclass(frozen=True, repr=False)
class PitchSlopes:
    contexts: pd.Index
    slopes: np.ndarray  # (contexts, dimensions): on log pitch. They add up as the effects do

    @classmethod
    def fit(
        cls, phones: PhoneModel, tokens: Tokens, on_pitch: np.ndarray | None, parameters: Parameters
    ) -> Self:
        """`on_pitch` weights the speakers so that a sum over them is a slope on pitch."""
        residuals = phones.residuals(tokens)
        points = residuals.centred(residuals.points, tokens)
        if on_pitch is None:
            return cls(phones.contexts[:0], points[:0])
        values, prior = points * on_pitch[tokens.speaker, None], parameters.context_prior
        slopes = fit_effects(phones.contexts, phones.phones, residuals.contexts, values, prior)[0]
        return cls(phones.contexts, slopes)

    def removed(self, points: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        """Each token's residual, less its part along its own slope."""
        slope = directions(design(self.contexts, contexts) @ self.slopes)
        return (points - np.einsum("td,td->t", points, slope)[:, None] * slope).astype(np.float32)
