"""The speakers of the map, old and new, as profiles in the accent space."""

from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.accent_space import speaker_tempo, without_voice
from accentkaldi.files import (
    read_arrays,
    read_matrix,
    read_table,
    write_arrays,
    write_matrix,
    write_table,
)
from accentkaldi.metrics.profiles import Profiles
from accentkaldi.pipeline.aligned import Aligned, read_aligned
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.stages.speaker_map.tokens import read_tokens, space_for

COORDINATES = "exp/speaker_map/coordinates.npz"


@dataclass
class Speakers:
    """In a run, all speakers are both `old` and `new`. For `place`, the old ones come first."""

    run: Run
    aligned: Aligned  # of the new speakers
    points: np.ndarray  # (their tokens, dimensions)
    names: pd.Index
    coordinates: np.ndarray  # (speakers, units, dimensions)
    spoken: np.ndarray  # (speakers, units)
    voice: np.ndarray  # (units, dimensions)
    figures: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def new(self) -> slice:
        return slice(len(self.names) - len(self.aligned.speakers), len(self.names))

    @property
    def old(self) -> slice:
        return slice(0, self.new.start or len(self.names))

    @cached_property
    def parts(self) -> pd.DataFrame:
        """The slot and label of each word of the passage, or else of each phone."""
        label = "word" if self.aligned.one_passage else "phone"
        parts = self.aligned.units.drop_duplicates(self._part_column)
        return pd.DataFrame({"slot": parts["slot"], "label": parts[label]}).reset_index(drop=True)

    @cached_property
    def tempo(self) -> np.ndarray:
        return speaker_tempo(self.coordinates, self.spoken)

    @cached_property
    def accents(self) -> np.ndarray:
        accents = without_voice(self.coordinates, self.voice, self.tempo[:, None])
        accents[~self.spoken] = 0
        return accents

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.of_units(self.accents, self.spoken, self._numbers(self._part_column))

    @cached_property
    def phones(self) -> Profiles:
        """Each phone, as its mean over all the words in which it occurs."""
        return Profiles.of_means(self.accents, self.spoken, self._numbers("phone"))

    @cached_property
    def steadied(self) -> Profiles:
        """For the learners: each unit, plus how the speaker says its phone in all words.

        Voice stays in, since labels show better than pitch does what to ignore.
        """
        phones = self._numbers("phone")
        habits = Profiles.of_means(self.coordinates, self.spoken, phones)
        both = np.stack(habits.vectors, axis=1)[:, phones]
        both += self.coordinates
        both *= self.spoken[..., None]
        return Profiles.of_units(both, self.spoken, self._numbers(self._part_column))

    @cached_property
    def named_reference(self) -> np.ndarray:
        """A mask of the --reference-speakers."""
        file = self.run.trained / "data/reference_speakers.csv"
        names = read_table(file)["speaker"] if file.exists() else []
        return self.names.isin(self.names[self.old].intersection(names))

    @property
    def reference(self) -> np.ndarray:
        """With none named, all the old speakers are the reference."""
        named = self.named_reference
        return named if named.any() else np.arange(len(named)) < self.old.stop

    @cached_property
    def table(self) -> pd.DataFrame:
        """The user's table of the old speakers, as text."""
        table = read_table(self.run.trained / "data/speakers.csv", text=None)
        return table.set_index("speaker").reindex(self.names[self.old])

    def write_distances(self, file: str, rows: np.ndarray) -> np.ndarray:
        """Complete the new speakers' `rows` to a symmetric matrix, write it and return it."""
        matrix = np.zeros((len(self.names),) * 2)
        if self.run.base:
            matrix[self.old, self.old] = read_matrix(self.run.base / "results" / file)
        matrix[self.new] = rows
        matrix = np.tril(matrix, -1)
        matrix += matrix.T
        write_matrix(self.run.out / "results" / file, pd.DataFrame(matrix, self.names, self.names))
        return matrix

    def write_rows(self, file: str, rows: pd.DataFrame) -> None:
        """Write the new speakers' rows, after those that the base has."""
        if self.run.base:
            text = tuple(rows.select_dtypes(exclude=["number", "bool"]))
            earlier = read_table(self.run.base / "results" / file, text)
            rows = pd.concat([earlier.set_axis(rows.columns, axis="columns"), rows])
        write_table(self.run.out / "results" / file, rows, float_format="%.7g")

    def add_figure(self, name: str, value: float, **entry: Any) -> None:
        if isfinite(value):
            self.figures[name] = {"value": value, **entry}

    def _numbers(self, column: str) -> np.ndarray:
        return pd.factorize(self.aligned.units[column])[0]

    @property
    def _part_column(self) -> str:
        return "slot" if self.aligned.one_passage else "phone"


def measure(run: Run) -> Speakers:
    aligned = read_aligned(run.out)
    tokens = read_tokens(run, aligned)
    space = space_for(run, aligned, tokens)
    points = space.locate(tokens)
    coordinates, spoken = tokens.by_unit(points).astype(np.float16), tokens.spoken()
    write_arrays(run.out / COORDINATES, coordinates=coordinates, spoken=spoken)
    names = aligned.speakers.index
    if run.base:
        old = read_arrays(run.base / COORDINATES)
        names = pd.Index(read_table(run.base / "results/speakers.csv")["speaker"]).append(names)
        coordinates = np.concatenate([old["coordinates"], coordinates])
        spoken = np.concatenate([old["spoken"], spoken])
    return Speakers(run, aligned, points, names, coordinates, spoken, space.voice)
