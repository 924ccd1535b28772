"""Speakers as the accent model sees them, and the views of them that are compared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.profiles import TINY, Profiles, norms
from accentkaldi.metrics.tied_gaussians import TiedGaussians
from accentkaldi.model.factors import FactorModel
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.tokens.table import NO_UNIT, Tokens, group_means, is_passage

BY_SPEAKER = ("points", "vectors", "tempo", "coordinates", "lengths", "spoken")


@dataclass(frozen=True, repr=False)
class Speakers:
    """A unit that a speaker did not say is predicted from their accent vector."""

    names: pd.Index
    units: pd.DataFrame  # as in Tokens
    points: np.ndarray  # (speakers, factors + 2): what a back end takes
    vectors: np.ndarray  # (speakers, factors): the accent vectors
    tempo: np.ndarray  # (speakers,): how long their sounds last, as a ratio to the usual
    coordinates: np.ndarray  # (speakers, units, dimensions): mean residuals
    lengths: np.ndarray  # (speakers, units): of the single residuals behind each mean
    spoken: np.ndarray  # (speakers, units)

    @classmethod
    def of(
        cls, phones: PhoneModel, factors: FactorModel, tokens: Tokens, points: np.ndarray
    ) -> Self:
        """The speakers of the tokens. `points` are their residuals, centred and without pitch."""
        found, speaker, size = phones.residuals(tokens), tokens.speaker, len(tokens.speakers)
        posterior = factors.measure(found, speaker)
        squares = np.square(points).sum(1)

        rows, width = found.known & (tokens.unit != NO_UNIT), len(tokens.units)
        cell = (speaker * width + tokens.unit)[rows]
        by_unit = group_means(np.c_[points, squares][rows], cell, size * width)
        by_unit = by_unit.reshape(size, width, -1)
        spoken = np.bincount(cell, minlength=size * width).reshape(size, width) > 0

        predicted = factors.predict(posterior)
        predicted -= np.average(predicted, 1, factors.weights, keepdims=True)
        predicted = np.pad(predicted, ((0, 0), (0, 1), (0, 1)))  # an unknown phone; duration
        by_unit[..., :-1][~spoken] = predicted[:, phones.rows_of(tokens.units)][~spoken]
        by_unit[..., -1] += ~spoken * found.means(np.sqrt(squares), speaker)[:, None] ** 2
        return cls(
            tokens.speakers.index.rename(None),
            tokens.units,
            posterior.points(found.means(found.unseen, speaker)),
            posterior.vectors,
            np.exp(found.means(found.points[:, -1], speaker)),
            by_unit[..., :-1].astype(np.float16),
            np.sqrt(by_unit[..., -1]).astype(np.float16),
            spoken,
        )

    def followed_by(self, others: Self) -> Self:
        if not len(others.names):
            return self
        both: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(others, name)])
            for name in BY_SPEAKER
        }
        return replace(self, names=self.names.append(others.names), **both)

    def select(self, rows: np.ndarray) -> Self:
        chosen = {name: getattr(self, name)[rows] for name in ("names", *BY_SPEAKER)}
        return replace(self, **chosen)

    @property
    def one_passage(self) -> bool:
        return is_passage(self.units)

    @cached_property
    def items(self) -> pd.DataFrame:
        """An item is a word of the passage, or else a phone type. Each has a slot and a label."""
        first = self.units[~pd.Series(self._item_of_unit).duplicated().to_numpy()]
        labels = first["word" if self.one_passage else "phone"]
        return pd.DataFrame({"slot": first["slot"], "label": labels}).reset_index(drop=True)

    @cached_property
    def phones(self) -> list[str]:
        return list(self.units["phone"].unique())

    @cached_property
    def filled(self) -> Profiles:
        """Every item, said or not. Each mean is scaled to the length of its single residuals.

        Averaging shortens a vector, so the more a speaker said, the nearer they would be to all.
        """
        stretched = self.coordinates.astype(np.float32)
        stretched *= (self.lengths / np.maximum(norms(stretched), TINY))[..., None]
        return Profiles.of_units(stretched, np.ones_like(self.spoken), self._item_of_unit)

    @cached_property
    def by_item(self) -> Profiles:
        """The same, but only the items that were said."""
        said = pd.DataFrame(self.spoken.T).groupby(self._item_of_unit).any().to_numpy()
        vectors = [
            item * mask[:, None] for item, mask in zip(self.filled.vectors, said, strict=True)
        ]
        return Profiles(vectors, said.T)

    @cached_property
    def by_phone(self) -> Profiles:
        """Each phone, as its mean over all the words in which it was said."""
        said = np.where(self.spoken[..., None], self.coordinates, 0)
        return Profiles.of_means(said, self.spoken, self._phone_of_unit)

    @cached_property
    def with_phone_means(self) -> Profiles:
        """For learning from labels: each unit, plus how the speaker says its phone in all words."""
        every = np.ones_like(self.spoken)
        means = Profiles.of_means(self.coordinates, every, self._phone_of_unit)
        both = np.stack(means.vectors, axis=1)[:, self._phone_of_unit]
        both += self.coordinates
        return Profiles.of_units(both, every, self._item_of_unit)

    def gaussians(self, variance: float) -> dict[str, list[TiedGaussians]]:
        """By phone, for the cross entropy between groups of these speakers."""
        return {
            str(phone): [TiedGaussians(self.coordinates[:, units].astype(np.float32), variance)]
            for phone, units in self.units.groupby("phone").indices.items()
        }

    @property
    def _phone_of_unit(self) -> np.ndarray:
        return pd.factorize(self.units["phone"])[0]

    @property
    def _item_of_unit(self) -> np.ndarray:
        return pd.factorize(self.units["slot"])[0] if self.one_passage else self._phone_of_unit
