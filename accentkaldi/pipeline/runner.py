"""Run the stages in order, and skip those that are up to date."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from accentkaldi.errors import UserError
from accentkaldi.pipeline import directory
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.settings import OPTIONS, Settings
from accentkaldi.pipeline.stamps import Stamps

log = logging.getLogger(__name__)

STAGES = (
    "data",
    "tables",
    "lang",
    "mfcc",
    "train",
    "align",
    "structure",
    "neural",
    "groups",
    "transcripts",
    "speaker_map",
    "report",
)


def run(settings: Settings, stages: Sequence[str] = STAGES, base: Path | None = None) -> None:
    this = Run(_absolute(settings), base)
    with directory.claim(this):
        directory.write_record(this, finished=False)
        stamps = Stamps(this)
        for number, name in enumerate(STAGES[: _last(settings) + 1]):
            if name in stages:
                _run_stage(number, name, this, stamps)
        finished = _last(settings) == len(STAGES) - 1 and set(stages) == set(STAGES)
        directory.write_record(this, finished)


def stored_settings(run_directory: Path, **changes: Any) -> Settings:
    """The settings of a finished run."""
    values = {"corpus": None, **directory.read_finished(run_directory)["settings"]}
    for name, value in values.items():
        if isinstance(value, list):
            values[name] = tuple(value)
        elif value and (
            name == "corpus" or (name in OPTIONS and OPTIONS[name].metadata["type"] is Path)
        ):
            values[name] = Path(value)
    fresh = {name: OPTIONS[name].default for name in ("nj", "cmd", "stage", "stop_stage")}
    return Settings(**{**values, **fresh, "out": run_directory.resolve(), **changes})


def _run_stage(number: int, name: str, this: Run, stamps: Stamps) -> None:
    stage: Stage = import_module(f"accentkaldi.pipeline.stages.{name}").STAGE
    first = this.settings.stage
    if not stage.wanted(this):
        stamps.clear(name, stage)
    elif first is not None and number < first:
        if not (stamps.is_done(name) if stage.always else stamps.is_current(name, stage)):
            raise UserError(f"Stage {number} ({name}) is not up to date. Leave out --stage.")
    elif first is None and not stage.always and stamps.is_current(name, stage):
        log.info("Stage %d: %s (up to date)", number, stage.title)
    else:
        log.info("Stage %d: %s", number, stage.title)
        began, inputs = time.monotonic(), stamps.inputs(stage)
        stamps.clear(name, stage)
        stage.run(this)
        stamps.record(name, stage, inputs)
        log.info("  done in %.0f s", time.monotonic() - began)


def _last(settings: Settings) -> int:
    last = len(STAGES) - 1
    return last if settings.stop_stage is None else min(settings.stop_stage, last)


def _absolute(settings: Settings) -> Settings:
    """Jobs start in the run directory, where the user's relative paths would mean nothing."""
    paths: dict[str, Any] = {
        name: value.resolve() for name, value in vars(settings).items() if isinstance(value, Path)
    }
    lexicon = tuple(
        f"{group}={path.resolve()}" if group else str(path.resolve())
        for group, path in settings.lexicons.items()
    )
    return replace(settings, lexicon=lexicon, **paths)
