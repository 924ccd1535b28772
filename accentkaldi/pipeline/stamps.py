"""Decide whether a stage is up to date, from the contents of its inputs and outputs."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from accentkaldi import __version__
from accentkaldi.files import read_json, write_json
from accentkaldi.pipeline.run import Run, Stage


class Stamps:
    """A stamp is written after a stage has finished, so a killed stage has none."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.folder = run.out / "exp/stamps"
        self.cache_file = run.out / "exp/digests.json"
        self.digests = read_json(self.cache_file) if self.cache_file.exists() else {}

    def is_current(self, name: str, stage: Stage) -> bool:
        stamp = self.folder / f"{name}.json"
        current = {"inputs": self.inputs(stage), "outputs": self._in_run(stage.writes)}
        return stamp.exists() and read_json(stamp) == current

    def clear(self, name: str, stage: Stage) -> None:
        (self.folder / f"{name}.json").unlink(missing_ok=True)
        for path in list(_matches(self.run.out, stage.writes)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def record(self, name: str, stage: Stage, inputs: dict[str, Any]) -> None:
        stamp = {"inputs": inputs, "outputs": self._in_run(stage.writes)}
        write_json(self.folder / f"{name}.json", stamp)
        write_json(self.cache_file, self.digests)

    def inputs(self, stage: Stage) -> dict[str, Any]:
        base = self.run.base
        return {
            "version": __version__,
            "options": {name: self._option(name) for name in stage.options},
            "files": self._in_run(stage.reads),
            "outside": [self._digest(file) for file in stage.outside(self.run)],
            "base": base and self._contents(base, [base / "exp/stamps"]),
        }

    def _option(self, name: str) -> Any:
        def contents(value: Any) -> Any:
            if isinstance(value, dict):
                return {str(key): contents(item) for key, item in value.items()}
            return self._contents(value, _parts(value)) if isinstance(value, Path) else repr(value)

        return contents(getattr(self.run.settings, name))

    def _in_run(self, patterns: Iterable[str]) -> str:
        return self._contents(self.run.out, _matches(self.run.out, patterns))

    def _contents(self, root: Path, paths: Iterable[Path]) -> str:
        """One digest of all these files and folders. Logs hold times, so they do not count."""
        total = hashlib.sha1()
        for path in paths:
            for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
                name = file.relative_to(root)
                if file.is_file() and "log" not in name.parts:
                    total.update(bytes(name) + self._digest(file).encode())
        return total.hexdigest()

    def _digest(self, file: Path) -> str:
        status = file.stat()
        state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if self.digests.get(str(file), [])[:-1] != state:
            with file.open("rb") as stream:
                self.digests[str(file)] = [*state, hashlib.file_digest(stream, "sha1").hexdigest()]
        return str(self.digests[str(file)][-1])


def _parts(path: Path) -> list[Path]:
    """An earlier run counts by its model alone, not by its gigabytes of other files."""
    model = path / "exp/stamps/train.json"
    return [model if model.exists() else path]


def _matches(root: Path, patterns: Iterable[str]) -> Iterator[Path]:
    for pattern in patterns:
        yield from sorted(root.glob(pattern))
