"""`accentkaldi run`: from recordings and their text to a reference, distances and a report."""

from pathlib import Path
from typing import Any

from accentkaldi.pipeline import runner
from accentkaldi.pipeline.stages import NAMES
from accentkaldi.store.settings import Settings


def main(corpus: Path, out: Path, stages: tuple[str, ...] | None, **options: Any) -> None:
    runner.run(Settings(corpus, out, **options), stages or NAMES)
