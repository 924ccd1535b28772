"""Strength beyond that of any landmark, for speech with other words.

A regression knows only the accents that it was shown, so it levels off where they end. A stronger
accent than those shows in another way: its tokens are less like their own phones.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

UNCLEAREST = 0.05  # the share of the landmarks who lie beyond the limit
LEAST_AGREEMENT = 0.5  # of clarity with strength; less would only magnify noise


@dataclass(frozen=True)
class Excess:
    limit: float  # of clarity
    rate: float  # strength for each unit of clarity below it

    @classmethod
    def fit(
        cls, clarity: np.ndarray, speaker: np.ndarray, strength: np.ndarray, weight: float
    ) -> Self:
        """From the clarity of landmarks' tokens, in words that it was not learnt from."""
        table = pd.DataFrame({"clarity": pd.Series(clarity).groupby(speaker).mean()}).dropna()
        table["strength"] = strength[table.index]
        if len(table) < 2 or not table.std().all():
            return cls(0, 0)
        spread, agreement = table.std(), max(-table.corr().iloc[0, 1], LEAST_AGREEMENT)
        rate = weight * spread["strength"] / spread["clarity"] / agreement
        return cls(float(table["clarity"].quantile(UNCLEAREST)), float(rate))

    def of(self, clarity: np.ndarray, speaker: np.ndarray) -> np.ndarray:
        """For each token. It is 0 unless its speaker is a standard error beyond the limit."""
        by_speaker = pd.Series(clarity).groupby(speaker)
        limit = self.limit - by_speaker.transform("sem")
        is_beyond = by_speaker.transform("mean") < limit
        return (self.rate * (limit - clarity)).where(is_beyond).fillna(0).to_numpy()
