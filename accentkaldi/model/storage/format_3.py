"""Format 3 had another classifier of groups, and no back end. All else is stored as it was."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.groups import Groups
from accentkaldi.model.reference.components import Components
from accentkaldi.model.storage.records import ARRAYS, Reader

Stored = dict[str, Any]


def extractor(folder: Path, description: Stored) -> Extractor:
    reader, old = _open(folder, description)
    found: Extractor = reader.read(Extractor, old | {"back_end": None})
    return found


def reference(folder: Path, description: Stored) -> Components:
    """A back end is fitted to the groups, from the speakers' stored vectors."""
    reader, stored = _open(folder, description)
    speakers = stored["speakers"]
    columns = [reader.array(speakers[name]) for name in ("vectors", "variance", "novelty")]
    reader.arrays["points"], speakers["points"] = np.column_stack(columns), "points"
    old: Components = reader.read(Components, stored | {"back_end": None, "groups": None})
    if old.speaker_table.columns.empty:
        return old
    column, metric = old.speaker_table.iloc[:, 0], old.metric
    evaluation = replace(old.evaluation, notes=[])  # those that it had still hold
    groups = Groups.fit(
        old.model, old.speakers, column, metric.emphasis.share, metric.parameters, evaluation
    )
    return replace(old, groups=groups)


def _open(folder: Path, description: Stored) -> tuple[Reader, Stored]:
    """An array's place in the JSON held its shape, and is given its name."""
    reader = Reader(folder / ARRAYS)
    names = {member.removesuffix(".npy") for member in reader.archive.namelist()}

    def named(value: Any, name: str) -> Any:
        if name in names:
            reader.array(name)
            return name
        if isinstance(value, dict):
            return {key: named(item, f"{name}.{key}") for key, item in value.items()}
        if isinstance(value, list):
            return [named(item, f"{name}.{n}") for n, item in enumerate(value)]
        return value

    contents = named(description["contents"], "")
    scorer = contents["scorer"]
    while scorer:
        fields = ("usual", "reach", "adding", "hiding")
        scorer["degradation"] = dict(zip(fields, scorer["degradation"], strict=True))
        scorer["novelty"] = [dict(zip(fields, one, strict=True)) for one in scorer["novelty"]]
        scorer = scorer["base"]
    reader.check(description)
    return reader, contents
