"""`accentkaldi run`, `demo` and `stage`: from recordings to a reference, distances and a report."""

from pathlib import Path
from typing import Any

from accentkaldi.demo import AUDIO, OPTIONS
from accentkaldi.errors import UserError
from accentkaldi.pipeline.runner import checked, run_stage, run_stages
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages import NAMES, stage_named
from accentkaldi.store.directory import read_record
from accentkaldi.store.settings import Settings


def run(corpus: Path, out: Path, only_record: bool = False, **options: Any) -> None:
    settings = checked(Settings(corpus, out, **options))
    first, last = (
        settings.stage or 0,
        len(NAMES) if settings.stop_stage is None else settings.stop_stage,
    )
    names = NAMES[: first if only_record else last + 1]
    run_stages(Run(settings), [stage_named(name) for name in names])
    if only_record:
        how = [f"--{name}={getattr(settings, name)}" for name in ("nj", "cmd", "device")]
        how += ["--run-commands"] if settings.run_commands else []
        how += [] if settings.stage is None else ["--redo"]
        print(settings.out, first, last, *how, sep="\0", end="\0")


def demo(**options: Any) -> None:
    """On the built-in corpus of synthetic speech."""
    run(AUDIO, **OPTIONS | options)


def stage(name: str, folder: Path, redo: bool, **how: Any) -> None:
    """One stage of a run, by the options that its run.json records."""
    record = read_record(folder)
    if record["base"]:
        raise UserError(f"{folder} was made by `place`. Give that command again.")
    changes = {"out": folder.resolve(), "stage": 0 if redo else None}
    run_stage(Run(Settings.restored(record["settings"], **changes, **how)), name)
