"""Speakers in the accent space, and the views of them that the rest of the method compares."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from accentkaldi.metrics.profiles import TINY, Profiles
from accentkaldi.tokens.table import Tokens, is_passage

SAME_AMOUNT = 0.2
BY_SPEAKER = ("coordinates", "spoken", "scatter", "words")


@dataclass(frozen=True, repr=False)
class Accents:
    names: pd.Index
    units: pd.DataFrame  # as in Tokens
    coordinates: np.ndarray  # (speakers, units, dimensions): the mean point of each unit, or zero
    spoken: np.ndarray  # (speakers, units)
    scatter: np.ndarray  # (speakers, units): how much longer the tokens' points are than their mean
    words: np.ndarray  # (speakers,): how many each one says
    usual_words: float  # what the median landmark says
    voice: np.ndarray  # (units, dimensions), as in AccentSpace

    @classmethod
    def of(cls, tokens: Tokens, points: np.ndarray, voice: np.ndarray) -> Self:
        """The speakers of the tokens, from the points at which an AccentSpace located them."""
        means, squares = tokens.by_unit(points), tokens.by_unit(np.square(points).sum(1))[..., 0]
        scatter = np.sqrt(squares / (np.square(means).sum(2) + TINY)).clip(1, 100)
        return cls(
            tokens.speakers.index.rename(None),
            tokens.units,
            means.astype(np.float16),
            tokens.spoken(),
            scatter.astype(np.float16),
            np.maximum(tokens.word_counts, 1),
            float(np.median(tokens.word_counts)),
            voice,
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
    def parts(self) -> pd.DataFrame:
        """A part is a word of the passage, or else a phone type. Each has a slot and a label."""
        first = self.units[~pd.Series(self._part_of_unit).duplicated().to_numpy()]
        labels = first["word" if self.one_passage else "phone"]
        return pd.DataFrame({"slot": first["slot"], "label": labels}).reset_index(drop=True)

    @cached_property
    def phones(self) -> list[str]:
        return list(self.units["phone"].unique())

    @cached_property
    def amounts(self) -> np.ndarray:
        """How much each speaker says, as a ratio to the usual. A small difference is ignored."""
        ratios = self.words / self.usual_words
        return np.where(abs(ratios - 1) < SAME_AMOUNT, 1, ratios)

    @cached_property
    def tempo(self) -> np.ndarray:
        """How long each speaker's sounds last, as a ratio to the average speaker's."""
        total = self.coordinates[..., -1].sum(1, dtype=np.float32)
        return np.exp(total / np.maximum(self.spoken.sum(1), 1))

    @cached_property
    def by_unit(self) -> np.ndarray:
        """The coordinates without the speakers' voice and tempo."""
        accents = without_voice(self.coordinates, self.voice, self.tempo[:, None])
        accents[~self.spoken] = 0
        return accents

    @cached_property
    def by_part(self) -> Profiles:
        """A mean of many tokens is short, so each is stretched to the length of its tokens.

        Otherwise the more a speaker said, the nearer they would be to everyone.
        """
        stretched = self.by_unit * self.scatter[..., None]
        return Profiles.of_units(stretched, self.spoken, self._part_of_unit)

    @cached_property
    def by_phone(self) -> Profiles:
        """Each phone, as its mean over all the words in which it occurs."""
        return Profiles.of_means(self.by_unit, self.spoken, self._phone_of_unit)

    @cached_property
    def with_habits(self) -> Profiles:
        """For learning from labels: each unit, plus how the speaker says its phone in all words.

        Voice stays in, since labels show better than pitch does what to ignore.
        """
        habits = Profiles.of_means(self.coordinates, self.spoken, self._phone_of_unit)
        both = np.stack(habits.vectors, axis=1)[:, self._phone_of_unit]
        both += self.coordinates
        both *= self.spoken[..., None]
        return Profiles.of_units(both, self.spoken, self._part_of_unit)

    @property
    def _phone_of_unit(self) -> np.ndarray:
        return pd.factorize(self.units["phone"])[0]

    @property
    def _part_of_unit(self) -> np.ndarray:
        return pd.factorize(self.units["slot"])[0] if self.one_passage else self._phone_of_unit


def without_voice(points: np.ndarray, voice: np.ndarray, tempo: np.ndarray) -> np.ndarray:
    """Take away the speakers' tempo, and what lies along the `voice` of the points' units.

    Leading axes broadcast.
    """
    accents = points.astype(np.float32)
    accents[..., -1] -= np.log(tempo)
    accents -= np.einsum("...d,...d->...", accents, voice)[..., None] * voice
    return accents
