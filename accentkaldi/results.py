"""A run's files as DataFrames, for notebooks and for the report. Each is read on first use."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.errors import UserError
from accentkaldi.files import read_arrays, read_json, read_matrix, read_table
from accentkaldi.pipeline.directory import read_record
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.runner import stored_settings
from accentkaldi.pipeline.settings import Settings

TEXT_COLUMNS = (
    *("nearest", "neighbour", "recording", "words", "phones", "example", "predicted_group"),
    *("group_a", "group_b", "model_group", "test_group"),
)


@dataclass(frozen=True, repr=False)
class Results:
    """Names are always text. A table that the run did not make is empty."""

    settings: Settings
    base: "Results | None" = None  # for `place`: the run that the new speakers were placed on

    @classmethod
    def of(cls, directory: Path) -> "Results":
        base = read_record(directory)["base"]
        return cls.of_run(Run(stored_settings(directory), Path(base) if base else None))

    @classmethod
    def of_run(cls, run: Run) -> "Results":
        """`place` takes its settings from its base run."""
        return cls(run.settings, cls(replace(run.settings, out=run.base)) if run.base else None)

    def __repr__(self) -> str:
        return f"<accentkaldi results in {self.directory}>"

    @property
    def directory(self) -> Path:
        return self.settings.out

    @property
    def folder(self) -> Path:
        return self.directory / "results"

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @cached_property
    def speakers(self) -> pd.DataFrame:
        """Cluster, map position, strength and more, by name, in the order of `distances`."""
        return self.table("speakers").set_index("speaker")

    @cached_property
    def speaker_table(self) -> pd.DataFrame:
        """The user's own columns as text, with the same rows as `speakers`."""
        paths = [run.directory / "data/speakers.csv" for run in (self, self.base) if run]
        rows = pd.concat(read_table(path, text=None) for path in paths if path.exists())
        known = rows.drop_duplicates("speaker").set_index("speaker")
        return known.reindex(self.speakers.index).dropna(axis="columns", how="all")

    @cached_property
    def distances(self) -> pd.DataFrame:
        """The square matrix behind the map, the tree and the neighbours."""
        return read_matrix(self.folder / "speaker_distances.csv")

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
    def accent_distances(self) -> pd.DataFrame:
        return self.table("accent_distances")

    @cached_property
    def neighbours(self) -> pd.DataFrame:
        return self.table("map/neighbours")

    @cached_property
    def tokens(self) -> pd.DataFrame:
        return self.table("tokens")

    @cached_property
    def skipped(self) -> pd.DataFrame:
        return self.table("skipped")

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
        """How each speaker says each word, or each phone where texts differ."""
        return read_arrays(self.folder / "map/parts.npz")

    def table(self, name: str) -> pd.DataFrame:
        """results/NAME.csv, such as "accents/phones"."""
        path = self.folder / f"{name}.csv"
        return read_table(path, TEXT_COLUMNS) if path.exists() else pd.DataFrame()

    def document(self, name: str) -> Any:
        """results/NAME.json, such as "accents/trees"."""
        path = self.folder / f"{name}.json"
        return read_json(path) if path.exists() else {}

    def _stems(self, folder: str) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(f"{folder}/[!.]*.csv"))

    def _matrix(self, folder: str, name: str) -> pd.DataFrame:
        if name not in self._stems(folder):
            held = ", ".join(self._stems(folder)) or "nothing"
            raise UserError(f"This run has no {name} in results/{folder}, which holds {held}.")
        return read_matrix(self.folder / folder / f"{name}.csv")
