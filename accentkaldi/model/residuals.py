"""A residual is a token less what is expected of its phone in its context."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.profiles import TINY
from accentkaldi.model.axes import Projection
from accentkaldi.model.contexts import LEFT, PHONE, WORD, contexts_of, design, fit_effects, shared
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.tokens.table import Tokens, group_means
from accentkaldi.phonetics.inventory import Inventory

HELD_OUT_TOKENS = 30_000
LEAST_NOVELTY = 0.1  # that held-out words must add, to show what novelty does
WORD_VARIANCE = 0.6  # the share of a token's variance that the rest of its word has too


@dataclass(frozen=True, repr=False)
class Residuals:
    """A row for each token. That of a phone which the model lacks is zero."""

    points: np.ndarray  # (tokens, dimensions); the last is log duration
    degradation: np.ndarray  # how far a poor recording has moved each, beside the usual recording
    contexts: np.ndarray  # (4, tokens)
    phone: np.ndarray  # its row in the model, or -1
    novelty: np.ndarray  # from 0 where both its neighbours are well known, to 1 where neither is
    inflation: np.ndarray  # how much longer its novelty is expected to make it

    @property
    def known(self) -> np.ndarray:
        return self.phone >= 0

    def means(self, values: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """For each owner, the mean of the values of their known tokens."""
        return group_means(values[self.known], owner[self.known], owner.max() + 1)

    def centred(self, points: np.ndarray, tokens: Tokens) -> np.ndarray:
        """Without what all of a speaker's sounds share, which is mostly voice, room and tempo.

        The mean of a few words holds some of the words themselves, and that is given back.
        """
        words = np.maximum(tokens.word_counts, 1).astype(np.float32)
        scale = self.known * (1 - WORD_VARIANCE / words[tokens.speaker]) ** -0.5
        return (points - self.means(points, tokens.speaker)[tokens.speaker]) * scale[:, None]


@dataclass(frozen=True, repr=False)
class NewWords:
    """What held-out words showed. A phone's mean over a few words holds some of those words."""

    centre: np.ndarray  # (dimensions + 2,): the mean of all tokens
    contexts: int = 0  # how many the model had when it was first fitted
    usual: float = 0  # the novelty of the tokens that it was fitted to
    shrinkage: float = 0  # of what is expected, towards the centre, where no neighbour is known
    inflation: float = 1  # of a residual's length, likewise


