"""A reference as a folder: its arrays in one .npz file, and everything else as JSON.

Both are written by walking through its dataclasses, and read back by their type annotations. So a
new field with a default needs no code here, and a file can never name code to be run.
"""

from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from accentkaldi import __version__
from accentkaldi.errors import UserError
from accentkaldi.files import FORMAT, read_arrays, read_json, write_arrays, write_json

DESCRIPTION, ARRAYS = "reference.json", "arrays.npz"

Saved = TypeVar("Saved")


def save(reference: object, folder: Path) -> None:
    if (folder / ARRAYS).exists() and not (folder / DESCRIPTION).exists():
        raise UserError(f"{folder} holds another {ARRAYS}. Save the reference in a new folder.")
    arrays: dict[str, np.ndarray] = {}
    contents = _flatten(reference, "reference", arrays)
    write_arrays(folder / ARRAYS, **arrays)
    write_json(
        folder / DESCRIPTION, {"accentkaldi": __version__, "format": FORMAT, "contents": contents}
    )


def load(kind: type[Saved], folder: Path) -> Saved:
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
        loaded: Saved = _rebuild(kind, description["contents"], read_arrays(folder / ARRAYS))
    except (BadZipFile, EOFError, FileNotFoundError, LookupError, TypeError, ValueError):
        raise UserError(
            f"The reference in {folder} is damaged. Copy both {DESCRIPTION} and {ARRAYS} again."
        ) from None
    return loaded


def _flatten(value: Any, name: str, arrays: dict[str, np.ndarray]) -> Any:
    """The value for JSON. Its arrays move into `arrays`, and their names take their place."""
    if isinstance(value, np.ndarray | bytes):
        arrays[name] = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        return name
    if isinstance(value, pd.DataFrame):
        return value.to_dict("split")
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _flatten(item, f"{name}.{key}", arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_flatten(item, f"{name}.{number}", arrays) for number, item in enumerate(value)]
    return value


def _rebuild(kind: Any, value: Any, arrays: dict[str, np.ndarray]) -> Any:
    origin, inner = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if origin is UnionType:
        return _rebuild(next(k for k in inner if k is not NoneType), value, arrays)
    if kind in (np.ndarray, bytes):
        return arrays[value].tobytes() if kind is bytes else arrays[value]
    if kind is pd.DataFrame:
        return pd.DataFrame(**value)
    if kind is pd.Index:
        return pd.Index(value)
    if isinstance(kind, type) and is_dataclass(kind):
        kinds = get_type_hints(kind)
        return kind(**{name: _rebuild(kinds[name], item, arrays) for name, item in value.items()})
    if origin is dict:
        return {key: _rebuild(inner[1], item, arrays) for key, item in value.items()}
    if origin in (list, tuple):
        return origin(_rebuild(inner[0], item, arrays) for item in value)
    return value
