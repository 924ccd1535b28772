"""A short vector for any speaker or utterance, whose direction is its accent, whatever its words.

Each phone's tokens depart from the usual in some direction. Those directions, side by side, are
projected on the axes along which the landmarks differ most, other than by pitch. No label is used.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from accentkaldi.metrics.profiles import directions
from accentkaldi.reference.other_text import PhoneSpace
from accentkaldi.reference.parameters import Parameters
from accentkaldi.tokens.table import NO_UNIT, Tokens, group_means

FEWEST_FOR_VOICE = 20  # landmarks; with fewer, what goes with their pitch is mostly accent


@dataclass(frozen=True, repr=False)
class Embedder:
    space: PhoneSpace
    usual: np.ndarray  # (units, dimensions): the landmarks' mean sounds, or NaN
    axes: np.ndarray  # (phones, dimensions, length of a vector)

    @classmethod
    def fit(cls, tokens: Tokens, sounds: np.ndarray, parameters: Parameters) -> Self:
        """From the landmarks' tokens and their `sounds`, as the accent space projects them."""
        space, length = PhoneSpace.fit(tokens, sounds, parameters)[0], parameters.embedding_length
        usual = group_means(sounds, tokens.unit, len(tokens.units))
        usual[~tokens.spoken().any(0)] = np.nan
        phones = cls(space, usual, np.empty(0))._phones(tokens, sounds, tokens.speaker)
        profiles = np.hstack(list(phones))
        if len(profiles) >= FEWEST_FOR_VOICE:
            height = np.log(tokens.speakers["pitch"].to_numpy(np.float32))
            voice = directions((height - height.mean()) @ profiles)
            profiles -= np.outer(profiles @ voice, voice)
        _, sizes, axes = randomized_svd(profiles, length, random_state=0)
        axes = axes[sizes > 1e-4 * sizes[0]]
        axes = np.pad(axes.T, ((0, 0), (0, length - len(axes))))  # few landmarks give few axes
        return cls(space, usual, axes.reshape(len(space.phones), -1, length))

    def embed(self, tokens: Tokens, sounds: np.ndarray, by: str) -> pd.DataFrame:
        """A row of length 1 for each value of a column, such as speaker or utterance."""
        owner, names = pd.factorize(tokens.table[by], sort=True)
        phones = self._phones(tokens, sounds, owner)
        total = sum(own @ axes for own, axes in zip(phones, self.axes, strict=True))
        return pd.DataFrame(directions(np.asarray(total)), names.rename(by))

    def _phones(
        self, tokens: Tokens, sounds: np.ndarray, owner: np.ndarray
    ) -> Iterator[np.ndarray]:
        """For each phone, (owners, dimensions): the direction of their tokens, or zero."""
        phone, size = self.space.phones.get_indexer(tokens.table["phone"]), owner.max() + 1
        usual = self.usual[tokens.unit]
        unknown = (tokens.unit == NO_UNIT) | np.isnan(usual[:, 0])
        usual[unknown] = self.space.means[phone[unknown]]
        points = (sounds - usual) @ self.space.whitening * (phone >= 0)[:, None]
        for number in range(len(self.space.phones)):
            yield directions(group_means(points[phone == number], owner[phone == number], size))
