"""One module for each stage of `run`. Each has a `STAGE`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from accentkaldi.pipeline.stage import Stage

NAMES = (
    "data", "tables", "lang", "mfcc", "train", "align", "structure", "vectors",
    "groups", "transcripts", "speaker_map", "report",
)  # fmt: skip


def stage_named(name: str) -> "Stage":
    stage: Stage = import_module(f"{__name__}.{name}").STAGE
    return stage
