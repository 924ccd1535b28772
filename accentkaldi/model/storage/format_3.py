"""Format 3 had another classifier of groups, and no back end. All else is stored as it was."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from accentkaldi.model.groups import Groups
from accentkaldi.model.reference.components import Components
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.storage import records, schema
from accentkaldi.model.storage.records import UNUSED


def _speakers(novelty: np.ndarray, **parts: Any) -> Speakers:
    return Speakers(points=np.c_[parts["vectors"], parts["variance"], novelty], **parts)


def _reference(groups: None, **parts: Any) -> Components:
    return Components(back_end=None, groups=None, **parts)


SPEAKERS = schema.SPEAKERS.changed(_speakers, novelty=records.Array("speakers"))
REFERENCE = schema.REFERENCE.changed(_reference, speakers=SPEAKERS, groups=UNUSED)


def refit(folder: Path) -> Components:
    """A back end is fitted to the groups, from the speakers' stored vectors."""
    old: Components = records.load(REFERENCE, folder)
    if old.speaker_table.columns.empty:
        return old
    column, metric = old.speaker_table.iloc[:, 0], old.metric
    evaluation = replace(old.evaluation, notes=[])  # those that it had still hold
    groups = Groups.fit(
        old.model, old.speakers, column, metric.emphasis.share, metric.parameters, evaluation
    )
    return replace(old, groups=groups)
