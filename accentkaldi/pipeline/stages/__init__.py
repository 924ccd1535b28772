"""The stages of `run`. Each is the `STAGE` of a module, here or in the package of its paper."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from accentkaldi.pipeline.stage import Stage

NAMES = (
    "data", "tables", "lang", "mfcc", "train", "align", "structure", "vectors",
    "groups", "transcripts", "speaker_map", "report",
)  # fmt: skip
OF_PAPERS = {
    "structure": "accentkaldi.structures.structure_stage",
    "groups": "accentkaldi.cross_entropy.stage",
    "transcripts": "accentkaldi.structures.svr_stage",
}


def stage_named(name: str) -> "Stage":
    stage: Stage = import_module(OF_PAPERS.get(name, f"{__name__}.{name}")).STAGE
    return stage
