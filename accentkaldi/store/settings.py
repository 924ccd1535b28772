"""Every option of a run, with its default and its help text."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from accentkaldi.cores import CORES
from accentkaldi.corpus.listing import Request
from accentkaldi.corpus.spelling import column_name, composed
from accentkaldi.model.parameters import Parameters
from accentkaldi.neural.recogniser_files import DEFAULT_RECOGNISER

PACKAGE = Path(__file__).resolve().parents[1]
FEATURES = ("whisper", "wav2vec2", "mfcc")
EXTRACTORS = ("builtin", "open", "none")
BANDS = ("auto", "narrow")
DEVICES = ("auto", "cpu", "cuda")


def option(default: Any, kind: type, metavar: str, text: str, **more: Any) -> Any:
    """A field that is also a command-line option; `more` goes to argparse."""
    return field(default=default, metadata={"type": kind, "metavar": metavar, "help": text, **more})


def switch(text: str) -> Any:
    """An option that takes no value, and is off unless it is given."""
    return field(default=False, metadata={"action": "store_true", "help": text})


@dataclass(frozen=True)
class Settings:
    corpus: Path
    out: Path

    text: Path | None = option(None, Path, "FILE", "the passage that everyone reads")
    layout: str | None = option(
        None, str, "PATTERN", "what the paths mean, as in '{accent}/{speaker}' or '{speaker}/*'"
    )
    speakers: Path | None = option(None, Path, "FILE", "a table with a row for each speaker")
    group_by: str | None = option(None, str, "COLUMN", "compare the groups in this column")
    match: tuple[str, ...] = option(
        (), str, "COLUMN", "match the groups on this, as on sex; repeatable", action="append"
    )
    show: tuple[str, ...] = option(
        (), str, "COLUMN", "put each speaker's value in the report; repeatable", action="append"
    )
    ipa: Path | None = option(None, Path, "FILE", "IPA transcripts of some or all speakers")
    ratings: Path | None = option(None, Path, "FILE", "listeners' ratings of the speakers")
    reference_speakers: Path | None = option(
        None, Path, "FILE", "accent strength is measured from these speakers"
    )
    hypotheses: Path | None = option(
        None, Path, "FILE", "a recogniser's output to score, in the form of Kaldi's text"
    )
    word_classes: Path | None = option(
        None, Path, "FILE", "classes of words whose vowels are measured together"
    )
    exclude: tuple[str, ...] = option(
        (), str, "NAME", "leave out this speaker or TextGrid tier; repeatable", action="append"
    )
    run_commands: bool = switch("allow the shell commands in the corpus's wav.scp")
    lexicon: tuple[str, ...] = option(
        (), str, "[GROUP=]FILE", "pronunciations in place of CMUdict; repeatable", action="append"
    )
    language: str = option(
        "en", str, "CODE", "of the speech, such as nl; gives pronunciations with no lexicon"
    )
    recogniser: str | Path = option(
        DEFAULT_RECOGNISER, str, "NAME[@REVISION]|DIR", "transcribes recordings with no text"
    )
    band: str = option(
        BANDS[0], str, "|".join(BANDS), "narrow: analyse all audio at 8 kHz", choices=BANDS
    )
    align_model: Path | None = option(
        None, Path, "DIR", "align with a Kaldi GMM system, an earlier run, or a folder of TextGrids"
    )
    mfcc_config: Path = option(PACKAGE / "conf/mfcc.conf", Path, "FILE", "Kaldi's MFCC options")

    features: str = option(
        FEATURES[0], str, "|".join(FEATURES), "what the map is made from", choices=FEATURES
    )
    extractor: str | Path | None = option(
        None, str, "builtin|open|none|DIR", "what it starts from (default: builtin, for English)"
    )
    neural_model: str | Path | None = option(
        None, str, "NAME[@REVISION]|DIR", "the speech model (default: by --features)"
    )
    neural_layer: int | None = option(None, int, "N", "its layer (default: by the model's depth)")
    map_weight: float = option(10.0, float, "FRAMES", "weight of the prior in MAP adaptation")
    clusters: int | None = option(None, int, "N", "number of clusters (default: from the data)")
    sample: int | None = option(
        None, int, "N", "speakers in the square tables (default: all up to 5,000, or else 2,000)"
    )

    phone_distances: Path | None = option(
        None, Path, "FILE|DIR", "a table of IPA phone distances, or recordings of isolated phones"
    )
    svr_pairs: int = option(6000, int, "N", "speaker pairs sampled to train the SVR; 0 for all")
    svr_band: int = option(20, int, "K", "band width of the structures in the SVR; 0 for all")

    seed: int = option(0, int, "N", "seed of everything random")
    nj: int = option(CORES, int, "N", "number of parallel jobs")
    cmd: str = option("local", str, "CMD", "local, slurm, or a Kaldi launcher such as queue.pl")
    device: str = option(
        DEVICES[0], str, "|".join(DEVICES), "where the speech model runs", choices=DEVICES
    )
    stage: int | None = option(None, int, "N", "skip the stages before N, and redo the rest")
    stop_stage: int | None = option(None, int, "N", "stop after stage N")

    @classmethod
    def restored(cls, stored: dict[str, Any], **changes: Any) -> Self:
        """From a run's record. How and how far to run are not restored."""
        values = {name: value for name, value in stored.items() if name not in HOW_TO_RUN}
        for name, value in values.items():
            if isinstance(value, list):
                values[name] = tuple(value)
            elif value and (name not in OPTIONS or OPTIONS[name].metadata.get("type") is Path):
                values[name] = Path(value)
        return cls(**values | changes)

    def absolute(self) -> Self:
        """Jobs start in the run directory, where the user's relative paths would mean nothing."""
        paths: dict[str, Any] = {
            name: value.resolve() for name, value in vars(self).items() if isinstance(value, Path)
        }
        for name in ("neural_model", "recogniser"):
            if (model := getattr(self, name)) and Path(model).is_dir():
                paths[name] = Path(model).resolve()
        if self.extractor and self.extractor not in EXTRACTORS:
            paths["extractor"] = Path(self.extractor).resolve()
        lexicon = tuple(
            f"{group}={path.resolve()}" if group else str(path.resolve())
            for group, path in self.lexicons.items()
        )
        return replace(self, lexicon=lexicon, language=self.language.lower(), **paths)

    def request(self, passage: tuple[str, ...] | None) -> Request:
        given = [path for path in vars(self).values() if isinstance(path, Path)]
        options = self.exclude, self.run_commands, self.layout, self.speakers
        return Request(self.corpus, passage, *options, (*given, *self.lexicons.values()))

    @property
    def group_column(self) -> str | None:
        return self.group_by and column_name(self.group_by)

    @property
    def has_groups(self) -> bool:
        return bool(self.group_by)

    @property
    def rate(self) -> int | None:
        """Of the analysis, unless the audio decides."""
        return 8000 if self.band == "narrow" else None

    @property
    def match_columns(self) -> list[str]:
        return [column_name(name) for name in self.match]

    @property
    def shown_columns(self) -> list[str]:
        """All of the speaker table that the report may hold. Groups are always matched on sex."""
        named = filter(None, (self.group_by, "sex", *self.match, *self.show))
        return list(dict.fromkeys(map(column_name, named)))

    @property
    def uses_model(self) -> bool:
        return self.features != "mfcc"

    @property
    def parameters(self) -> Parameters:
        return Parameters(clusters=self.clusters, seed=self.seed)

    @property
    def lexicons(self) -> dict[str | None, Path]:
        """The lexicon of each group that has one; the key None holds everyone else's."""
        found: dict[str | None, Path] = {}
        for value in self.lexicon:
            group, equals, path = value.partition("=")
            if equals and not Path(value).exists():
                found[composed(group)] = Path(path)
            else:
                found[None] = Path(value)
        return found


# These change no result, except by rounding.
HOW_TO_RUN = ("nj", "cmd", "device", "stage", "stop_stage", "run_commands")
LEAST = {
    "sample": 3,
    "map_weight": 0.1,
    "clusters": 1,
    "svr_pairs": 0,
    "svr_band": 0,
    "seed": 0,
    "nj": 1,
}
OPTIONS = {option.name: option for option in fields(Settings) if option.metadata}
