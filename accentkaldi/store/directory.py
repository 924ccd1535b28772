"""Whose a run directory is, who is using it, and what made it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from platform import python_version
from typing import Any

from accentkaldi import __version__
from accentkaldi.errors import UserError
from accentkaldi.files import (
    FORMAT,
    HOLD,
    LOCK,
    RECORD,
    has_record,
    is_locked,
    is_run_directory,
    locking,
    naming_a_full_disk,
    read_json,
    write_json,
)
from accentkaldi.store import paths
from accentkaldi.store.settings import Settings

LIBRARIES = "kalpy-kaldi numpy onnxruntime scikit-learn scipy torch transformers"
SCRIPT_VARIABLE = "ACCENTKALDI_SCRIPT"  # names the run.sh that a command belongs to


@contextmanager
def lock(out: Path) -> Iterator[None]:
    """Hold the run directory, unless it is someone else's."""
    occupied = out.is_file() or (out.is_dir() and any(out.iterdir()))
    if occupied and not is_run_directory(out):
        what = "is a file" if out.is_file() else "holds files that are not ours"
        raise UserError(f"{out} {what}. Give --out a new or empty folder.")
    with naming_a_full_disk(out):
        out.mkdir(parents=True, exist_ok=True)
        with locking(out / LOCK) as had:
            if not had or _is_another_scripts(out):
                raise UserError(f"Another run is using {out}. Wait, or choose another --out.")
            yield


def _is_another_scripts(out: Path) -> bool:
    """Between two of its commands, run.sh keeps its place by a locked file that has its name.

    If nobody holds that file, this command's script is named in it, and can then lock it.
    """
    hold, script = out / HOLD, os.environ.get(SCRIPT_VARIABLE, "").encode()
    if hold.exists() and is_locked(hold):
        return hold.read_bytes() != script
    if script:
        hold.write_bytes(script)
    else:
        hold.unlink(missing_ok=True)
    return False


def write_record(settings: Settings, base: Path | None, finished: bool) -> None:
    """`base` is what `place` was given: a reference, or the run that holds it."""
    installed = (found for name in LIBRARIES.split() for found in metadata.distributions(name=name))
    versions = {package.name: package.version for package in installed}
    record = {
        "accentkaldi": __version__,
        "format": FORMAT,
        "finished": finished,
        "base": base,
        "settings": asdict(settings),
        "versions": {"python": python_version(), **versions},
    }
    write_json(settings.out / RECORD, record)


def read_record(directory: Path) -> dict[str, Any]:
    if not has_record(directory):
        raise UserError(f"{directory} is not a run directory: give the --out of an earlier run.")
    record: dict[str, Any] = read_json(directory / RECORD)
    if record["format"] > FORMAT:
        raise UserError(f"{directory} was made by accentkaldi {record['accentkaldi']}. Upgrade.")
    return record


def read_finished(directory: Path) -> dict[str, Any]:
    record = read_record(directory)
    if not record["finished"]:
        raise UserError(f"The run in {directory} has not finished. Start its command again.")
    return record


def check_owner(out: Path, command: str) -> None:
    """`command` is run, identify or enroll. Each would hide or replace the files of another."""
    marks = {"identify": paths.IDENTIFIED, "enroll": paths.ENROLLED}
    owners = [name for name, mark in marks.items() if (out / mark).exists()]
    owners += ["run"] * has_record(out)
    if others := [owner for owner in owners if owner != command]:
        name = "`run` or `place`" if others[0] == "run" else f"`{others[0]}`"
        raise UserError(f"{out} holds the results of {name}. Choose another --out.")


def check_same_command(directory: Path, base: Path | None) -> None:
    if bool(read_record(directory)["base"]) != bool(base):
        other = "run" if base else "place"
        raise UserError(f"{directory} holds the results of `{other}`. Choose another --out.")


def is_finished(directory: Path) -> bool:
    return has_record(directory) and read_record(directory)["finished"]


def stored_settings(directory: Path, **changes: Any) -> Settings:
    """Those of a finished run, but for how and how far it was to be run."""
    stored = read_finished(directory)["settings"]
    return Settings.restored(stored, **{"out": directory.resolve(), **changes})
