"""Measure how far apart speakers and accents are.

`run` makes a run, and `open_run` opens a finished one as DataFrames. The metrics work on plain
arrays, in `accentkaldi.metrics` and `accentkaldi.analysis`.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from accentkaldi.errors import UserError

if TYPE_CHECKING:  # The functions import their work late, so that `--help` is instant.
    from accentkaldi.results import Results

__version__ = "0.1.0"
__all__ = ["UserError", "open_run", "run"]


def run(corpus: str | Path, out: str | Path, **options: Any) -> Results:
    """Do what `accentkaldi run` does. `--group-by accent` is `group_by="accent"`, and so on.

    A list repeats an option, and None leaves it out.
    """
    from accentkaldi.setup import handover

    arguments = [
        f"--{name.replace('_', '-')}={value}"
        for name, values in options.items()
        for value in (values if isinstance(values, (list, tuple)) else [values])
        if value is not None
    ]
    handover.call(["run", f"--out={out}", *arguments, "--", str(corpus)])
    return open_run(out)


def open_run(directory: str | Path) -> Results:
    """The results of a finished `run` or `place`; `directory` was its `--out`."""
    from accentkaldi.results import Results

    return Results.of(Path(directory))
