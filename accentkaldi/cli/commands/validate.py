"""`accentkaldi validate`: every problem in a corpus and its tables, with nothing written."""

from pathlib import Path
from typing import Any

from accentkaldi.errors import UserError
from accentkaldi.pipeline.checks import find_mistakes
from accentkaldi.store.settings import Settings


def main(corpus: Path, out: str | None, **options: Any) -> None:
    """It takes `out`, and ignores it, so that a `run` command can be pasted."""
    findings = find_mistakes(Settings(corpus.resolve(), Path(), **options), listen=True)
    print(*findings.notes, *findings.skipped_lines(), *findings.mistakes, sep="\n")
    if findings.mistakes:
        raise UserError(f"Mistakes that would stop a run: {len(findings.mistakes)}. See above.")
    if findings.lost:
        raise UserError(f"A run would work, but would skip {findings.lost} of the recordings.")
    print("The corpus is ready for `accentkaldi run`.")
