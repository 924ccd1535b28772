"""Run the stages in order, and skip those that are up to date."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from accentkaldi.errors import UserError
from accentkaldi.pipeline import directory, launchers
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.settings import LEAST, OPTIONS, Settings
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
    check_settings(this.settings, stages)
    chosen = [name for name in STAGES[: _last(settings) + 1] if name in stages]
    with directory.claim(this):
        directory.write_record(this, finished=False)
        stamps = Stamps(this)
        for name in chosen:
            _run_stage(name, this, stamps)
            if name == "tables" and "neural" in chosen and settings.features == "wav2vec2":
                _module("neural").check_model(this.settings, base)  # before the slow stages
        directory.write_record(this, finished=len(chosen) == len(STAGES))
        if "report" in chosen:
            _module("report").log_summary(this)


def place(base: Path, corpus: Path, out: Path, **options: Any) -> None:
    """The same stages, with the models of `base` and with none of its tables."""
    base = base.resolve()
    if directory.read_record(base)["base"]:
        raise UserError(f"{base} was made by `place`. Give the run that it was placed on.")
    if out.resolve().is_relative_to(base):
        raise UserError(f"--out must be outside {base}, which `place` never changes.")
    old_files = ("text", "speakers", "ipa", "ratings", "reference_speakers", "align_model")
    fresh = {**dict.fromkeys(old_files), "lexicon": (), "exclude": (), **options}
    fresh |= {"phone_distances": None, "mfcc_config": base / "exp/mfcc/mfcc.conf"}
    run(stored_settings(base, corpus=corpus, out=out, **fresh), base=base)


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


def _run_stage(name: str, this: Run, stamps: Stamps) -> None:
    stage: Stage = _module(name).STAGE
    number, first = STAGES.index(name), this.settings.stage
    if not stage.wanted(this):
        stamps.clear(name, stage)
    elif first is not None and number < first and not stage.always:
        if not stamps.is_current(name, stage):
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


def _module(stage: str) -> ModuleType:
    return import_module(f"accentkaldi.pipeline.stages.{stage}")


def check_settings(settings: Settings, stages: Sequence[str] = STAGES) -> None:
    """Mistakes in the options, before anything is written."""
    if unknown := set(stages) - set(STAGES):
        raise UserError(f"There is no stage {unknown.pop()}. The stages are {', '.join(STAGES)}.")
    if not 0 <= (settings.stage or 0) <= _last(settings):
        raise UserError(
            f"Stages go from 0 to {len(STAGES) - 1}, and --stage comes before --stop-stage."
        )
    for name, least in LEAST.items():
        if (value := getattr(settings, name)) is not None and not value >= least:
            raise UserError(f"--{name.replace('_', '-')} must be at least {least}.")
    given = [*vars(settings).items(), *(("lexicon", p) for p in settings.lexicons.values())]
    for name, path in given:
        if isinstance(path, Path) and name != "out":
            _check_input(path, f"--{name.replace('_', '-')}", settings.out)
    launchers.parse(settings.cmd)


def _check_input(path: Path, option: str, out: Path) -> None:
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path given for {option}.")
    rewritten = any(path.is_relative_to(out / part) for part in ("data", "exp", "results"))
    if (rewritten or path == out) and (out / directory.RECORD).exists():
        raise UserError(
            f"{option} {path} is part of --out, where this run would overwrite it. "
            "Copy it elsewhere, or choose another --out."
        )


def _last(settings: Settings) -> int:
    last = len(STAGES) - 1
    return last if settings.stop_stage is None else min(settings.stop_stage, last)


def _absolute(settings: Settings) -> Settings:
    """Jobs start in the run directory, where the user's relative paths would mean nothing."""
    paths: dict[str, Any] = {
        name: value.resolve() for name, value in vars(settings).items() if isinstance(value, Path)
    }
    if Path(settings.neural_model).is_dir():
        paths["neural_model"] = Path(settings.neural_model).resolve()
    lexicon = tuple(
        f"{group}={path.resolve()}" if group else str(path.resolve())
        for group, path in settings.lexicons.items()
    )
    return replace(settings, lexicon=lexicon, **paths)
