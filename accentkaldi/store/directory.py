"""Whose a run directory is, who is using it, and what made it."""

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
    LOCK,
    RECORD,
    has_record,
    is_run_directory,
    naming_a_full_disk,
    read_json,
    write_json,
)
from accentkaldi.store.settings import Settings

LIBRARIES = "kalpy-kaldi numpy onnxruntime scikit-learn scipy torch transformers"


@contextmanager
def lock(out: Path) -> Iterator[None]:
    """Hold the run directory, unless it is someone else's."""
    import fcntl  # Windows has none, and must still open a finished run

    occupied = out.is_file() or (out.is_dir() and any(out.iterdir()))
    if occupied and not is_run_directory(out):
        what = "is a file" if out.is_file() else "holds files that are not ours"
        raise UserError(f"{out} {what}. Give --out a new or empty folder.")
    with naming_a_full_disk(out):
        out.mkdir(parents=True, exist_ok=True)
        with (out / LOCK).open("w") as stream:
            try:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                message = f"Another run is using {out}. Wait, or choose another --out."
                raise UserError(message) from None
            yield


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
