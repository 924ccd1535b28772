"""Accent strength: the tokens' mean distance from the standard, less what else lengthens it.

    strength = 1 + (1 + unseen) (distance - 1) - (w0 + (w1 + w2 no_text) unseen + w3 degradation)

Unseen contexts and a poor recording lengthen everyone's distances, and a regression finds how far.
Unseen contexts also narrow the gap between accents, and their factor restores some of it. As a mean
over tokens, strength does not drift with the amount of speech.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis import pooling
from accentkaldi.analysis.profiles import TINY
from accentkaldi.corpus.utterances import FRAME_SECONDS
from accentkaldi.model.axes import Projection
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.standard import TokenDistance
from accentkaldi.model.tokens.table import Tokens

MEASURES = ["constant", "unseen", "unseen, with no text", "degradation"]
PERCENTS = np.arange(1, 100)
PERCENTILES = ["native_percentile", "learner_percentile"]  # the columns of the results
HELD_OUT_TOKENS = 30_000
PENALTY = 0.01  # of the regression; it only settles a weight of which no example says anything
WORD = ["speaker", "utterance", "position"]


@dataclass(frozen=True, repr=False)
class StrengthScorer:
    distance: TokenDistance
    weights: np.ndarray  # of the MEASURES
    errors: dict[str, float]  # for `pooling`; the model's error is that of wholly unseen words
    # (2, PERCENTS): the strengths of native speakers and of learners, if Americans are the standard
    quantiles: np.ndarray | None = None

    @classmethod
    def fit(
        cls,
        phones: PhoneModel,
        tokens: Tokens,
        standard: pd.Index,
        earlier: Self | None,
        parameters: Parameters,
    ) -> Self:
        """The regression sees the standard in known and in unseen words, and the augmentations.

        `earlier` is the scorer of the extractor that the `phones` were adapted from, if any.
        """
        plain = cls(TokenDistance.fit(phones, tokens, standard, parameters), np.zeros(4), {})
        sample = tokens.thinned(HELD_OUT_TOKENS)
        halves = [
            (replace(plain, distance=TokenDistance.fit(model, old, standard, parameters)), new)
            for model, old, new in _halves(phones, sample, parameters, own_axes=not earlier)
            if old.said_by(standard).any() and new.said_by(standard).any()
        ]
        known = plain.by_speaker(tokens.select(standard), standard)
        unseen = [scorer.by_speaker(new.select(standard)) for scorer, new in halves]
        # Only an augmentation shows what degradation does, beside its original.
        examples = [measures.assign(degradation=0) for measures in (known, *unseen)]
        if tokens.augmentations:
            before, after = map(plain.by_speaker, tokens.before_and_after())
            is_mild = before["excess"] <= before["excess"].median()  # like the standard
            examples.append((after - before)[is_mild])
        weights = regress(pd.concat(examples), earlier.weights if earlier else plain.weights)
        if len(standard) > 1:
            weights[0] += replace(plain, weights=weights).score(known).mean() - 1

        words = as_new = replace(plain, weights=weights).words(sample, standard)
        if halves:
            as_new = pd.concat(replace(own, weights=weights).words(new) for own, new in halves)
            as_new = as_new.set_index(WORD).reindex(pd.MultiIndex.from_frame(words[WORD]))
            as_new = as_new.reset_index().fillna(words)
        errors = pooling.usual_errors(words, as_new)
        errors["model_error"] /= float(as_new["unseen"].mean()) + TINY
        return cls(plain.distance, weights, errors)

    def spelt_for(self, tokens: Tokens) -> Self:
        """For a corpus whose lexicon writes the same phones in another alphabet."""
        phones = self.distance.phones.spelt_for(tokens)
        return replace(self, distance=replace(self.distance, phones=phones))

    def measures(self, tokens: Tokens, standard: Collection[str] = ()) -> pd.DataFrame:
        """Each token's MEASURES, and its `excess` over the standard: NaN for an unknown phone.

        `standard` names the speakers who are in the standard, and so are left out of their own.
        """
        residuals = self.distance.phones.residuals(tokens)
        distance = self.distance(tokens, standard)
        utterance = pd.factorize(tokens.table["utterance"])[0]
        unseen = residuals.means(residuals.unseen, tokens.speaker)[tokens.speaker]
        degradation = residuals.means(residuals.degradation, utterance)[utterance]
        no_text = (tokens.table["word"] == "").to_numpy()  # so no word's own sound is expected
        columns = 1.0, unseen, unseen * no_text, degradation
        measures = pd.DataFrame(dict(zip(MEASURES, columns, strict=True)))
        return measures.assign(excess=(1 + unseen) * (distance - 1))

    def by_speaker(self, tokens: Tokens, standard: Collection[str] = ()) -> pd.DataFrame:
        return self.measures(tokens, standard).dropna().groupby(tokens.table["speaker"]).mean()

    def score(self, measures: pd.DataFrame) -> np.ndarray:
        return np.asarray(1 + measures["excess"] - measures[MEASURES] @ self.weights)

    def words(self, tokens: Tokens, standard: Collection[str] = ()) -> pd.DataFrame:
        measures = self.measures(tokens, standard)
        return word_scores(tokens, self.score(measures), unseen=measures["unseen"].to_numpy())

    def with_errors(self, words: pd.DataFrame) -> pd.DataFrame:
        """The words, which have a column `unseen`, with the columns that `pooling` needs."""
        model_error = self.errors["model_error"] * words["unseen"].clip(lower=0)
        return words.assign(**self.errors).assign(model_error=model_error)


def percentiles(scorer: StrengthScorer | None, strength: pd.Series) -> pd.DataFrame:
    """The share in percent of native speakers, and of learners, whose strength is lower."""
    table = pd.DataFrame(np.nan, strength.index, PERCENTILES)
    if scorer and scorer.quantiles is not None:
        for name, quantiles in zip(PERCENTILES, scorer.quantiles, strict=True):
            table[name] = np.interp(strength, quantiles, PERCENTS, left=0, right=100).round()
    return table


def word_scores(tokens: Tokens, scores: np.ndarray, **more: np.ndarray) -> pd.DataFrame:
    """A row for each word that has a score: its `tokens` and `seconds`, and the values' means."""
    seconds = tokens.durations * FRAME_SECONDS
    table = tokens.table[WORD].assign(score=scores, seconds=seconds, **more)
    by_word = table.groupby(WORD, sort=False)
    words = by_word[["score", *more]].mean()
    words = words.assign(tokens=by_word["score"].count(), seconds=by_word["seconds"].sum())
    return words[words["tokens"] > 0].reset_index()


