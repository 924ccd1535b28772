"""Speakers as one vector for each item of what they said, and the distance between them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

TINY = 1e-12


@dataclass(frozen=True)
class Profiles:
    """An item is a word of the passage or a phone type. The origin is the average speaker."""

    vectors: list[np.ndarray]  # for each item, (speakers, its dimensions); zero if not spoken
    spoken: np.ndarray  # (speakers, items)

    @classmethod
    def of_units(cls, coordinates: np.ndarray, spoken: np.ndarray, items: np.ndarray) -> Self:
        """Join (speakers, units, dimensions) into items; `items` numbers each unit's, from 0."""
        members = [np.flatnonzero(items == item) for item in range(items.max() + 1)]
        vectors = [
            coordinates[:, units].reshape(len(spoken), -1) / np.float32(np.sqrt(len(units)))
            for units in members
        ]
        said = np.stack([spoken[:, units].any(1) for units in members], axis=1)
        return cls([item.astype(np.float32, copy=False) for item in vectors], said)

    @classmethod
    def of_means(cls, coordinates: np.ndarray, spoken: np.ndarray, items: np.ndarray) -> Self:
        """Like `of_units`, but an item is the mean of those of its units that were spoken."""
        members = np.arange(items.max() + 1)[:, None] == items
        counts = spoken.astype(np.float32) @ members.T
        sums = (coordinates[:, units].sum(1, dtype=np.float32) for units in members)
        means = [s / np.maximum(n, 1)[:, None] for s, n in zip(sums, counts.T, strict=True)]
        return cls(means, counts > 0)

    def __len__(self) -> int:
        return len(self.spoken)

    def __getitem__(self, speakers: Any) -> Self:
        return type(self)([item[speakers] for item in self.vectors], self.spoken[speakers])

    def lengths(self) -> np.ndarray:
        """(speakers, items): how far each is from the average speaker."""
        return np.stack([norms(item) for item in self.vectors], axis=1)

    def mean_lengths(self) -> np.ndarray:
        return self.lengths().sum(1) / np.maximum(self.spoken.sum(1), 1)

    def item_distances(self, other: Self, item: int) -> np.ndarray:
        """(speakers, others): Euclidean, and zero where either did not say the item."""
        distances = np.sqrt(squared_distances(self.vectors[item], other.vectors[item]))
        distances[~self.spoken[:, item]] = 0
        distances[:, ~other.spoken[:, item]] = 0
        return distances

    def shared(self, other: Self) -> np.ndarray:
        """(speakers, others): the number of items that both said."""
        return self.spoken.astype(np.float32) @ other.spoken.T.astype(np.float32)

    def distances(self, other: Self) -> np.ndarray:
        """(speakers, others): the mean over the items that both said.

        Two speakers who share none are taken to differ from the average in unrelated ways.
        """
        total, shared = np.zeros((len(self), len(other)), np.float32), self.shared(other)
        for item in range(len(self.vectors)):
            total += self.item_distances(other, item)
        unrelated = np.hypot(self.mean_lengths()[:, None], other.mean_lengths())
        return np.where(shared > 0, total / np.maximum(shared, 1), unrelated)

    def similarities(self, other: Self) -> np.ndarray:
        """(speakers, others): the mean cosine between the ways they depart from the average."""
        total = np.zeros((len(self), len(other)), np.float32)
        for a, b in zip(self.vectors, other.vectors, strict=True):
            total += directions(a) @ directions(b).T
        said, heard = (np.maximum(p.spoken.sum(1, dtype=np.float32), 1) for p in (self, other))
        return total / np.sqrt(np.outer(said, heard))


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squares = a @ b.T
    squares *= -2
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.maximum(squares, 0, out=squares)


def norms(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis, and without the copy that `np.linalg.norm` makes."""
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def directions(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length 1 along the last axis; zero stays zero."""
    return vectors / np.maximum(norms(vectors)[..., None], TINY)
