"""Write a value as a JSON file beside a file of arrays, and read it back whole or not at all.

A schema says what is stored, under which names and in which shapes. Nothing else is written, and
nothing else is read, so a file can never name code to be run.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol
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


@dataclass
class Arrays:
    """Those of one folder by name, and the length that each named axis was first seen to have."""

    source: Path | None = None
    found: dict[str, np.ndarray] = field(default_factory=dict)
    lengths: dict[str, int] = field(default_factory=dict)
    names: dict[object, str] = field(default_factory=dict)  # of those written, by their contents

    @cached_property
    def archive(self) -> ZipFile:
        assert self.source
        return ZipFile(self.source)

    def read(self, name: str) -> np.ndarray:
        if name in self.found:
            return self.found[name]
        member = self.archive.getinfo(f"{name}.npy")
        if member.compress_type != ZIP_STORED:  # else it could be far larger than the file
            raise ValueError(f"{name} is compressed")
        with self.archive.open(member) as stream:
            self.found[name] = np.lib.format.read_array(stream, allow_pickle=False)
        return self.found[name]

    def check(self, name: str, axes: str, shape: tuple[int, ...]) -> None:
        """An axis called _ may have any length."""
        for axis, length in zip(axes.split(), shape, strict=True):
            if axis != "_" and self.lengths.setdefault(axis, length) != length:
                raise ValueError(f"{name} does not fit the rest")

    def digest(self, contents: Any) -> str:
        total = hashlib.sha256(json.dumps(contents, sort_keys=True).encode())
        for name, array in sorted(self.found.items()):
            total.update(f"{name} {array.dtype.str} {array.shape}".encode())
            total.update(array.ravel().view(np.uint8))
        return total.hexdigest()


class Schema(Protocol):
    def write(self, value: Any, name: str, arrays: Arrays) -> Any:
        """The value for JSON. Any array moves into `arrays`."""

    def read(self, stored: Any, name: str, arrays: Arrays) -> Any: ...


@dataclass(frozen=True)
class Array:
    axes: str

    def write(self, value: np.ndarray, name: str, arrays: Arrays) -> Any:
        """Its shape; or, since several parts may share an array, the name of its first use."""
        contents = value.dtype.str, value.shape, hashlib.sha1(value.tobytes()).digest()
        if (first := arrays.names.setdefault(contents, name)) != name:
            return first
        arrays.found[name] = value
        return value.shape

    def read(self, stored: Any, name: str, arrays: Arrays) -> np.ndarray:
        array = arrays.read(stored if isinstance(stored, str) else name)
        arrays.check(name, self.axes, array.shape)
        return array


class File:
    def write(self, value: bytes, name: str, arrays: Arrays) -> Any:
        return Array("_").write(np.frombuffer(value, np.uint8), name, arrays)

    def read(self, stored: Any, name: str, arrays: Arrays) -> bytes:
        return Array("_").read(stored, name, arrays).tobytes()


@dataclass(frozen=True)
class Plain:
    """What JSON holds as it is. An `axis` names its length."""

    kind: Callable[[Any], Any]
    axis: str = ""

    def write(self, value: Any, name: str, arrays: Arrays) -> Any:
        if isinstance(value, pd.DataFrame):
            return {**value.to_dict("split"), "data": value.to_numpy(object).tolist()}
        return value.to_list() if isinstance(value, pd.Index) else value

    def read(self, stored: Any, name: str, arrays: Arrays) -> Any:
        is_table = self.kind is pd.DataFrame
        value = (
            pd.DataFrame(**stored).fillna(np.nan).infer_objects() if is_table else self.kind(stored)
        )
        if self.axis:
            arrays.check(name, self.axis, (len(value),))
        return value


@dataclass(frozen=True)
class Each:
    """A list or a dictionary of things that share a schema."""

    item: Schema

    def write(self, value: Any, name: str, arrays: Arrays) -> Any:
        return self._apply(self.item.write, value, name, arrays)

    def read(self, stored: Any, name: str, arrays: Arrays) -> Any:
        return self._apply(self.item.read, stored, name, arrays)

    @staticmethod
    def _apply(step: Callable[..., Any], items: Any, name: str, arrays: Arrays) -> Any:
        if isinstance(items, dict):
            return {key: step(item, f"{name}.{key}", arrays) for key, item in items.items()}
        return [step(item, f"{name}.{number}", arrays) for number, item in enumerate(items)]


class Unused:
    """A part of an earlier format. Its arrays are read only because the digest covers them."""

    def write(self, value: Any, name: str, arrays: Arrays) -> Any:
        return None

    def read(self, stored: Any, name: str, arrays: Arrays) -> None:
        for member in arrays.archive.namelist():
            if member.startswith(f"{name}."):
                arrays.read(member.removesuffix(".npy"))


UNUSED = Unused()


class Record:
    """An object, or None. A keyword is a stored name, and gives that part's schema.

    Where the attribute has another name than the stored one, it gives (attribute, schema).
    """

    def __init__(self, kind: Callable[..., Any], /, **parts: Schema | tuple[str, Schema]) -> None:
        self.kind = kind
        self.parts = {
            k: part if isinstance(part, tuple) else (k, part) for k, part in parts.items()
        }

    def changed(self, kind: Callable[..., Any], /, **parts: Schema) -> "Record":
        both: dict[str, Any] = {**self.parts, **parts}
        return Record(kind, **both)

    def write(self, value: Any, name: str, arrays: Arrays) -> Any:
        stored = dict.fromkeys(self.parts)
        for key, (attribute, schema) in self.parts.items():
            if (part := getattr(value, attribute)) is not None:
                stored[key] = schema.write(part, f"{name}.{key}", arrays)
        return stored

    def read(self, stored: Any, name: str, arrays: Arrays) -> Any:
        parts = {
            attribute: None
            if (part := stored[key]) is None
            else schema.read(part, f"{name}.{key}", arrays)
            for key, (attribute, schema) in self.parts.items()
            if key in stored  # else it is of an earlier format, and `kind` has a default
        }
        return self.kind(**parts)


def save(value: Any, schema: Schema, folder: Path, credit: str = "") -> None:
    """The `credit` goes beside it, where whoever is given the folder will find it."""
    if (folder / ARRAYS).exists() and not (folder / DESCRIPTION).exists():
        raise UserError(f"{folder} holds another {ARRAYS}. Save the reference in a new folder.")
    arrays = Arrays()
    contents = as_json(schema.write(value, "", arrays))
    write_arrays(folder / ARRAYS, **arrays.found)
    heading = {"accentkaldi": __version__, "format": FORMAT, "digest": arrays.digest(contents)}
    write_json(folder / DESCRIPTION, heading | {"contents": contents}, indent=None)
    if credit:
        write_text(folder / NOTICE, f"{credit}\n")


def load(schema: Schema, folder: Path) -> Any:
    with reading(folder) as description:
        arrays = Arrays(folder / ARRAYS)
        value = schema.read(description["contents"], "", arrays)
        if arrays.digest(description["contents"]) != description["digest"]:
            raise ValueError("its digest has changed")
        return value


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
