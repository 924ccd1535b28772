"""Measure how far apart speakers and accents are.

`Identifier` names the accents of recordings and arrays, and `identify` those of a corpus. `run`
makes a run, `place` measures new speakers against one, and `open_run` opens either as DataFrames.
`Reference` is the method itself. The metrics work on plain arrays, in `accentkaldi.metrics` and
`accentkaldi.analysis`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from accentkaldi.errors import UserError

if TYPE_CHECKING:  # These are imported on first use, so that `--help` is instant.
    from accentkaldi.accent_id.identifier import Identifier
    from accentkaldi.model.parameters import Parameters
    from accentkaldi.model.reference.reference import Reference
    from accentkaldi.store.identified import Identified
    from accentkaldi.store.results import Results

__version__ = "0.4.0"
__all__ = [
    "Identifier",
    "Parameters",
    "Reference",
    "UserError",
    "identify",
    "open_run",
    "place",
    "run",
]

_HOMES = {
    "Identifier": "accent_id.identifier",
    "Parameters": "model.parameters",
    "Reference": "model.reference.reference",
}


def identify(
    corpus: str | Path | Sequence[str | Path], out: str | Path | None = None, **options: Any
) -> Identified:
    """Do what `accentkaldi identify` does. With no `out`, nothing is kept on disk."""
    from tempfile import TemporaryDirectory

    from accentkaldi.store.identified import Identified

    is_several = isinstance(corpus, Iterable) and not isinstance(corpus, str)
    corpora: list[Any] = list(corpus) if is_several else [corpus]  # type: ignore[arg-type]
    if isinstance(corpus, Mapping) or not all(isinstance(c, (str, PathLike)) for c in corpora):
        raise UserError("`identify` takes paths. For samples, use `accentkaldi.Identifier`.")
    with TemporaryDirectory(prefix="accentkaldi-") as scratch:
        return Identified.read(_call("identify", corpora, out or scratch, options))


def run(corpus: str | Path, out: str | Path, **options: Any) -> Results:
    """Do what `accentkaldi run` does. `--group-by accent` is `group_by="accent"`, and so on.

    A list repeats an option, True turns a switch on, and None leaves an option out.
    """
    return open_run(_call("run", [corpus], out, options))


def place(reference: str | Path, corpus: str | Path, out: str | Path, **options: Any) -> Results:
    """Do what `accentkaldi place` does, against a saved reference or the run that holds one."""
    return open_run(_call("place", [reference, corpus], out, options))


def open_run(directory: str | Path) -> Results:
    """The results of a finished `run` or `place`; `directory` was its `--out`."""
    from accentkaldi.store.results import Results

    return Results.of(Path(directory))


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'accentkaldi' has no attribute {name!r}")
    return resolve_name(f"accentkaldi.{_HOMES[name]}:{name}")


def _call(command: str, inputs: list[str | Path], out: str | Path, options: dict[str, Any]) -> Path:
    from accentkaldi.cli import handover

    arguments = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, values in options.items()
        for value in (values if isinstance(values, (list, tuple)) else [values])
        if value is not None and value is not False
    ]
    handover.call([command, f"--out={out}", *arguments, "--", *map(str, inputs)])
    return Path(out)
