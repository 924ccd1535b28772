"""The accent model. It sees no label, and holds no speaker. docs/model.md has its equations."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from accentkaldi.analysis.confounds import scaled, sensitivities
from accentkaldi.model.factors import FactorModel, Pooled, pitch_weights
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.pitch import PitchSlopes
from accentkaldi.model.residuals import PhoneModel, Residuals
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.tokens.table import Tokens


@dataclass(frozen=True, repr=False)
class AccentModel:
    phones: PhoneModel  # tokens to residuals
    factors: FactorModel  # residuals to accent vectors
    pitch: PitchSlopes  # residuals to points that the height of a voice hardly moves
    variance: float  # of a training speaker's residual, in each dimension
    sensitivities: dict[str, float]  # the bits that each condition of a recording is worth

    @classmethod
    def fit(cls, tokens: Tokens, parameters: Parameters) -> Self:
        return cls.on_phones(PhoneModel.fit(tokens, parameters), tokens, parameters)

    @classmethod
    def on_phones(cls, phones: PhoneModel, tokens: Tokens, parameters: Parameters) -> Self:
        pooled = _pooled(phones, tokens, parameters)
        on_pitch = pitch_weights(pooled.rows(), tokens.speakers["pitch"].to_numpy(), parameters)
        pitch = PitchSlopes.fit(phones, tokens, on_pitch, parameters)
        model = cls(phones, FactorModel.fit(pooled, on_pitch, parameters), pitch, 1, {})
        model = replace(model, variance=float(np.square(model._points(tokens)).mean()) or 1)
        return replace(model, sensitivities=model._sensitivities(tokens))

    def adapted(self, tokens: Tokens, parameters: Parameters) -> Self:
        """With the contexts and the accents that the tokens add."""
        phones = self.phones.adapted(tokens, parameters)
        factors = self.factors.adapted(_pooled(phones, tokens, parameters), parameters)
        return replace(self, phones=phones, factors=factors)

    def spelt_for(self, tokens: Tokens) -> Self:
        return replace(self, phones=self.phones.spelt_for(tokens))

    def measure(self, tokens: Tokens) -> tuple[Residuals, Speakers]:
        speakers = Speakers.of(self.phones, self.factors, tokens, self._points(tokens))
        return self.phones.residuals(tokens), speakers

    def in_any_words(self, accents: Speakers) -> Speakers:
        """With each unit as the accent vector alone predicts it."""
        by_phone = np.pad(self.factors.general(accents.vectors), ((0, 0), (0, 1), (0, 1)))
        return replace(accents, coordinates=by_phone[:, self.phones.rows_of(accents.units)])

    def _points(self, tokens: Tokens) -> np.ndarray:
        residuals = self.phones.residuals(tokens)
        return self.pitch.removed(residuals.centred(residuals.points, tokens), residuals.contexts)

    def _sensitivities(self, tokens: Tokens) -> dict[str, float]:
        if not tokens.augmentations or tokens.augmentations.changes is None:
            return {}
        both = tokens.before_and_after()
        (old, before), (new, after) = map(self.measure, both)
        gained = new.means(new.degradation - old.degradation, both[1].speaker)
        changes = scaled(tokens.augmentations.changes.loc[after.names].assign(degradation=gained))
        phones = before.followed_by(after).gaussians(self.variance)
        shares = tokens.table["phone"].value_counts(normalize=True)
        return dict(sensitivities(phones, shares, changes, set_size=1).to_dict())


def _pooled(phones: PhoneModel, tokens: Tokens, parameters: Parameters) -> Pooled:
    residuals = phones.residuals(tokens)
    return Pooled.of(residuals, tokens.speaker, len(phones.phones), parameters.token_correlation)
