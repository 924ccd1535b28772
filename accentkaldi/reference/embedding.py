"""A short vector for any speaker or utterance, whose direction is its accent, whatever its words.

In an accent space of phone types, each phone's tokens depart from the usual in some direction.
Those directions, side by side, are projected on the axes along which the landmarks differ most.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from accentkaldi.metrics.profiles import directions
from accentkaldi.reference.parameters import Parameters
from accentkaldi.reference.space import PhoneTypes
from accentkaldi.tokens.table import Tokens, group_means


@dataclass(frozen=True, repr=False)
class Embedder:
    types: PhoneTypes
    axes: np.ndarray  # (phones, dimensions, length of a vector)

    @classmethod
    def fit(cls, types: PhoneTypes, landmarks: Tokens, parameters: Parameters) -> Self:
        """No label is used."""
        typed, length = types.typed(landmarks), parameters.embedding_length
        phones = _directions(types, typed, types.space.locate(typed), typed.speaker)
        _, sizes, axes = randomized_svd(np.hstack(list(phones)), length, random_state=0)
        axes = axes[sizes > 1e-4 * sizes[0]]
        axes = np.pad(axes.T, ((0, 0), (0, length - len(axes))))  # few landmarks give few axes
        return cls(types, axes.reshape(len(types.phones), -1, length))

    def embed(self, tokens: Tokens) -> Iterator[pd.DataFrame]:
        """Rows of length 1: first for the speakers, and then for the utterances."""
        typed = self.types.typed(tokens)
        points = self.types.space.locate(typed)
        for by in ("speaker", "utterance"):
            owner, names = pd.factorize(tokens.table[by], sort=True)
            phones = _directions(self.types, typed, points, owner)
            total = sum(own @ axes for own, axes in zip(phones, self.axes, strict=True))
            yield pd.DataFrame(directions(np.asarray(total)), names.rename(by))


def _directions(
    types: PhoneTypes, typed: Tokens, points: np.ndarray, owner: np.ndarray
) -> Iterator[np.ndarray]:
    """For each phone, (owners, dimensions) without voice or duration; zero if it is not said."""
    for unit, voice in enumerate(types.space.voice[: len(types.phones)]):
        rows = typed.unit == unit
        means = group_means(points[rows], owner[rows], owner.max() + 1)
        yield directions((means - np.outer(means @ voice, voice))[:, :-1])
