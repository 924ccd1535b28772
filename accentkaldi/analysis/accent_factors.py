"""Give more weight to the ways of speaking that other speakers share.

An accent recurs in other speakers, whereas a noisy room or a slip of the tongue does not. The
factors are the main patterns in how the speakers resemble each other over all their words.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh

from accentkaldi.metrics.profiles import TINY, Profiles, directions

FACTORS = 40
SPEAKERS_A_FACTOR = 8
FEWEST_SPEAKERS = 40
FACTOR_SHARE = 0.2  # of each word's direction
STRENGTH_POWER = 0.35
LEAST_STRENGTH = 0.3  # the mean is 1; without it, typical speakers would shrink to one point
TEMPO_POWER = 0.25


@dataclass(frozen=True)
class AccentFactors:
    axes: np.ndarray  # (old speakers, factors)
    typical: np.ndarray  # (factors,): the mean scores of the more ordinary half of the speakers

    @classmethod
    def fit(cls, similarities: np.ndarray, lengths: np.ndarray) -> Self:
        """From the speakers' similarities, and how far each is from the average."""
        size = len(similarities)
        count = min(FACTORS, size // SPEAKERS_A_FACTOR)
        capped = _without_self(similarities)
        values, vectors = eigh((capped + capped.T) / 2, subset_by_index=(size - count, size - 1))
        axes = vectors / np.sqrt(np.maximum(values, 0.01 * values[-1] + TINY))
        scores = capped @ axes
        typical = scores[lengths <= np.median(lengths)].mean(0)
        scale = np.linalg.norm(scores - typical, axis=1).mean() + TINY
        return cls(axes / scale, typical / scale)

    def scores(self, similarities: np.ndarray) -> np.ndarray:
        """(speakers, factors), from their similarities to the old speakers."""
        return _without_self(similarities) @ self.axes

    def emphasise(self, profiles: Profiles, scores: np.ndarray, tempo: np.ndarray) -> Profiles:
        """Turn each word towards its speaker's factors, and stretch it by their strength.

        A word's own length enters by its root, so that one odd word counts for less. Slow
        speech goes with a strong accent, and stretches a little too.
        """
        strength = np.hypot(np.linalg.norm(scores - self.typical, axis=1), LEAST_STRENGTH)
        stretch = strength**STRENGTH_POWER * tempo**TEMPO_POWER
        lengths = np.sqrt(profiles.lengths()) * stretch[:, None].astype(np.float32)
        shared = (FACTOR_SHARE**0.5 * directions(scores)).astype(np.float32)
        vectors = [
            np.hstack([(1 - FACTOR_SHARE) ** 0.5 * directions(part), shared]) * length[:, None]
            for part, length in zip(profiles.vectors, lengths.T, strict=True)
        ]
        return Profiles(vectors, profiles.spoken)


def _without_self(similarities: np.ndarray) -> np.ndarray:
    """Cap each row at its second largest value.

    The largest is an old speaker's likeness to themselves, or a copy's to its original. So old
    and new speakers are scored alike.
    """
    return np.minimum(similarities, np.partition(similarities, -2, axis=1)[:, -2, None])
