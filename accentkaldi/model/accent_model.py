"""The accent model. It sees no label, and holds no speaker. docs/model.md has its equations."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from accentkaldi.analysis.confounds import scaled, sensitivities
from accentkaldi.model.contexts import PHONE_PRIOR, fit_effects
from accentkaldi.model.factors import FactorModel, Pooled, pitch_weights
from accentkaldi.model.nuisance import Nuisance
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import PhoneModel, Residuals
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.tokens.table import Tokens


@dataclass(frozen=True, repr=False)
class AccentModel:
    phones: PhoneModel  # tokens to residuals
    factors: FactorModel  # residuals to accent vectors
    nuisance: Nuisance  # residuals to points that voice and room hardly move
    variance: float  # of a training speaker's residual, in each dimension
    sensitivities: dict[str, float]  # the bits that each condition of a recording is worth

    @classmethod
    def fit(cls, tokens: Tokens, parameters: Parameters) -> Self:
        phones = PhoneModel.fit(tokens, parameters)
        if not tokens.one_passage:
            # With no prior, the contexts leave nothing of the texts for the factors to find.
            free = replace(parameters, context_prior=PHONE_PRIOR)
            pooled = _pooled(PhoneModel.on_axes(phones.projection, tokens, free), tokens, free)
            blind = phones.without_contexts(), FactorModel.fit(pooled, None, parameters)
            phones = _without_accents(phones, 0, *blind, tokens, parameters)
        return cls.on_phones(phones, tokens, parameters)

    @classmethod
    def on_phones(cls, phones: PhoneModel, tokens: Tokens, parameters: Parameters) -> Self:
        residuals, correlation = phones.residuals(tokens), parameters.token_correlation
        pooled = Pooled.of(residuals, tokens.speaker, len(phones.phones), correlation)
        on_pitch = pitch_weights(pooled.rows(), tokens.speakers["pitch"].to_numpy())
        nuisance = Nuisance.fit(phones, residuals, tokens, on_pitch, parameters)
        variance = float(np.square(nuisance.removed(residuals, tokens)).mean()) or 1
        model = cls(phones, FactorModel.fit(pooled, on_pitch, parameters), nuisance, variance, {})
        return replace(model, sensitivities=model._sensitivities(tokens))

    def adapted(self, tokens: Tokens, parameters: Parameters) -> Self:
        """With the contexts and the accents that the tokens add."""
        phones = self.phones.adapted(tokens, parameters)
        if not tokens.one_passage:
            blind = replace(self.phones, spelling=phones.spelling), self.factors
            phones = _without_accents(phones, len(self.phones.contexts), *blind, tokens, parameters)
        factors = self.factors.adapted(_pooled(phones, tokens, parameters), parameters)
        return replace(self, phones=phones, factors=factors)

    def measure(self, tokens: Tokens) -> tuple[Residuals, Speakers]:
        residuals = self.phones.residuals(tokens)
        points = self.nuisance.removed(residuals, tokens)
        return residuals, Speakers.of(self.phones, self.factors, tokens, residuals, points)

    def in_any_words(self, accents: Speakers) -> Speakers:
        """With each unit as the accent vector alone predicts it."""
        by_phone = np.pad(self.factors.general(accents.vectors), ((0, 0), (0, 1), (0, 1)))
        return replace(accents, coordinates=by_phone[:, self.phones.rows_of(accents.units)])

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


def _without_accents(
    phones: PhoneModel,
    known: int,
    blind: PhoneModel,
    factors: FactorModel,
    tokens: Tokens,
    parameters: Parameters,
) -> PhoneModel:
    """A context that only one accent says has absorbed that accent, so it is taken out again.

    The first `known` contexts stay as they are. The `blind` model has none of the others.
    """
    if (names := phones.contexts[known:]).empty:
        return phones
    found = blind.residuals(tokens)
    accents = factors.general(factors.measure(found, tokens.speaker).vectors)
    values = (accents - accents.mean(0))[tokens.speaker, found.phone] * found.known[:, None]
    absorbed, _ = fit_effects(
        names, phones.phones, found.contexts, values, parameters.context_prior
    )
    return replace(phones, effects=phones.effects - np.pad(absorbed, ((known, 0), (0, 2))))


def _pooled(phones: PhoneModel, tokens: Tokens, parameters: Parameters) -> Pooled:
    residuals = phones.residuals(tokens)
    return Pooled.of(residuals, tokens.speaker, len(phones.phones), parameters.token_correlation)
