"""What a poor recording does to strength, and the correction for it.

Noise adds to every token's distance, and it also hides some of a strong accent. Both grow with
the wear that the accent space hears in a recording, at rates that the degraded copies show.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.tokens.table import Tokens, group_means

MOST_WEAR = 1.0  # the copies go no further
MOST_HIDING = 0.5
PRIOR_COPIES = 0.5  # of belief that wear does nothing


@dataclass(frozen=True)
class Wear:
    usual: float = 0  # of the reference speakers' recordings
    adding: float = 0  # to a strength of 1, for each unit of wear
    hiding: float = 0  # the share of any strength above 1 that is lost, for each unit

    @classmethod
    def fit(
        cls, usual: float, copy: np.ndarray, before: np.ndarray, after: np.ndarray, wear: np.ndarray
    ) -> Self:
        """From each copied token's copy, its two distances, and the wear that it gained."""
        old, new, gained = group_means(np.c_[before, after, wear], copy, copy.max() + 1).T
        design = np.c_[gained, gained * (1 - old)]
        prior = PRIOR_COPIES * np.square(gained).mean() * np.eye(2) + 1e-9 * np.eye(2)
        adding, hiding = np.linalg.solve(design.T @ design + prior, design.T @ (new - old))
        return cls(usual, float(max(adding, 0)), float(np.clip(hiding, 0, MOST_HIDING)))

    def corrected(self, tokens: Tokens, distances: np.ndarray, wear: np.ndarray) -> np.ndarray:
        """Wear belongs to a recording, so it is averaged over each utterance."""
        own = pd.Series(wear).groupby(tokens.table["utterance"]).transform("mean").to_numpy()
        own = np.clip(own - self.usual, -MOST_WEAR, MOST_WEAR)
        return np.maximum(1 + (distances - 1 - self.adding * own) / (1 - self.hiding * own), 0)
