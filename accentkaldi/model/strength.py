"""Accent strength: the mean of the tokens' distances from the standard, free of noise and text.

Being a mean, it does not drift with the amount of speech, and any set of tokens has one: a
speaker's, a session's or an utterance's.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from accentkaldi.analysis import pooling
from accentkaldi.analysis.profiles import TINY
from accentkaldi.corpus.utterances import FRAME_SECONDS
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.residuals import HELD_OUT_TOKENS, LEAST_NOVELTY, PhoneModel
from accentkaldi.model.standard import AccentDirection, TokenDistance
from accentkaldi.model.tokens.table import Tokens

MOST_SHARE, MOST_HIDING = 1.1, 0.7
CLEANEST = 0.15  # of degradation below the usual; no augmentation shows what lies beyond
PRIOR_AUGMENTATIONS = 0.5  # that shrink the effect of degradation towards none
PRIOR_SQUARES = 0.1  # behind the usual loss to new words: those of ten speakers 0.1 apart
WHOLLY_NEW = 0.5  # the novelty of another text; some neighbours of its phones are always known
LEAST_GAP = 0.1  # between the strengths of the standard and of everyone else
WORD = ["speaker", "utterance", "position"]


@dataclass(frozen=True)
class Distortion:
    """At a share s of its reach, it turns a strength 1 + x into 1 + adding s + (1 - hiding s) x."""

    usual: float  # its level among the training speakers
    reach: float = 1  # how far beyond that it was measured
    adding: float = 0
    hiding: float = 0

    def share(self, level: Any) -> Any:
        return ((level - self.usual) / self.reach).clip(-MOST_SHARE, MOST_SHARE)

    def undone(self, distances: Any, level: Any) -> Any:
        share = self.share(level)
        return 1 + (distances - 1 - self.adding * share) / (1 - self.hiding * share)


@dataclass(frozen=True, repr=False)
class StrengthScorer:
    """In known words a token's score is its distance. In new words it is mostly its projection.

    Noise and new words each add to every score, and hide some of a strong accent. Both are undone.
    """

    distance: TokenDistance
    direction: AccentDirection | None
    mispronunciation: float  # the weight that distances keep in new words, for a strong accent
    degradation: Distortion
    novelty: tuple[Distortion, Distortion]  # of distances, and of projections
    errors: dict[str, float]  # how much one speaker's words differ, for `pooling`
    base: "StrengthScorer | None" = None  # an extractor's, which this one refines
    weights: tuple[float, ...] = (0, 1, 0)  # of 1, of this one's score, and of the base's

    @classmethod
    def fit(
        cls,
        phones: PhoneModel,
        tokens: Tokens,
        reference_speakers: pd.Index,
        earlier: Self | None,
        parameters: Parameters,
    ) -> Self:
        """`earlier` is that of the extractor which the `phones` were adapted from, if any."""

        def fitted(model: PhoneModel, speech: Tokens) -> tuple[TokenDistance, AccentDirection]:
            distance = TokenDistance.fit(model, speech, reference_speakers, parameters)
            scores = distance(speech, reference_speakers)[0]
            return distance, AccentDirection.fit(
                model, speech, scores, speech.said_by(reference_speakers)
            )

        (distance, direction), residuals = fitted(phones, tokens), phones.residuals(tokens)
        level = float(residuals.degradation[tokens.said_by(reference_speakers)].mean())
        degradation = replace(earlier.degradation, usual=level) if earlier else Distortion(level)
        if tokens.augmentations:
            degradation = _degradation(distance, level, *tokens.before_and_after())

        sample, usual = tokens.thinned(HELD_OUT_TOKENS), float(residuals.novelty.mean())
        known = new = _both_scores(distance, direction, sample, reference_speakers)
        if halves := [
            _both_scores(*fitted(other, old), unseen, ())
            for other, old, unseen in phones.held_out(sample, parameters, own_axes=not earlier)
            if old.said_by(reference_speakers).any()
        ]:
            new = pd.concat(halves).reindex(known.index).fillna(known)
        of_distances, of_projections = (
            _novelty(known, new, kind, usual) for kind in ("score", "along")
        )
        levels = new.groupby("speaker")["novelty"].transform("mean")
        new = new.assign(score=of_projections.undone(new["along"], levels))
        errors = pooling.usual_errors(known.reset_index(), new.reset_index())
        # A projection errs as the phones' means do, and the whole model has twice the words.
        halved = replace(
            of_projections, adding=of_projections.adding / 2, hiding=of_projections.hiding / 2
        )
        scorer = cls(
            distance,
            direction,
            parameters.mispronunciation,
            degradation,
            (of_distances, halved),
            errors,
        )
        if len(reference_speakers) < 2:
            return scorer
        usual = np.nanmean(
            scorer.score(tokens, reference_speakers)[tokens.said_by(reference_speakers)]
        )
        return replace(scorer, weights=(1 - float(usual), 1, 0))

    def spelt_for(self, tokens: Tokens) -> Self:
        """For a corpus whose lexicon writes the same phones in another alphabet."""
        phones = self.distance.phones.spelt_for(tokens)
        return replace(self, distance=replace(self.distance, phones=phones))

    def refined(
        self, phones: PhoneModel, tokens: Tokens, parameters: Parameters
    ) -> tuple[Self, pd.Index]:
        """With what a corpus adds by knowing its own words, and the speakers who are its standard.

        In words that are new to it, an extractor hears an accent, but hardly a mispronunciation.
        The corpus's plain distance hears that. The part which the extractor's score does not
        predict is added, as far as the words are new.
        """
        share = self._newness(self.distance.phones.novelty(tokens).mean())
        first = _means(self.score(tokens), tokens).dropna()
        if share < LEAST_NOVELTY or len(first) < parameters.speakers_to_refine:
            return self, first.index[:0]
        standard = first.index[first <= first.median()]
        plain = replace(parameters, accent_weight=0)
        local = replace(
            self.fit(phones, tokens, standard, self, plain), direction=None, weights=(0, 1, 0)
        )
        second = _means(local.score(tokens, standard), tokens)[first.index]
        slope = max(first.cov(second) / (first.var() + TINY), 0)
        share *= parameters.refinement
        weights = share * (slope * first.mean() - second.mean()), share, 1 - share * slope
        both = replace(local, base=self, weights=tuple(map(float, weights)))
        words = word_scores(tokens, both.score(tokens, standard))
        return replace(both, errors=pooling.usual_errors(words, words)), standard

    def score(self, tokens: Tokens, reference_speakers: Collection[str] = ()) -> np.ndarray:
        """Each token's, or NaN. The `reference_speakers` are those in the standard."""
        found, residuals = self.distance(tokens, reference_speakers)
        utterance = pd.factorize(tokens.table["utterance"])[0]
        noise = residuals.means(residuals.degradation, utterance)[utterance]
        noise = noise.clip(self.degradation.usual - CLEANEST)
        novelty = _means(residuals.novelty, tokens).to_numpy()[tokens.speaker]
        found = self.novelty[0].undone(self.degradation.undone(found, noise), novelty)
        if self.direction:
            along = self.novelty[1].undone(self.direction(residuals, tokens), novelty)
            accent = residuals.means(along - 1, tokens.speaker)[tokens.speaker]
            strong = (accent / max(self.direction.strong - 1, LEAST_GAP)).clip(0, 1)
            found += self._newness(novelty) * (1 - self.mispronunciation * strong) * (along - found)
        base = self.base.score(tokens) if self.base else 0
        return self.weights[0] + self.weights[1] * found + self.weights[2] * base

    def errors_of(self, tokens: Tokens) -> pd.DataFrame:
        """Those of each speaker's words. Text that is new to the model adds its own."""
        return self.errors_at(_means((self.base or self).distance.phones.novelty(tokens), tokens))

    def errors_at(self, novelty: pd.Series) -> pd.DataFrame:
        first = self.base or self
        model_error = first.errors["model_error"] * np.sqrt(first._newness(novelty))
        return pd.DataFrame(self.errors, novelty.index).assign(model_error=model_error)

    def _newness(self, novelty: Any) -> Any:
        """From 0 for the training speakers' words, to 1 for another text."""
        return np.clip((novelty - self.novelty[0].usual) / WHOLLY_NEW, 0, 1)