def regress(examples: pd.DataFrame, prior: np.ndarray) -> np.ndarray:
    """The weights of the MEASURES that explain an `excess` which is no accent."""
    x, y = examples[MEASURES].to_numpy(float), examples["excess"].to_numpy(float)
    return prior + np.linalg.solve(x.T @ x + PENALTY * np.eye(len(prior)), x.T @ (y - x @ prior))


def _halves(
    phones: PhoneModel, tokens: Tokens, parameters: Parameters, own_axes: bool
) -> Iterator[tuple[PhoneModel, Tokens, Tokens]]:
    """Each half of the passage, or else of the utterances, in turn plays a new text.

    That gives a model of the other words, their tokens, and those of the new words.
    `own_axes` says that the projection was fitted to these words, and so must forget them too.
    """
    slot = tokens.units["slot"].to_numpy()[tokens.unit]
    odd = pd.factorize(tokens.table["utterance"])[0] % 2 == 1
    half = slot > (slot.min() + slot.max()) / 2 if tokens.one_passage else odd
    for rows in (half, ~half) if half.any() else ():
        old, new = tokens.where(rows), replace(tokens, augmentations=None).where(~rows)
        axes = Projection.fit(old, parameters) if own_axes else phones.projection
        yield PhoneModel.on_axes(axes, old, parameters, phones.centred), old, new
