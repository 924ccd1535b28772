"""A run's files as DataFrames, for notebooks and for the report. Each is read on first use."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from accentkaldi.corpus.utterances import Corpus, as_keys
from accentkaldi.errors import UserError
from accentkaldi.files import has_record, read_arrays, read_json, read_matrix, read_table
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.store import inputs, paths
from accentkaldi.store.directory import read_record, stored_settings
from accentkaldi.store.embeddings import read_embeddings
from accentkaldi.store.settings import Settings

if TYPE_CHECKING:  # scikit-learn is slow to import, and most readers do not need it
    from accentkaldi.model.reference.reference import Reference

TEXT_COLUMNS = (
    "nearest", "neighbour", "recording", "words", "phones", "example", "predicted_group",
    "flags", "session", "session_a", "session_b",
    "group_a", "group_b", "model_group", "test_group",
    "previous_phone", "next_phone", "previous_word", "next_word",
    "heard", "vowel", "ipa", "variant", "sound", "direction", "norm",
)  # fmt: skip


def _table(name: str) -> cached_property[pd.DataFrame]:
    return cached_property(lambda results: results.table(name))


@dataclass(frozen=True, repr=False)
class Results:
    """Names are always text. A table that the run did not make is empty."""

    settings: Settings
    base: Path | None = None  # for `place`: the reference, or the run that holds it

    accent_distances = _table("accent_distances")
    neighbours = _table("map/neighbours")
    tokens = _table("tokens")
    utterances = _table("utterances")
    sessions = _table("sessions")
    session_changes = _table("session_changes")
    session_vowels = _table("session_vowels")
    session_variants = _table("session_variants")
    vowels = _table("vowels")
    variants = _table("variants")
    group_differences = _table("group_differences")
    speaker_differences = _table("speaker_differences")
    reference_means = _table("reference_means")
    skipped = _table("skipped")

    @classmethod
    def of(cls, directory: Path) -> Results:
        base = read_record(directory)["base"]
        return cls(stored_settings(directory), base and Path(base))

    def __repr__(self) -> str:
        return f"<accentkaldi results in {self.directory}>"

    @property
    def directory(self) -> Path:
        return self.settings.out

    @property
    def folder(self) -> Path:
        return self.directory / paths.RESULTS

    @property
    def report(self) -> Path:
        return self.directory / paths.REPORT

    @property
    def base_run(self) -> Path | None:
        """The run that the speakers were placed on, if `place` was given a whole run."""
        return self.base if self.base and has_record(self.base) else None

    @cached_property
    def reference(self) -> Reference:
        """What the speakers were measured against."""
        from accentkaldi.store.migration import open_reference

        return open_reference(self.base or self.directory)

    @cached_property
    def corpus(self) -> Corpus:
        return inputs.read_corpus(self.directory)

    @cached_property
    def alignments(self) -> Tokens:
        """The tokens of this directory's own speakers, without their vectors."""
        return inputs.read_alignments(self.directory)

    @cached_property
    def speech(self) -> Tokens:
        """The same with their vectors, as `Reference.fit` and `Reference.measure` take them."""
        if not (self.directory / paths.VOICES).exists():
            raise UserError(f"{self.directory} holds no token vectors. Start its command again.")
        return inputs.read_tokens(self.settings)

    @cached_property
    def speakers(self) -> pd.DataFrame:
        """Cluster, map position, strength and more, by name. Those of `distances` come first."""
        return self.table("speakers").set_index("speaker")

    @cached_property
    def speaker_table(self) -> pd.DataFrame:
        """The user's own columns as text, with the same rows as `speakers`."""
        files = [run / paths.SPEAKER_TABLE for run in (self.directory, self.base_run) if run]
        files.append(self.directory / paths.REFERENCE_TABLE)
        rows = pd.concat(read_table(file, text=None) for file in files if file.exists())
        known = rows.drop_duplicates("speaker").set_index("speaker")
        return known.reindex(self.speakers.index).dropna(axis="columns", how="all")

    @cached_property
    def group_probabilities(self) -> pd.DataFrame:
        """By speaker: each group's, or each of the extractor's accents', and then `other`."""
        table = self.table("map/group_probabilities")
        return table.set_index("speaker").astype(float) if len(table) else table

    @cached_property
    def distances(self) -> pd.DataFrame:
        """The square matrix behind the map, the tree and the neighbours."""
        return read_matrix(self.directory / paths.SPEAKER_DISTANCES)

    @property
    def methods(self) -> list[str]:
        return self._stems("distances")

    def distances_by(self, method: str) -> pd.DataFrame:
        return self._matrix("distances", method)

    @property
    def predictors(self) -> list[str]:
        return self._stems("speaker_open")

    def speaker_open(self, predictor: str) -> pd.DataFrame:
        """Out-of-fold predictions of transcript distance; NaN between different folds."""
        return self._matrix("speaker_open", predictor)

    @cached_property
    def embeddings(self) -> pd.DataFrame:
        """An accent vector of length 1 for each of this directory's own speakers."""
        return self._embeddings(paths.SPEAKER_EMBEDDINGS, self.speakers.index)

    @cached_property
    def utterance_embeddings(self) -> pd.DataFrame:
        """The same for each row of `utterances`, by its `utterance`."""
        keys = pd.Index(self.utterances.get("utterance", []))
        return self._embeddings(paths.UTTERANCE_EMBEDDINGS, keys)

    @cached_property
    def evaluation(self) -> dict[str, Any]:
        """Each figure by name, with its protocol and baseline, and a list of `notes`."""
        return self.document("evaluation")

    @cached_property
    def map(self) -> dict[str, Any]:
        """The tree, the clusters and the self-check."""
        return self.document("map/map")

    @cached_property
    def parts(self) -> dict[str, np.ndarray]:
        """How each speaker says each item: a word, or a phone where texts differ."""
        return read_arrays(self.directory / paths.MAP_PARTS)

    def table(self, name: str) -> pd.DataFrame:
        """The file results/NAME.csv, such as "accents/phones"."""
        path = self.folder / f"{name}.csv"
        return read_table(path, TEXT_COLUMNS) if path.exists() else pd.DataFrame()

    def document(self, name: str) -> Any:
        """The file results/NAME.json, such as "accents/trees"."""
        path = self.folder / f"{name}.json"
        return read_json(path) if path.exists() else {}

    def _embeddings(self, path: str, names: pd.Index) -> pd.DataFrame:
        if not (self.directory / paths.EMBEDDINGS).exists():
            return pd.DataFrame()
        vectors = read_embeddings(self.directory / path)
        typed = {}  # a speaker whom `place` renamed is filed under the name that was typed
        if path == paths.SPEAKER_EMBEDDINGS and (self.directory / paths.RENAMED).exists():
            typed = {new: old for old, new in read_json(self.directory / paths.RENAMED).items()}
        filed = names.drop(list(typed.values()), errors="ignore").to_series().replace(typed)
        keys = filed.map(as_keys(filed))
        keys = keys[keys.isin(vectors.index)]
        return vectors.loc[keys].set_axis(keys.index)

    def _stems(self, folder: str) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(f"{folder}/[!.]*.csv"))

    def _matrix(self, folder: str, name: str) -> pd.DataFrame:
        if name not in self._stems(folder):
            held = ", ".join(self._stems(folder)) or "nothing"
            raise UserError(f"This run has no {name} in results/{folder}, which holds {held}.")
        return read_matrix(self.folder / folder / f"{name}.csv")
