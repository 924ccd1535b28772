"""A residual is a token less what is expected of its phone in its context."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.model.axes import Projection
from accentkaldi.model.contexts import PHONE, contexts_of, design, fit_effects, share_unseen, shared
from accentkaldi.model.parameters import DEFAULTS, Parameters
from accentkaldi.model.tokens.table import Tokens, group_means
from accentkaldi.phonetics.inventory import Inventory


@dataclass(frozen=True, repr=False)
class Residuals:
    """A row for each token. That of a phone which the model lacks is zero."""

    points: np.ndarray  # (tokens, dimensions); the last is log duration
    degradation: np.ndarray  # how far a poor recording has moved each, beside the usual recording
    contexts: np.ndarray  # (4, tokens)
    phone: np.ndarray  # its row in the model, or -1
    unseen: np.ndarray  # the share of its two neighbours beside which the model has not heard it
    word_variance: float  # as in Parameters

    @property
    def known(self) -> np.ndarray:
        return self.phone >= 0

    def means(self, values: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """For each owner, the mean of the values of their known tokens."""
        return group_means(values[self.known], owner[self.known], owner.max() + 1)

    def centred(self, points: np.ndarray, tokens: Tokens) -> np.ndarray:
        """Less each speaker's mean, which is mostly voice, room and tempo.

        Subtracting the mean of n words also removes an nth of their variance. The scale restores
        it, as Bessel's correction does.
        """
        words = np.maximum(tokens.word_counts, 1).astype(np.float32)
        scale = self.known * (1 - self.word_variance / words[tokens.speaker]) ** -0.5
        return (points - self.means(points, tokens.speaker)[tokens.speaker]) * scale[:, None]


@dataclass(frozen=True, repr=False)
class PhoneModel:
    projection: Projection
    phones: pd.Index
    contexts: pd.Index  # the phones are among them
    effects: np.ndarray  # (contexts, dimensions + 2), in the columns that the projection gives
    reliability: np.ndarray  # (contexts,): tokens / (tokens + prior)
    centred: bool  # whether a speaker's mean is taken away, as it says nothing of their accent
    spelling: dict[str, str]  # the model's name for a corpus's phone, where it has another
    word_variance: float = DEFAULTS.word_variance

    @classmethod
    def fit(cls, tokens: Tokens, parameters: Parameters) -> Self:
        return cls.on_axes(Projection.fit(tokens, parameters), tokens, parameters)

    @classmethod
    def on_axes(
        cls, projection: Projection, tokens: Tokens, parameters: Parameters, centred: bool = False
    ) -> Self:
        none, centred = pd.Index([], object), centred or bool(tokens.cepstra)
        effects = np.zeros((0, projection.axes.shape[1] + 2), np.float32)
        blank = cls(
            projection, none, none, effects, effects[:, 0], centred, {}, parameters.word_variance
        )
        return blank.adapted(tokens, parameters)

    def adapted(self, tokens: Tokens, parameters: Parameters) -> Self:
        """With the phones and contexts that the tokens add. What was known stays as it was.

        How the corpus says a known phone in general is its accent, so no context is to absorb it.
        """
        model = self.spelt_for(tokens)
        said = contexts_of(tokens.table, model.spelling)
        names = shared(said, tokens.speaker, parameters.context_speakers)
        if len(self.phones):  # a phone's mean over too few speakers would hide their accent
            speakers = pd.Series(tokens.speaker).groupby(said[PHONE]).nunique()
            names = names.drop(speakers.index[speakers < parameters.context_speakers])
        if (names := names[~names.isin(self.contexts)]).empty:
            return model
        values = self.projection(tokens) - design(self.contexts, said) @ self.effects
        phone = self.phones.get_indexer(said[PHONE])
        if (known := phone >= 0).any():
            offsets = group_means(values[known], phone[known], len(self.phones))
            values -= np.vstack([offsets, values[known].mean(0)])[phone]
        phones = names[names.isin(said[PHONE])]
        effects, reliability = fit_effects(names, phones, said, values, parameters.context_prior)
        return replace(
            model,
            phones=self.phones.append(phones),
            contexts=self.contexts.append(names),
            effects=np.vstack([self.effects, effects]),
            reliability=np.append(self.reliability, reliability),
        )

    def spelt_for(self, tokens: Tokens) -> Self:
        """A lexicon may write the model's English phones in another alphabet."""
        english = Inventory.of(tokens.table["phone"].unique()).english
        spelling = {
            p: name for p, name in english.items() if p not in self.phones and name in self.phones
        }
        return self if spelling == self.spelling else replace(self, spelling=spelling)

    def without_contexts(self) -> Self:
        """With the phones' means alone."""
        rows = self.contexts.isin(self.phones)
        names = "contexts", "effects", "reliability"
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def rows_of(self, units: pd.DataFrame) -> np.ndarray:
        """The row of each one's phone, or -1."""
        return self.phones.get_indexer(units["phone"].replace(self.spelling))

    def residuals(self, tokens: Tokens) -> Residuals:
        """No speaker's depend on who else is given."""
        return tokens.remembered(self, self._residuals)

    def _residuals(self, tokens: Tokens) -> Residuals:
        said = contexts_of(tokens.table, self.spelling)
        phone = self.phones.get_indexer(said[PHONE])
        values = self.projection(tokens) - design(self.contexts, said) @ self.effects
        values[phone < 0] = 0
        if self.projection.cepstra:  # the mean of a few MFCC frames is mostly noise
            values[:, :-2] *= np.exp(values[:, -2:-1] / 4)
        unseen = share_unseen(self.contexts, self.reliability, tokens.table, said)
        found = Residuals(values[:, :-1], values[:, -1], said, phone, unseen, self.word_variance)
        if self.centred:
            found.points[:, :-1] = found.centred(found.points, tokens)[:, :-1]
        return found
