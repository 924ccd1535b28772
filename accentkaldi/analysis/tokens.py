"""Phone tokens as arrays, and means over them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Tokens:
    vectors: np.ndarray  # (tokens, width)
    durations: np.ndarray  # (tokens,)
    speakers: np.ndarray  # (tokens,), numbered from 0
    units: np.ndarray  # (tokens,), numbered from 0
    shape: tuple[int, int]  # the numbers of speakers and of units
    contexts: np.ndarray  # (kinds, tokens) of text; no kinds if a unit has only one context
    cepstra: int = 0  # the length of the MFCC vectors that lie side by side in one; 0 if neural

    def by_speaker(self) -> list[np.ndarray]:
        """The rows of each speaker."""
        ends = np.bincount(self.speakers, minlength=self.shape[0]).cumsum()
        return np.split(np.argsort(self.speakers, kind="stable"), ends[:-1])

    def by_unit(self, values: np.ndarray) -> np.ndarray:
        """(speakers, units, dimensions): the mean of the values, or zero."""
        cells = self.speakers * self.shape[1] + self.units
        return group_means(values, cells, self.shape[0] * self.shape[1]).reshape(*self.shape, -1)

    def spoken(self) -> np.ndarray:
        """(speakers, units)."""
        spoken = np.zeros(self.shape, bool)
        spoken[self.speakers, self.units] = True
        return spoken


def group_means(values: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """The mean of the rows in each of `size` groups; zero for an empty group."""
    shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
    return csr_array((shares, (groups, np.arange(len(groups)))), (size, len(groups))) @ values
