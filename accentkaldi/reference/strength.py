"""How far each token lies from the reference speakers' way of saying it.

Accent strength is the mean of that, so it does not drift with the amount of speech, and any set
of tokens has one: a speaker's, a session's or an utterance's.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from accentkaldi.analysis.contrasts import reference_centres
from accentkaldi.corpus.utterances import FRAME_SECONDS
from accentkaldi.metrics.profiles import TINY
from accentkaldi.reference.accents import Accents, without_voice
from accentkaldi.reference.parameters import Parameters
from accentkaldi.reference.space import AccentSpace
from accentkaldi.reference.wear import Wear
from accentkaldi.tokens.table import Tokens, group_means

FEWEST_MODELS = 3  # reference speakers who say a sound, or landmarks who say a word
FEWEST_TO_HALVE = 40  # landmarks
PRIOR_TOKENS = 3  # of the usual distance over all units, in each unit's own


@dataclass(frozen=True, repr=False)
class Yardstick:
    """A reference speaker's token is at 1, on average."""

    models: np.ndarray  # (landmarks, units): whose way of saying each unit is the standard
    weighting: np.ndarray  # (dimensions, dimensions)
    usual: np.ndarray  # (units,): a reference speaker's mean distance
    familiar: pd.Index  # the words whose contexts the accent space knows
    familiar_share: float  # of a landmark's tokens
    novelty: float  # how much further the tokens of any other word lie
    wear: Wear = Wear()

    @classmethod
    def fit(
        cls,
        space: AccentSpace,
        landmarks: Accents,
        tokens: Tokens,
        points: np.ndarray,
        reference: np.ndarray,
        parameters: Parameters,
    ) -> Self:
        """`reference` is a mask of the landmarks, whose tokens these are."""
        models = landmarks.spoken & reference[:, None]
        models |= landmarks.spoken & ~models.any(0)  # where none of them says a unit
        speakers = tokens.table.groupby("word")["speaker"].nunique()
        familiar = speakers.index[(speakers >= FEWEST_MODELS) | tokens.one_passage].rename(None)
        novel = ~tokens.table["word"].isin(familiar).to_numpy()
        blank = np.eye(points.shape[1]), np.ones(models.shape[1])
        yardstick = cls(models, *blank, familiar, float(1 - novel.mean()), novelty=1)
        away = yardstick._departures(landmarks, tokens, points)
        # With too few reference speakers to show how they vary, everyone's tokens set the scale.
        standard = reference[tokens.speaker] | (reference.sum() < 2)
        weighting = _weighting(away[standard], away, parameters)
        distances = np.linalg.norm(away @ weighting, axis=1)

        typical = distances[standard].mean() + TINY
        units, size = tokens.unit[standard], models.shape[1]
        totals = np.bincount(units, distances[standard], size) + PRIOR_TOKENS * typical
        usual = totals / (np.bincount(units, minlength=size) + PRIOR_TOKENS)
        novelty = _novelty(distances / usual[tokens.unit], novel, tokens.speaker)
        usual /= np.mean(np.where(novel[standard], novelty, 1))
        yardstick = replace(yardstick, weighting=weighting, usual=usual, novelty=novelty)
        if not tokens.copies or len(models) < FEWEST_MODELS:
            return yardstick

        copied = replace(tokens, table=tokens.table.iloc[tokens.copies.originals])
        located = space.locate_copies(tokens, parameters)
        old, new = (yardstick._uncorrected(landmarks, copied, own) for own in located)
        before, after = tokens.before_and_after()
        gained, wear = space.wear(after) - space.wear(before), space.wear(tokens)
        fitted = Wear.fit(float(wear[standard].mean()), after.speaker, old, new, gained)
        yardstick = replace(yardstick, wear=fitted)
        mean = yardstick.distances(landmarks, tokens, points, wear)[standard].mean()
        return replace(yardstick, usual=usual * mean)

    def distances(
        self, everyone: Accents, tokens: Tokens, points: np.ndarray, wear: np.ndarray
    ) -> np.ndarray:
        """Of each token. The landmarks come first in `everyone`, which has the tokens' speakers."""
        return self.wear.corrected(tokens, self._uncorrected(everyone, tokens, points), wear)

    def _uncorrected(self, everyone: Accents, tokens: Tokens, points: np.ndarray) -> np.ndarray:
        away = self._departures(everyone, tokens, points) @ self.weighting
        novelty = np.where(tokens.table["word"].isin(self.familiar), 1, self.novelty)
        return np.linalg.norm(away, axis=1) / (self.usual[tokens.unit] * novelty)

    def _departures(self, everyone: Accents, tokens: Tokens, points: np.ndarray) -> np.ndarray:
        """From the mean of the models other than the token's own speaker."""
        speaker, known = everyone.names.get_indexer(tokens.table["speaker"]), len(self.models)
        away = np.zeros_like(points)
        for unit, rows in tokens.table.groupby("unit").indices.items():
            models = np.pad(self.models[:, unit], (0, len(everyone.names) - known))
            centres = reference_centres(everyone.by_unit[:, unit], models)
            own = without_voice(points[rows], everyone.voice[unit], everyone.tempo[speaker[rows]])
            away[rows] = own - centres[speaker[rows]]
        return away


def typical_speakers(landmarks: Accents) -> np.ndarray:
    """A mask of the half who are nearest to the average, or of everyone if they are few."""
    lengths = landmarks.by_part.mean_lengths()
    return (lengths <= np.median(lengths)) | (len(lengths) < FEWEST_TO_HALVE)


def word_scores(tokens: Tokens, scores: np.ndarray) -> pd.DataFrame:
    """A row for each word that has a score: its speaker, utterance, tokens, seconds and mean."""
    table = tokens.table.assign(score=scores, seconds=tokens.durations * FRAME_SECONDS)
    words = table.groupby(tokens.word).agg(
        speaker=("speaker", "first"),
        utterance=("utterance", "first"),
        tokens=("score", "count"),
        seconds=("seconds", "sum"),
        score=("score", "mean"),
    )
    return words[words["tokens"] > 0]


def _weighting(standard: np.ndarray, everyone: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Axes along which the reference speakers vary alike, stretched where the others vary more.

    Accents lie along those few, whereas noise spreads over all. The prior keeps a few speakers
    from fitting so well that anyone else would seem far away.
    """
    variances = np.square(everyone).mean(0, dtype=float)
    prior = parameters.whitening_prior * np.diag(variances + 1e-3 * np.median(variances) + TINY)
    own, all_ = (
        (points.T @ points + prior) / (len(points) + parameters.whitening_prior)
        for points in (standard, everyone)
    )
    ratios, axes = eigh(all_, own)
    return (axes * (ratios / ratios.mean()) ** parameters.accent_power).astype(np.float32)


def _novelty(scores: np.ndarray, novel: np.ndarray, speaker: np.ndarray) -> float:
    """Within speakers, since those who say rare words may have stronger accents too."""
    size = speaker.max() + 1
    lead = novel - group_means(novel.astype(float), speaker, size)[speaker]
    effect = lead @ scores / (lead @ lead + 100)  # as if 100 tokens had shown none
    return float(max(1 + effect / (scores.mean() + TINY), 1))
