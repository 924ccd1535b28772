"""Our own files: written whole or not at all, and never as pickles."""

from __future__ import annotations

import csv
import errno
import json
import os
import platform
import re
import shutil
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from os.path import ismount
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4
from zipfile import ZipFile

import numpy as np

from accentkaldi.errors import UserError

if TYPE_CHECKING:  # importing pandas would double the start-up time of each job
    import pandas as pd

# A spreadsheet runs a cell that starts with one of these. An apostrophe in front keeps it text.
FORMULA = r"'*[=+\-@\t\r]"
_is_formula = re.compile(FORMULA).match
NAME_COLUMNS = ("speaker", "file", "name", "utterance", "word", "phone", "group")
PARTIAL = ".partial-"  # starts the name of a file that is still being written
FULL_DISK_BYTES = 2**20
FORMAT = 4  # of run directories and references
RECORD, LOCK = "run.json", ".accentkaldi.lock"  # the marks of a run directory
HOLD = ".accentkaldi.hold"  # run.sh locks it from its first line to its last
JOURNAL = ".accentkaldi.journal"  # a folder in it, while a stage is at work


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which becomes `path` on success."""
    partial = path.with_name(f"{PARTIAL}{uuid4().hex}{path.suffix}")
    try:
        with naming_a_full_disk(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            partial.replace(path)
            _enter_in_journal(path.absolute())
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def journal(folder: Path) -> Iterator[set[str]]:
    """Yield a set, which ends up with the files under `folder` that any process wrote by `atomic`.

    A file that something else has changed since is left out.
    """
    written: set[str] = set()
    shutil.rmtree(folder / JOURNAL, ignore_errors=True)
    (folder / JOURNAL).mkdir(parents=True)
    try:
        yield written
    finally:
        for page in (folder / JOURNAL).glob("*"):
            for line in page.read_bytes().split(b"\0")[:-1]:
                time, _, name = os.fsdecode(line).partition(" ")
                if (folder / name).exists() and (folder / name).stat().st_mtime_ns == int(time):
                    written.add(name)
        shutil.rmtree(folder / JOURNAL, ignore_errors=True)


def _enter_in_journal(path: Path) -> None:
    """Each process has its own page, since NFS cannot append for several at once."""
    if folder := next((folder for folder in path.parents if (folder / JOURNAL).is_dir()), None):
        name = path.relative_to(folder).as_posix()
        with (folder / JOURNAL / f"{platform.node()}-{os.getpid()}").open("ab") as page:
            page.write(os.fsencode(f"{path.stat().st_mtime_ns} {name}\0"))


@contextmanager
def naming_a_full_disk(path: Path) -> Iterator[None]:
    """Kaldi, sox and numpy each fail in their own way on a full disk. The user hears one cause."""
    try:
        yield
    except Exception as error:
        folder = next(p for p in (path.absolute(), *path.absolute().parents) if p.is_dir())
        refused = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        if not refused and shutil.disk_usage(folder).free >= FULL_DISK_BYTES:
            raise
        disk = next(p for p in (folder.resolve(), *folder.resolve().parents) if ismount(p))
        raise UserError(
            f"The disk at {disk} is full. Make room, and the same command carries on."
        ) from None


@contextmanager
def locking(path: Path, wait: bool = False) -> Iterator[bool]:
    """Yield whether the file's lock was had. The system lets it go however its holder ends."""
    from filelock import lock_descriptor  # it takes longer to import than `--help` may

    with path.open("ab") as stream:
        yield lock_descriptor(stream.fileno(), blocking=wait)


def is_locked(path: Path) -> bool:
    with locking(path) as had:
        return not had


def has_record(folder: Path) -> bool:
    """Git or an editor may have changed its white space, or added a byte order mark."""
    record, start = folder / RECORD, rb'(\xef\xbb\xbf)?\s*\{\s*"accentkaldi"\s*:'
    return record.is_file() and bool(re.match(start, record.read_bytes()))


def is_run_directory(folder: Path) -> bool:
    """A run that was killed at once has a lock and no record. A copy may have no lock."""
    return (folder / LOCK).exists() or has_record(folder)


