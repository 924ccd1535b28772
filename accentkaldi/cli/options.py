"""Turn the fields of Settings into command-line options, and back."""

import argparse
from collections.abc import Iterable
from typing import Any

from accentkaldi.pipeline.settings import OPTIONS


def add_options(parser: argparse.ArgumentParser, names: Iterable[str] = OPTIONS) -> None:
    for name in names:
        details = dict(OPTIONS[name].metadata)
        if isinstance(OPTIONS[name].default, int | float | str):
            details["help"] += f" (default: {OPTIONS[name].default})"
        parser.add_argument(f"--{name.replace('_', '-')}", default=argparse.SUPPRESS, **details)


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that the user typed, as keywords for Settings."""
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in vars(arguments).items()
        if name in OPTIONS
    }
