"""The run directory: whose it is, who is using it, and what made it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from platform import python_version
from typing import Any

from accentkaldi import __version__
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, write_json
from accentkaldi.pipeline import tickets
from accentkaldi.pipeline.run import Run

FORMAT = 1
RECORD = "run.json"
LOCK = ".accentkaldi.lock"
LIBRARIES = {
    "kalpy-kaldi",
    "pocketsphinx",
    "numpy",
    "scipy",
    "scikit-learn",
    "torch",
    "transformers",
}


@contextmanager
def claim(run: Run) -> Iterator[None]:
    """Hold the run directory, unless it is someone else's."""
    out = run.out
    occupied = out.is_file() or (out.is_dir() and any(out.iterdir()))
    if occupied and not (out / LOCK).exists() and not _is_ours(out):
        raise UserError(f"{out} holds files that are not ours. Give --out a new or empty folder.")
    out.mkdir(parents=True, exist_ok=True)
    with (out / LOCK).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another run is using {out}. Wait, or choose another --out.") from None
        tickets.stop_old_jobs(out)
        if _is_ours(out) and bool(read_record(out)["base"]) != bool(run.base):
            other = "run" if run.base else "place"
            raise UserError(f"{out} holds the results of `{other}`. Choose another --out.")
        yield


def write_record(run: Run, finished: bool) -> None:
    installed = {package.name: package.version for package in metadata.distributions()}
    versions = {name: installed[name] for name in sorted(LIBRARIES & installed.keys())}
    record = {
        "accentkaldi": __version__,
        "format": FORMAT,
        "finished": finished,
        "base": run.base,
        "settings": asdict(run.settings),
        "versions": {"python": python_version(), **versions},
    }
    write_json(run.out / RECORD, record)


def read_record(directory: Path) -> dict[str, Any]:
    if not _is_ours(directory):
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


def _is_ours(directory: Path) -> bool:
    record = directory / RECORD
    return record.is_file() and record.read_bytes().startswith(b'{\n "accentkaldi":')