def write_bytes(path: Path, contents: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(contents)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def as_json(value: Any) -> Any:
    """Numpy values become plain ones, and NaN becomes null."""
    loose = json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
    return json.loads(loose, parse_constant=lambda _: None)


def write_json(path: Path, value: Any, indent: int | None = 1) -> None:
    write_text(path, json.dumps(as_json(value), indent=indent, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_arrays(path: Path, /, **arrays: Any) -> None:
    """As `np.savez` does, which cannot name an array `file`. An utterance may be called that."""
    with atomic(path) as partial, ZipFile(partial, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asanyarray(array), allow_pickle=False)


def write_blocks(path: Path, rows: int, blocks: Iterable[np.ndarray]) -> None:
    """One .npy file of so many rows, without holding them all."""
    with atomic(path) as partial, partial.open("wb") as stream:
        for block in blocks:
            if not stream.tell():
                header = np.lib.format.header_data_from_array_1_0(np.ascontiguousarray(block))
                header["shape"] = (rows, *block.shape[1:])
                np.lib.format.write_array_header_1_0(stream, header)
            stream.write(block.tobytes())


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as archive:
        return dict(archive)


def write_table(path: Path, table: pd.DataFrame, float_format: str = "%.6g") -> None:
    """Write CSV without the index."""
    with atomic(path) as partial:
        _map_text(table, escaped).to_csv(partial, index=False, float_format=float_format)


def read_table(
    path: Path, text: tuple[str, ...] | None = (), only: Container[str] | None = None
) -> pd.DataFrame:
    """Read what `write_table` wrote. Only an empty cell is missing, so `NA` is a name.

    `NAME_COLUMNS` and the columns in `text` (all, if None) stay text, so `007` is one too.
    """
    import pandas as pd

    types = str if text is None else dict.fromkeys((*NAME_COLUMNS, *text), str)
    wanted = None if only is None else only.__contains__
    table = pd.read_csv(path, usecols=wanted, dtype=types, keep_default_na=False, na_values=[""])
    return _map_text(table, _unescaped)


def read_rows(path: Path, speakers: Collection[str], types: dict[str, type]) -> pd.DataFrame:
    """Some speakers' rows of a table that may not fit in memory. A column it lacks is empty."""
    import pandas as pd

    types = {"speaker": str, **types}
    options = {"usecols": types.__contains__, "keep_default_na": False, "na_values": [""]}
    with pd.read_csv(path, dtype=types, chunksize=500_000, **options) as pieces:
        plain = (_map_text(piece, _unescaped) for piece in pieces)
        rows = pd.concat(piece[piece["speaker"].isin(speakers)] for piece in plain)
    return rows.reindex(columns=list(types)).astype(types)


def extend_table(path: Path, columns: Callable[[pd.DataFrame], pd.DataFrame]) -> None:
    """Add columns to a table that may not fit in memory. They are made from its rows, as text."""
    import pandas as pd

    options = {"dtype": str, "keep_default_na": False, "na_values": [""], "chunksize": 500_000}
    with atomic(path) as partial, pd.read_csv(path, **options) as pieces:
        for number, piece in enumerate(pieces):
            added = columns(_map_text(piece, _unescaped))
            for name, cells in _map_text(added, escaped).items():
                text = cells.map("{:g}".format, "ignore") if cells.dtype.kind == "f" else cells
                piece[name] = text.astype(object).reindex(piece.index).fillna(piece.get(name, ""))
            piece.to_csv(partial, index=False, mode="a", header=not number)


def write_matrix(path: Path, matrix: pd.DataFrame) -> None:
    """Write a square table of speakers, with names in the header and the first column."""
    names = matrix.index.astype(str).map(escaped)
    numbers = ",".join(["%.6g"] * len(names))  # a row at once is several times quicker than pandas
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["speaker", *names])
        for name, row in zip(names, matrix.to_numpy(), strict=True):
            table.writerow([name, *(numbers % tuple(row.tolist())).replace("nan", "").split(",")])


def read_matrix(path: Path) -> pd.DataFrame:
    import pandas as pd

    table = pd.read_csv(path, converters={0: str}, keep_default_na=False, na_values=[""])
    names = pd.Index(list(map(_unescaped, table.iloc[:, 0])))
    return pd.DataFrame(table.iloc[:, 1:].to_numpy(float), index=names, columns=names)


def escaped(cell: str) -> str:
    """So that a spreadsheet does not run it."""
    return f"'{cell}" if _is_formula(cell) else cell


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell


def _map_text(table: pd.DataFrame, mend: Callable[[str], str]) -> pd.DataFrame:
    """Its headers, and the cells that are text."""
    table = table.copy(deep=False)
    for position, (_, column) in enumerate(table.items()):
        cells = column.unique() if column.dtype.kind == "O" else ()
        if changes := {c: new for c in cells if isinstance(c, str) and (new := mend(c)) != c}:
            table.isetitem(position, column.astype(object).replace(changes))
    return table.set_axis(table.columns.astype(str).map(mend), axis="columns")
