"""`accentkaldi demo`: a run on the built-in corpus of synthetic speech."""

from typing import Any

from accentkaldi import demo
from accentkaldi.commands import run


def main(**options: Any) -> None:
    run.main(demo.AUDIO, **demo.OPTIONS | options)