@dataclass(frozen=True, repr=False)
class PhoneModel:
    projection: Projection
    phones: pd.Index
    contexts: pd.Index  # the phones are among them
    effects: np.ndarray  # (contexts, dimensions + 2), in the columns that the projection gives
    trust: np.ndarray  # (contexts,)
    new_words: NewWords
    centred: bool  # whether a speaker's mean is taken away, as it says nothing of their accent
    spelling: dict[str, str]  # the model's name for a corpus's phone, where it has another

    @classmethod
    def fit(cls, tokens: Tokens, parameters: Parameters) -> Self:
        model = cls.on_axes(Projection.fit(tokens, parameters), tokens, parameters)
        columns = []
        for other, _, new in model.held_out(tokens.thinned(HELD_OUT_TOKENS), parameters, True):
            before, after = model.residuals(new), other.residuals(new)
            expected = (other.projection(new)[:, :-1] - after.points - other.new_words.centre[:-1])[
                :, :-1
            ]
            sums = {
                "before": np.square(before.centred(before.points, new)).sum(1),
                "after": np.square(after.centred(after.points, new)).sum(1),
                "novelty": after.novelty - before.novelty,
                "lost": -(after.points[:, :-1] * expected).sum(1),
                "expected": np.square(expected).sum(1),
            }
            columns.append(pd.DataFrame(sums)[after.known])
        if not any(map(len, columns)):
            return model
        mean = pd.concat(columns).mean() + TINY
        novelty, lost = max(mean["novelty"], LEAST_NOVELTY), max(mean["lost"], 0)
        growth = (mean["after"] - lost**2 / mean["expected"]) / mean["before"] - 1
        new_words = replace(
            model.new_words,
            shrinkage=0 if model.centred else float(min(lost / mean["expected"] / novelty, 1)),
            inflation=float(np.sqrt(1 + max(growth, 0) / novelty)),
        )
        return replace(model, new_words=new_words)

    @classmethod
    def on_axes(
        cls, projection: Projection, tokens: Tokens, parameters: Parameters, centred: bool = False
    ) -> Self:
        none, centred = pd.Index([], object), centred or bool(tokens.cepstra)
        effects = np.zeros((0, projection.axes.shape[1] + 2), np.float32)
        blank = cls(
            projection, none, none, effects, effects[:, 0], NewWords(effects.sum(0)), centred, {}
        )
        model = blank.adapted(tokens, parameters)
        said = contexts_of(tokens.table, {})
        centre = design(model.contexts, said).mean(0) @ model.effects
        usual = float(model._novelty(said).mean())
        return replace(model, new_words=NewWords(centre, len(model.contexts), usual))

    def held_out(
        self, tokens: Tokens, parameters: Parameters, own_axes: bool
    ) -> Iterator[tuple[Self, Tokens, Tokens]]:
        """Each half of the passage, or else of the utterances, in turn plays a new text.

        That gives a model of the other words, their tokens, and those of the new words.
        `own_axes` says that the projection was fitted to these words, and so must forget them too.
        """
        slot = tokens.units["slot"].to_numpy()[tokens.unit]
        odd = pd.factorize(tokens.table["utterance"])[0] % 2 == 1
        half = slot > (slot.min() + slot.max()) / 2 if tokens.one_passage else odd
        for rows in (half, ~half) if half.any() else ():
            old, new = tokens.where(rows), replace(tokens, augmentations=None).where(~rows)
            axes = Projection.fit(old, parameters) if own_axes else self.projection
            model = self.on_axes(axes, old, parameters, self.centred)
            new_words = replace(model.new_words, shrinkage=self.new_words.shrinkage)
            yield replace(model, new_words=new_words), old, new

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
        values = self.projection(tokens) - self._expected(said)
        phone = self.phones.get_indexer(said[PHONE])
        if (known := phone >= 0).any():
            offsets = group_means(values[known], phone[known], len(self.phones))
            values -= np.vstack([offsets, values[known].mean(0)])[phone]
        phones = names[names.isin(said[PHONE])]
        effects, trust = fit_effects(names, phones, said, values, parameters.context_prior)
        return replace(
            model,
            phones=self.phones.append(phones),
            contexts=self.contexts.append(names),
            effects=np.vstack([self.effects, effects]),
            trust=np.append(self.trust, trust),
        )

    def spelt_for(self, tokens: Tokens) -> Self:
        """A lexicon may write the model's English phones in another alphabet."""
        english = Inventory.of(tokens.table["phone"].unique()).english
        spelling = {
            p: name for p, name in english.items() if p not in self.phones and name in self.phones
        }
        return replace(self, spelling=spelling)

    def rows_of(self, units: pd.DataFrame) -> np.ndarray:
        """The row of each one's phone, or -1."""
        return self.phones.get_indexer(units["phone"].replace(self.spelling))

    def without_contexts(self) -> Self:
        """With the phones' means alone."""
        rows = self.contexts.isin(self.phones)
        kept = {name: getattr(self, name)[rows] for name in ("contexts", "effects", "trust")}
        return replace(self, new_words=replace(self.new_words, shrinkage=0), **kept)

    def novelty(self, tokens: Tokens) -> np.ndarray:
        return self._novelty(contexts_of(tokens.table, self.spelling))

    def _expected(self, contexts: np.ndarray) -> np.ndarray:
        has, rule = design(self.contexts, contexts), self.new_words
        expected, first = has @ self.effects, slice(rule.contexts)
        if rule.shrinkage:
            known = design(self.contexts[first], contexts[LEFT:WORD]) @ self.trust[first] / 2
            away = has[:, first] @ self.effects[first] - rule.centre
            expected[:, :-2] -= (rule.shrinkage * (1 - known - rule.usual))[:, None] * away[:, :-2]
        return expected

    def _novelty(self, contexts: np.ndarray) -> np.ndarray:
        return 1 - design(self.contexts, contexts[LEFT:WORD]) @ self.trust / 2

    def residuals(self, tokens: Tokens) -> Residuals:
        """No speaker's depend on who else is given."""
        said = contexts_of(tokens.table, self.spelling)
        phone = self.phones.get_indexer(said[PHONE])
        values = self.projection(tokens) - self._expected(said)
        values[phone < 0] = 0
        if self.projection.cepstra:  # the mean of a few MFCC frames is mostly noise
            values[:, :-2] *= np.exp(values[:, -2:-1] / 4)
        novelty = self._novelty(said)
        inflation = np.sqrt(1 + (self.new_words.inflation**2 - 1) * novelty)
        found = Residuals(values[:, :-1], values[:, -1], said, phone, novelty, inflation)
        if self.centred:
            found.points[:, :-1] = found.centred(found.points, tokens)[:, :-1]
        return found
