"""Which files a run wrote, and whether the stage that wrote them is up to date.

A stage deletes only what the run itself wrote and nobody has changed. Anything else in its way is
moved aside while it works. It is then put back or, if its name is taken, kept where it is.
"""

import filecmp
import hashlib
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from accentkaldi.errors import UserError, first_few
from accentkaldi.files import PARTIAL, journal, read_json, write_bytes, write_json
from accentkaldi.store import paths

log = logging.getLogger(__name__)

Aside = tuple[str, str, bool]  # where a file was, where it is, and whether it may go back


class Stamps:
    """Paths are relative to the run directory. In a pattern, a folder stands for all it holds."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self._digests = self._read(paths.DIGESTS)  # remembered by a file's size and times
        self._made = set[str]()  # all that the latest stage wrote, its caches included
        self.reload()

    def reload(self) -> None:
        self.written: dict[str, str] = self._read(paths.WRITTEN)  # each file's digest

    def is_current(self, name: str, inputs: dict[str, Any], drafts: tuple[str, ...] = ()) -> bool:
        """A file in the folders `drafts` may be as a later stage left it."""
        stamp = self._read(_stamp(name))
        return stamp.get("inputs") == inputs and all(
            (self.out / file).is_file()
            and self.digest(self.out / file)
            == (self.written.get(file) if file.startswith(drafts) else digest)
            for file, digest in stamp["outputs"].items()
        )

    def changes(self, name: str, inputs: dict[str, Any]) -> list[str]:
        """The kinds of input that are not as when the stage ran, if it has."""
        stamp = self._read(_stamp(name))
        then = stamp.get("inputs") or {}
        return [kind for kind in inputs if stamp and inputs[kind] != then.get(kind)]

    def has_finished(self, name: str) -> bool:
        return bool(self._read(_stamp(name)).get("inputs"))

    def was_interrupted(self, name: str) -> bool:
        return bool(self._read(_stamp(name))) and not self.has_finished(name)

    def of_run(self, patterns: Iterable[str]) -> str:
        """One digest of the files that match: the run's own, or the user's where it has none."""
        files = set[str]()
        for pattern in patterns:
            found = self._matches([pattern])
            files.update([file for file in found if file in self.written] or found)
        return self._combined(self.out, (self.out / file for file in sorted(files)))

    def of_input(self, path: Path) -> str:
        """One digest of a file or folder outside the run."""
        return self._combined(path, sorted(path.rglob("*")) if path.is_dir() else [path])

    def digest(self, file: Path) -> str:
        status = file.stat()
        state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if self._digests.get(str(file), [])[:-1] != state:
            with file.open("rb") as stream:
                self._digests[str(file)] = [*state, hashlib.file_digest(stream, "sha1").hexdigest()]
        return str(self._digests[str(file)][-1])

    @contextmanager
    def replacing(self, name: str, writes: Iterable[str], inputs: Any) -> Iterator[None]:
        """Clear the way for a stage, and stamp what it writes as made from the `inputs`.

        A stage writes through `files.atomic`. Whatever else appears meanwhile is someone else's.
        """
        stamp = self._read(_stamp(name))
        # Without a whole stamp, an unknown file may be the leavings of a killed stage.
        aside = stamp.get("aside", []) + self._clear(
            name, writes, unknown_return="outputs" in stamp
        )
        write_json(self.out / _stamp(name), {"aside": aside})
        finished = False
        try:
            with journal(self.out) as self._made:
                yield
            finished = True
        finally:
            ours = (file for file in self._matches(writes) if file in self._made)
            outputs = {file: self.digest(self.out / file) for file in ours}
            self.written |= outputs
            self._settle(aside)
            write_json(self.out / paths.WRITTEN, self.written)
            stamp = {"inputs": inputs if finished else None, "outputs": outputs}
            write_json(self.out / _stamp(name), stamp)
            write_json(self.out / paths.DIGESTS, self._digests)

    @contextmanager
    def undoing_refusal(self, name: str) -> Iterator[None]:
        """Around `replacing`, for a stage of small files that may refuse the user's input.

        If it does so before it has changed anything else, it gets its earlier files back.
        """
        own = self._outputs(name)
        files = [*own, _stamp(name), paths.WRITTEN, paths.DIGESTS]
        earlier = {f: (self.out / f).read_bytes() for f in files if (self.out / f).is_file()}
        try:
            yield
        except UserError:
            if own and all(file in own or paths.is_log(file) for file in self._made):
                for file, contents in earlier.items():
                    write_bytes(self.out / file, contents)
                self.reload()
            raise

    def follow_move(self, source: Path, names: Iterable[str]) -> None:
        """Kaldi's scp files hold whole paths. Those of a copied run must lead to its own files."""
        old, new = (b" %s/" % bytes(folder) for folder in (source, self.out))
        for name in names:
            for file in [file for file in self._outputs(name) if file.endswith(".scp")]:
                path, stamp = self.out / file, self._read(_stamp(name))
                if path.is_file() and self.digest(path) == self.written.get(file):
                    write_bytes(path, path.read_bytes().replace(old, new))
                    stamp["outputs"][file] = self.written[file] = self.digest(path)
                    write_json(self.out / paths.WRITTEN, self.written)
                    write_json(self.out / _stamp(name), stamp)

    def withdraw(self, name: str, writes: Iterable[str]) -> None:
        """Remove the files of a stage that is no longer wanted."""
        if (self.out / _stamp(name)).exists():
            with self.replacing(name, writes, inputs=None):
                pass
            (self.out / _stamp(name)).unlink()

    def _outputs(self, name: str) -> list[str]:
        """The run's own files that the stage wrote."""
        return [
            file for file in self._read(_stamp(name)).get("outputs", ()) if file in self.written
        ]

    def _clear(self, name: str, writes: Iterable[str], unknown_return: bool) -> list[Aside]:
        aside, folder = [], f"{paths.KEPT}/{datetime.now():%Y-%m-%d_%H%M%S.%f}-{name}"
        for file in self._matches(writes):
            path, ours = self.out / file, self.written.pop(file, None)
            if path.name.startswith(PARTIAL) or ours == self.digest(path):
                path.unlink()
            else:
                aside.append((file, f"{folder}/{file}", unknown_return and not ours))
                self._move(file, f"{folder}/{file}")
            self._prune(path)
        return aside

    def _settle(self, aside: list[Aside]) -> None:
        kept = []
        for file, copy, may_return in aside:
            home, away = self.out / file, self.out / copy
            if not away.exists():
                continue
            if may_return and not home.exists():
                self._move(copy, file)
            elif home.exists() and filecmp.cmp(home, away, shallow=False):
                away.unlink()
                self._prune(away)
            else:
                kept.append(away)
        if kept:
            log.warning(
                "  This stage replaces files that are not as a run left them. They are kept as %s",
                first_few(kept),
            )

    def _move(self, source: str, target: str) -> None:
        (self.out / target).parent.mkdir(parents=True, exist_ok=True)
        (self.out / source).rename(self.out / target)
        self._prune(self.out / source)

    def _prune(self, gone: Path) -> None:
        """Remove the folders that a file's going has left empty."""
        with suppress(OSError):
            for folder in gone.relative_to(self.out).parents[:-1]:
                (self.out / folder).rmdir()

    def _matches(self, patterns: Iterable[str]) -> list[str]:
        """Logs are left out: they hold times, and each job replaces its own."""
        found = (path for pattern in patterns for path in self.out.glob(pattern))
        files = (file for path in found for file in (path, *path.rglob("*")) if file.is_file())
        names = {file.relative_to(self.out).as_posix() for file in files}
        return sorted(name for name in names if not paths.is_log(name))

    def _combined(self, root: Path, files: Iterable[Path]) -> str:
        total = hashlib.sha1()
        for file in filter(Path.is_file, files):
            total.update(bytes(file.relative_to(root)) + self.digest(file).encode())
        return total.hexdigest()

    def _read(self, file: str) -> dict[str, Any]:
        return dict(read_json(self.out / file)) if (self.out / file).exists() else {}


def _stamp(name: str) -> str:
    return f"{paths.STAMPS}/{name}.json"
