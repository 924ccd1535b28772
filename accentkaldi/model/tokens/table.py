"""The table of phone tokens, which is all that the method knows of the recordings."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from accentkaldi.model.tokens.front_end import FrontEnd

BOUNDS = ["start", "second", "third", "end"]  # the frames that bound a token's three states
NO_UNIT = -1  # of a token of new speech that is none of the reference's units
SHARED_BY = 3  # speakers
CEPSTRA_A_TOKEN = 9  # each state has its cepstra, their deltas and their delta-deltas

Result = TypeVar("Result")


@dataclass(frozen=True, repr=False)
class AugmentedTokens:
    """Some tokens once more, from degraded audio. Each is one speaker under one degradation."""

    originals: np.ndarray  # (augmented tokens,): rows of the table
    names: np.ndarray  # (augmented tokens,): of their augmentations
    vectors: np.ndarray
    changes: pd.DataFrame | None = None  # by name: what it did to the recording's conditions
    durations: np.ndarray | None = None  # in frames, if the degraded audio was aligned anew

    def where(self, rows: np.ndarray) -> Self:
        columns = {n: values for n, values in vars(self).items() if isinstance(values, np.ndarray)}
        chosen: dict[str, Any] = {name: values[rows] for name, values in columns.items()}
        return replace(self, **chosen)


@dataclass(frozen=True, repr=False)
class Tokens:
    """Speakers are compared unit by unit.

    With one passage, a unit is one phone of one word of it. Otherwise it is a phone type.
    """

    # One row for each spoken phone of a word in the lexicon, in time order within an utterance:
    # utterance (id), speaker, position (of the word in the utterance's text), word, phone, unit,
    # and BOUNDS.
    table: pd.DataFrame
    # Row i is unit i: slot (of its word in the passage, or -1), word (or an example), phone.
    units: pd.DataFrame
    # Indexed by name, in the order of every speaker matrix: seconds (of speech), snr_db and fit,
    # and with the vectors, what model/tokens/conditions.py measures.
    speakers: pd.DataFrame
    # The alignments come first, and these are added once the tokens have been listened to.
    vectors: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # (tokens, width)
    front_end: FrontEnd = field(default_factory=FrontEnd)  # what made all this
    augmentations: AugmentedTokens | None = None
    extractor: Path | None = None  # the folder of the one that a fit to these tokens starts from

    @property
    def cepstra(self) -> int:
        """The length of the MFCC vectors that lie side by side in one vector; 0 if it is neural."""
        return self.vectors.shape[1] // CEPSTRA_A_TOKEN if self.front_end.features == "mfcc" else 0

    @property
    def one_passage(self) -> bool:
        return is_passage(self.units)

    @cached_property
    def durations(self) -> np.ndarray:
        """In frames."""
        return np.maximum(self.table["end"] - self.table["start"], 1).to_numpy()

    @cached_property
    def speaker(self) -> np.ndarray:
        """Of each token, as a row of `speakers`."""
        return self.speakers.index.get_indexer(self.table["speaker"])

    @cached_property
    def unit(self) -> np.ndarray:
        """Of each token, as a row of `units`."""
        return self.table["unit"].to_numpy()

    @cached_property
    def word(self) -> np.ndarray:
        """Of each token: the number of the spoken word that it is part of."""
        return self.table.groupby(["utterance", "position"], sort=False).ngroup().to_numpy()

    @cached_property
    def word_counts(self) -> np.ndarray:
        """How many words each speaker says."""
        first = np.unique(self.word, return_index=True)[1]
        return np.bincount(self.speaker[first], minlength=len(self.speakers))

    def remembered(self, owner: object, work: Callable[[Self], Result]) -> Result:
        """Many parts of the model ask for the same work. That of each kind's last owner is kept."""
        if self._results.get(type(owner), [None])[0] is not owner:
            self._results[type(owner)] = owner, work(self)
        result: Result = self._results[type(owner)][1]
        return result

    @cached_property
    def _results(self) -> dict[type, tuple[object, Any]]:
        return {}

    @cached_property
    def shared_words(self) -> set[str]:
        """Those that say nothing about any one speaker, and so may be kept in a reference."""
        speakers = self.table.groupby("word")["speaker"].nunique()
        return set(speakers.index[(speakers >= SHARED_BY) | self.one_passage])

    def select(self, speakers: Collection[str]) -> Self:
        """The tokens of these speakers."""
        return self.where(self.said_by(speakers))

    def said_by(self, speakers: Collection[str]) -> np.ndarray:
        """A mask of their tokens."""
        return self.speakers.index.isin(list(speakers))[self.speaker]

    def thinned(self, most: int) -> Self:
        """About so many at most, of evenly spaced speakers and of those who were augmented."""
        names = self.speakers.index[:: len(self.table) // most + 1]
        rows = self.augmentations.originals if self.augmentations else slice(0)
        return self.select(names.union(self.table["speaker"].iloc[rows].unique()))

    def where(self, rows: np.ndarray) -> Self:
        """The tokens of a mask, and the speakers who have any."""
        if rows.all():
            return self
        augmented = self.augmentations
        if augmented:
            augmented = augmented.where(rows[augmented.originals])
            augmented = replace(augmented, originals=rows.cumsum()[augmented.originals] - 1)
        return replace(
            self,
            augmentations=augmented if augmented and len(augmented.names) else None,
            table=self.table[rows].reset_index(drop=True),
            speakers=self.speakers[self.speakers.index.isin(self.table["speaker"][rows])],
            vectors=self.vectors[rows] if len(self.vectors) else self.vectors,
        )

    def before_and_after(self) -> tuple[Self, Self]:
        """The augmented tokens as they were and as degraded. Each augmentation is a speaker."""
        augmented = self.augmentations
        assert augmented
        rows, names = augmented.originals, augmented.names
        table = self.table.iloc[rows].reset_index(drop=True)
        table = table.assign(speaker=names, utterance=names + " " + table["utterance"])
        speakers = pd.DataFrame(index=np.unique(names))
        before = replace(
            self, table=table, speakers=speakers, vectors=self.vectors[rows], augmentations=None
        )
        if augmented.durations is not None:
            table = table.assign(end=table["start"] + augmented.durations)
        return before, replace(before, table=table, vectors=augmented.vectors)

    def by_speaker(self) -> list[np.ndarray]:
        """The rows of each speaker."""
        ends = np.bincount(self.speaker, minlength=len(self.speakers)).cumsum()
        return np.split(np.argsort(self.speaker, kind="stable"), ends[:-1])[: len(ends)]


def is_passage(units: pd.DataFrame) -> bool:
    return bool((units["slot"] >= 0).all())


def group_means(values: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """The mean of the rows in each of `size` groups; zero for an empty group."""
    shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
    return csr_array((shares, (groups, np.arange(len(groups)))), (size, len(groups))) @ values


def group_sums(values: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    counts = np.bincount(groups, minlength=size).astype(np.float32)
    return group_means(values, groups, size) * counts[:, None]
