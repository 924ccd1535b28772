"""Every option of a run, with its default and its help text."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]


def option(default: Any, kind: type, metavar: str, text: str, **more: Any) -> Any:
    """A field that is also a command-line option; `more` goes to argparse."""
    return field(default=default, metadata={"type": kind, "metavar": metavar, "help": text, **more})


@dataclass(frozen=True)
class Settings:
    corpus: Path
    out: Path

    text: Path | None = option(None, Path, "FILE", "the passage that everyone reads")
    speakers: Path | None = option(None, Path, "FILE", "a table with a row for each speaker")
    group_by: str | None = option(None, str, "COLUMN", "compare the groups in this column")
    ipa: Path | None = option(None, Path, "FILE", "IPA transcripts of some or all speakers")
    ratings: Path | None = option(None, Path, "FILE", "listeners' ratings of the speakers")
    reference_speakers: Path | None = option(
        None, Path, "FILE", "accent strength is the mean distance to these speakers"
    )
    exclude: tuple[str, ...] = option(
        (), str, "NAME", "leave out this speaker or TextGrid tier; repeatable", action="append"
    )
    lexicon: tuple[str, ...] = option(
        (), str, "[GROUP=]FILE", "pronunciations in place of CMUdict; repeatable", action="append"
    )
    align_model: Path | None = option(
        None, Path, "DIR", "align with a Kaldi GMM system, an earlier run, or a folder of TextGrids"
    )
    mfcc_config: Path = option(PACKAGE / "conf/mfcc.conf", Path, "FILE", "Kaldi's MFCC options")

    features: str = option(
        "wav2vec2", str, "wav2vec2|mfcc", "what the map is made from", choices=("wav2vec2", "mfcc")
    )
    neural_model: str | Path = option(
        "facebook/wav2vec2-base-960h", str, "NAME[@REVISION]|DIR", "the pretrained speech model"
    )
    neural_layer: int | None = option(None, int, "N", "its layer (default: by the model's depth)")
    map_weight: float = option(10.0, float, "FRAMES", "weight of the prior in MAP adaptation")
    clusters: int | None = option(None, int, "N", "number of clusters (default: from the data)")

    phone_distances: Path | None = option(
        None, Path, "FILE|DIR", "a table of IPA phone distances, or recordings of isolated phones"
    )
    svr_pairs: int = option(6000, int, "N", "speaker pairs sampled to train the SVR; 0 for all")
    svr_band: int = option(20, int, "K", "band width of the structures in the SVR; 0 for all")

    seed: int = option(0, int, "N", "seed of everything random")
    nj: int = option(len(os.sched_getaffinity(0)), int, "N", "number of parallel jobs")
    cmd: str = option("local", str, "CMD", "local, slurm, or a Kaldi launcher such as queue.pl")
    stage: int | None = option(None, int, "N", "skip the stages before N, and redo the rest")
    stop_stage: int | None = option(None, int, "N", "stop after stage N")

    @property
    def location(self) -> str:
        """For stages that write absolute paths, as Kaldi's scp files hold."""
        return str(self.out)

    @property
    def lexicons(self) -> dict[str | None, Path]:
        """The lexicon of each group that has one; the key None holds everyone else's."""
        found: dict[str | None, Path] = {}
        for value in self.lexicon:
            group, equals, path = value.partition("=")
            if equals and not Path(value).exists():
                found[group] = Path(path)
            else:
                found[None] = Path(value)
        return found


LEAST = {"map_weight": 0.1, "clusters": 1, "svr_pairs": 0, "svr_band": 0, "seed": 0, "nj": 1}
OPTIONS = {option.name: option for option in fields(Settings) if option.metadata}
