"""From the vectors of phone tokens to coordinates in which speakers differ by accent."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from accentkaldi.metrics.profiles import TINY, directions

AXES = 128
BLOCK = 16384


@dataclass(frozen=True)
class Tokens:
    vectors: np.ndarray  # (tokens, width)
    speakers: np.ndarray  # (tokens,), numbered from 0
    units: np.ndarray  # (tokens,), numbered from 0
    shape: tuple[int, int]  # the numbers of speakers and of units


@dataclass(frozen=True)
class AccentSpace:
    means: np.ndarray  # (units, width)
    axes: np.ndarray  # (width, dimensions)

    @classmethod
    def fit(cls, tokens: Tokens) -> Self:
        vectors = directions(tokens.vectors.astype(np.float32))
        means = group_means(vectors, tokens.units, tokens.shape[1])
        rest = (vectors - means[tokens.units])[:: max(len(vectors) // BLOCK, 1)]
        values, axes = eigh((rest.T @ rest / len(rest)).astype(float))
        return cls(means, (axes[:, -AXES:] / np.sqrt(values[-AXES:].sum() + TINY)).astype("f"))

    def locate(self, tokens: Tokens) -> np.ndarray:
        rest = (directions(tokens.vectors.astype("f")) - self.means[tokens.units]) @ self.axes
        return rest - group_means(rest, tokens.speakers, tokens.shape[0])[tokens.speakers]


def by_unit(points: np.ndarray, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Each speaker's mean point for each unit, and which units they said."""
    cells, size = (
        np.ravel_multi_index((tokens.speakers, tokens.units), tokens.shape),
        np.prod(tokens.shape),
    )
    means = group_means(points, cells, size).reshape(*tokens.shape, -1)
    return means.astype(np.float16), np.bincount(cells, minlength=size).reshape(tokens.shape) > 0


def group_means(values: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
    return csr_array((shares, (groups, np.arange(len(groups)))), (size, len(groups))) @ values
