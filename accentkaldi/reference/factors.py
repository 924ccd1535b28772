"""Give more weight to the ways of speaking that other speakers share.

An accent recurs in other speakers, whereas a noisy room or a slip of the tongue does not. The
factors are the main patterns in how the speakers resemble each other over all their words.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import eigh

from accentkaldi.metrics.profiles import TINY, Profiles, directions
from accentkaldi.reference.accents import Accents
from accentkaldi.reference.parameters import Parameters

FEWEST_SPEAKERS = 40


@dataclass(frozen=True)
class AccentFactors:
    axes: np.ndarray  # (landmarks, factors)
    typical: np.ndarray  # (factors,): the mean scores of the more ordinary half of the landmarks
    scores: np.ndarray  # (landmarks, factors)
    powers: tuple[float, ...] = ()  # of the two stretches: by the scores, and by slow speech

    @classmethod
    def fit(cls, landmarks: Accents, parameters: Parameters) -> Self | None:
        size, profiles = len(landmarks.names), landmarks.by_part
        count = min(parameters.most_factors, size // parameters.speakers_a_factor)
        if size < FEWEST_SPEAKERS or not count:
            return None
        capped, lengths = _without_self(profiles.similarities(profiles)), profiles.mean_lengths()
        values, vectors = eigh((capped + capped.T) / 2, subset_by_index=(size - count, size - 1))
        axes = vectors / np.sqrt(np.maximum(values, 0.01 * values[-1] + TINY))
        scores = capped @ axes
        typical = scores[lengths <= np.median(lengths)].mean(0)
        scale = np.linalg.norm(scores - typical, axis=1).mean() + TINY
        factors = cls(axes / scale, typical / scale, scores / scale)
        # Learners are slow and far from typical, but dialect speakers need be neither.
        signs = factors._strength(landmarks, factors.scores), np.log(landmarks.tempo)
        strength, tempo = (max(_agreement(sign, lengths), 0) for sign in signs)
        powers = parameters.strength_power * strength**2, parameters.tempo_power * tempo
        return replace(factors, powers=powers)

    def emphasise(self, everyone: Accents, parameters: Parameters) -> Profiles:
        """Turn each word towards its speaker's factors, and stretch it by their strength.

        A word's own length enters by its root, so that one odd word counts for less. Where
        slow speech goes with a strong accent, it stretches a little too. The landmarks come first.
        """
        profiles, known, share = everyone.by_part, len(self.axes), parameters.factor_share
        new = _without_self(profiles[known:].similarities(profiles[:known])) @ self.axes
        scores = np.concatenate([self.scores, new])
        away = self._strength(everyone, scores)
        stretch = np.hypot(away, parameters.least_strength) ** self.powers[0]
        stretch *= everyone.tempo ** self.powers[1]
        lengths = np.sqrt(profiles.lengths()) * stretch[:, None].astype(np.float32)
        shared = (share**0.5 * directions(scores)).astype(np.float32)
        vectors = [
            np.hstack([(1 - share) ** 0.5 * directions(part), shared]) * length[:, None]
            for part, length in zip(profiles.vectors, lengths.T, strict=True)
        ]
        return Profiles(vectors, profiles.spoken)

    def _strength(self, everyone: Accents, scores: np.ndarray) -> np.ndarray:
        """How far the scores are from typical ones, whatever the amount of speech.

        Scores grow as the root of the amount, and from little they are mostly noise. So the
        further a speaker's amount is from the usual, the more this goes by their tokens' lengths.
        """
        known, amount, lengths = len(self.axes), everyone.amounts, everyone.by_part.mean_lengths()
        measured = np.linalg.norm(scores / np.sqrt(amount)[:, None] - self.typical, axis=1)
        trust = np.minimum(amount, 1 / amount)
        design = np.column_stack([lengths, np.ones(len(lengths))])
        weighted = design[:known] * trust[:known, None], measured[:known] * trust[:known]
        expected = np.maximum(design @ np.linalg.lstsq(*weighted)[0], 0)
        return trust * measured + (1 - trust) * expected


def _agreement(a: np.ndarray, b: np.ndarray) -> float:
    """Pearson's r, or 0 if either is constant."""
    return float(directions(a - a.mean()) @ directions(b - b.mean()))


def _without_self(similarities: np.ndarray) -> np.ndarray:
    """Cap each row at its second largest value.

    The largest is a landmark's likeness to themselves, or a copy's to its original. So landmarks
    and new speakers are scored alike.
    """
    return np.minimum(similarities, np.partition(similarities, -2, axis=1)[:, -2, None])
