"""Write a dataclass as a JSON file beside a file of arrays, and read it back whole or not at all.

The stored names are those of the fields, and tests/model/stored_names.txt pins them. The fields'
annotations say what is built on reading, so a file can never name code to be run. An array or a
record that occurs twice is stored once, and then referred to by its first name.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, is_dataclass
from functools import cache, cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints
from zipfile import ZIP_STORED, BadZipFile, ZipFile

import numpy as np
import pandas as pd

from accentkaldi import __version__
from accentkaldi.errors import UserError
from accentkaldi.files import FORMAT, as_json, read_json, write_arrays, write_json, write_text

DESCRIPTION, ARRAYS, NOTICE = "reference.json", "arrays.npz", "NOTICE"
DAMAGE = (
    BadZipFile, EOFError, FileNotFoundError, MemoryError,
    AttributeError, LookupError, TypeError, ValueError,
)  # fmt: skip

Record = TypeVar("Record")
annotations: Callable[[type], dict[str, Any]] = cache(get_type_hints)


@dataclass
class Writer:
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    names: dict[object, str] = field(default_factory=dict)  # of all that is written, by contents

    def write(self, value: Any, name: str = "") -> Any:
        """The value for JSON. An array moves into `arrays`, and leaves its name."""
        match value:
            case bytes():
                return self.write(np.frombuffer(value, np.uint8), name)
            case np.ndarray():
                contents = value.dtype.str, value.shape, hashlib.sha1(value.tobytes()).digest()
                first = self.names.setdefault(contents, name)
                self.arrays.setdefault(first, value)
                return first
            case pd.DataFrame():
                return {**value.to_dict("split"), "data": value.to_numpy(object).tolist()}
            case pd.Index():
                return value.to_list()
            case dict():
                return {key: self.write(item, f"{name}.{key}") for key, item in value.items()}
            case list() | tuple():
                return [self.write(item, f"{name}.{n}") for n, item in enumerate(value)]
            case _ if is_dataclass(value):
                return self._record(value, name)
        return value

    def _record(self, record: Any, name: str) -> Any:
        parts = {key: getattr(record, key) for key in annotations(type(record))}
        stored = self.write(parts, name)
        # A record within it counts by its first name, whether it stands here or stood earlier.
        inner = [key for key in parts if is_dataclass(parts[key]) and isinstance(stored[key], dict)]
        contents = json.dumps(as_json(stored | {key: f"{name}.{key}" for key in inner}))
        first = self.names.setdefault((type(record), contents), name)
        return stored if first == name else first


@dataclass
class Reader:
    source: Path  # the file of arrays
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # those that have been read
    records: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def archive(self) -> ZipFile:
        return ZipFile(self.source)

    def array(self, name: str) -> np.ndarray:
        if name not in self.arrays:
            member = self.archive.getinfo(f"{name}.npy")
            if member.compress_type != ZIP_STORED:  # else it could be far larger than the file
                raise ValueError(f"{name} is compressed")
            with self.archive.open(member) as stream:
                self.arrays[name] = np.lib.format.read_array(stream, allow_pickle=False)
        return self.arrays[name]

    def read(self, kind: Any, stored: Any, name: str = "") -> Any:
        """A value of the `kind` that an annotation gives."""
        outer, inner = get_origin(kind), get_args(kind)
        if stored is None or kind is Any:
            return stored
        if outer in (UnionType, Union):
            return self.read(next(k for k in inner if k is not NoneType), stored, name)
        if kind in (np.ndarray, bytes):
            return self.array(stored).tobytes() if kind is bytes else self.array(stored)
        if kind is pd.DataFrame:
            return pd.DataFrame(**stored).fillna(np.nan).infer_objects()
        if outer is dict:
            return {key: self.read(inner[1], item, f"{name}.{key}") for key, item in stored.items()}
        if outer in (list, tuple):
            return outer(self.read(inner[0], item, f"{name}.{n}") for n, item in enumerate(stored))
        if isinstance(kind, type) and is_dataclass(kind):
            return (
                self.records[stored] if isinstance(stored, str) else self._new(kind, stored, name)
            )
        return stored if outer else kind(stored)

    def _new(self, kind: type, stored: dict[str, Any], name: str) -> Any:
        """A field that an earlier format lacked has its default."""
        kinds = annotations(kind)
        parts = {
            key: self.read(kinds[key], part, f"{name}.{key}")
            for key, part in stored.items()
            if key in kinds
        }
        self.records[name] = kind(**parts)
        return self.records[name]

    def check(self, description: dict[str, Any]) -> None:
        """Once every array has been read."""
        if _digest(description["contents"], self.arrays) != description["digest"]:
            raise ValueError("its digest has changed")


def save(record: Any, folder: Path, credit: str = "") -> None:
    """The `credit` goes beside it, where whoever is given the folder will find it."""
    if (folder / ARRAYS).exists() and not (folder / DESCRIPTION).exists():
        raise UserError(f"{folder} holds another {ARRAYS}. Save the reference in a new folder.")
    writer = Writer()
    contents = as_json(writer.write(record))
    write_arrays(folder / ARRAYS, **writer.arrays)
    digest = _digest(contents, writer.arrays)
    heading = {"accentkaldi": __version__, "format": FORMAT, "digest": digest}
    write_json(folder / DESCRIPTION, heading | {"contents": contents}, indent=None)
    if credit:
        write_text(folder / NOTICE, f"{credit}\n")


def load(kind: type[Record], folder: Path) -> Record:
    with reading(folder) as description:
        reader = Reader(folder / ARRAYS)
        record: Record = reader.read(kind, description["contents"])
        reader.check(description)
        return record


@contextmanager
def reading(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield the folder's description. Whatever then goes wrong is damage."""
    if not (folder / DESCRIPTION).is_file():
        fault = "is not a reference" if folder.exists() else "does not exist"
        raise UserError(
            f"{folder} {fault}. Give the --out of a finished run, or the folder "
            "`reference` in it. `accentkaldi run FOLDER_OF_RECORDINGS --out DIR` makes one."
        )
    try:
        description = read_json(folder / DESCRIPTION)
        if description["format"] > FORMAT:
            version = description["accentkaldi"]
            raise UserError(f"{folder} was made by accentkaldi {version}. Upgrade.")
        yield description
    except DAMAGE:
        raise UserError(
            f"The reference in {folder} is damaged. Copy both {DESCRIPTION} and {ARRAYS} again."
        ) from None


def _digest(contents: Any, arrays: dict[str, np.ndarray]) -> str:
    total = hashlib.sha256(json.dumps(contents, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        total.update(f"{name} {array.dtype.str} {array.shape}".encode())
        total.update(array.ravel().view(np.uint8))
    return total.hexdigest()