def word_scores(tokens: Tokens, scores: np.ndarray, **more: np.ndarray) -> pd.DataFrame:
    """A row for each word that has a score: its `tokens` and `seconds`, and the values' means."""
    seconds = tokens.durations * FRAME_SECONDS
    table = tokens.table[WORD].assign(score=scores, seconds=seconds, **more)
    by_word = table.groupby(WORD, sort=False)
    words = by_word[["score", *more]].mean()
    words = words.assign(tokens=by_word["score"].count(), seconds=by_word["seconds"].sum())
    return words[words["tokens"] > 0].reset_index()


def _means(values: np.ndarray, tokens: Tokens) -> pd.Series:
    """By speaker, of the values that are known."""
    return pd.Series(values).groupby(tokens.speaker).mean().set_axis(tokens.speakers.index)


def _degradation(
    distance: TokenDistance, usual: float, before: Tokens, after: Tokens
) -> Distortion:
    """From how the augmentations changed their tokens' distances."""
    (old, clean), (new, degraded) = distance(before, ()), distance(after, ())
    changes = old, new, degraded.degradation - clean.degradation
    old, new, gained = np.nan_to_num([_means(values, after) for values in changes])
    design = np.c_[gained, gained * (1 - old)]
    prior = (PRIOR_AUGMENTATIONS * np.square(gained).mean() + 1e-9) * np.eye(2)
    rates = np.linalg.solve(design.T @ design + prior, design.T @ (new - old))
    return Distortion(usual, 1, *rates.clip(0, [np.inf, MOST_HIDING]).tolist())


def _both_scores(
    distance: TokenDistance,
    direction: AccentDirection,
    tokens: Tokens,
    reference_speakers: Collection[str],
) -> pd.DataFrame:
    """By word: its distance as the `score`, its projection `along` the accent, and its novelty."""
    scores, residuals = distance(tokens, reference_speakers)
    along = np.where(residuals.known, direction(residuals, tokens), np.nan)
    return word_scores(tokens, scores, along=along, novelty=residuals.novelty).set_index(WORD)


def _novelty(known: pd.DataFrame, new: pd.DataFrame, kind: str, usual: float) -> Distortion:
    """From the same words' distances when they were known, and their `kind` of score when not."""
    weights = known["tokens"] / known["tokens"].groupby("speaker").transform("sum")
    x, y, level = (
        (values * weights).groupby("speaker").sum()
        for values in (known["score"], new[kind], new["novelty"])
    )
    if (reach := float(level.mean() - usual)) < LEAST_NOVELTY:
        return Distortion(usual)
    away = x - x.mean()
    slope = (away @ y + PRIOR_SQUARES * (1 - reach / 2)) / (away @ away + PRIOR_SQUARES)
    hiding = float(np.clip(1 - slope, 0, MOST_HIDING))
    return Distortion(usual, reach, float(y.mean() - 1 - (1 - hiding) * (x.mean() - 1)), hiding)
