"""`accentkaldi stage`: one stage of a run, by the options that its run.json records."""

from pathlib import Path
from typing import Any

from accentkaldi.errors import UserError
from accentkaldi.pipeline.runner import run_stage
from accentkaldi.pipeline.stage import Run
from accentkaldi.store.directory import read_record
from accentkaldi.store.settings import Settings


def main(name: str, folder: Path, redo: bool, **how: Any) -> None:
    record = read_record(folder)
    if record["base"]:
        raise UserError(f"{folder} was made by `place`. Give that command again.")
    changes = {"out": folder.resolve(), "stage": 0 if redo else None}
    run_stage(Run(Settings.restored(record["settings"], **changes, **how)), name)
