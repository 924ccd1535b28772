"""What every corpus reader returns, and what it has to tell the user."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from accentkaldi.corpus.utterances import Span, SpokenWord
from accentkaldi.errors import UserError
from accentkaldi.grouping import grouped

if TYPE_CHECKING:  # importing pandas would double the start-up time of each job
    import pandas as pd

MOST_WORDS = 5_000_000  # about 500 hours; a row for each phone is held in memory
EXCLUDED = "left out by --exclude"
OVERLAPPED = "another speaker is heard throughout it"
COPY = "it is a perturbed copy, made to augment training data"
# The decoder says what is audio. These only say what claims to be, and so is named if it is not.
AUDIO_SUFFIXES = (  # lossless first: of two copies of a recording, the earlier kind is used
    ".wav", ".wave", ".flac", ".aif", ".aiff", ".aifc", ".sph", ".nist", ".au", ".caf", ".w64",
    ".m4a", ".mp3", ".ogg", ".oga", ".opus", ".aac", ".wma", ".amr", ".webm", ".mp4", ".3gp",
    ".mov", ".mkv", ".m4v", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv", ".flv",
)  # fmt: skip


@dataclass(frozen=True)
class Source:
    """A recording: an audio file, a part of a Kaldi archive, or a command that prints one."""

    file: str  # its path or, for a command, its place in wav.scp. Results show this.
    offset: int | None = None  # in bytes, within an archive
    command: str = ""  # it can hold a password, so it is never written into a run
    directory: str = ""  # where the command runs

    @property
    def paths(self) -> list[Path]:
        """All that may be files which the audio comes from."""
        names = command_paths(self.command) if self.command else [self.file]
        return [Path(self.directory, name) for name in names]

    @property
    def label(self) -> str:
        return self.file if self.offset is None else f"{self.file}:{self.offset}"


@dataclass(frozen=True)
class Request:
    """A corpus, and what the user says about how to read it."""

    corpus: Path
    passage: tuple[str, ...] | None = None  # that everyone reads
    exclude: tuple[str, ...] = ()
    run_commands: bool = False
    layout: str | None = None
    speaker_table: Path | None = None
    given: tuple[Path, ...] = ()  # all files that options name, which are no transcripts
    ignore_texts: bool = False  # transcripts say only who speaks when, and no clip has a text
    keep_copies: bool = False  # those that augment training data, such as sp0.9-ann

    @property
    def needs_texts(self) -> bool:
        return not (self.passage or self.ignore_texts)


@dataclass(frozen=True)
class Clip:
    """A stretch of one recording in which one speaker says one text."""

    source: Source
    name: str  # of the recording
    speaker: str
    text: str | None  # None where the corpus gives none, so that the passage applies
    start: float = 0.0
    end: float | None = None
    segment: str = ""  # tells apart the clips of one recording
    tiers: tuple[str, ...] = ()  # the speaker as a timed transcript has them, then their tiers
    session: str = ""  # empty where the corpus has no sessions
    channel: int | None = None  # from 0; None for all together
    overlaps: tuple[Span, ...] = ()  # when someone else is heard too, by the recording's clock
    automatic: bool = False  # its text is a recogniser's
    times: tuple[SpokenWord, ...] = ()  # of its words as the transcript spells them, by that clock
    facts: tuple[tuple[str, str], ...] = ()  # what the corpus says of the speaker, by column
    key: str = ""  # the utterance's id in a Kaldi data directory, whose speakers' ids are `speaker`
    speaker_key: str = ""  # set only if Kaldi would accept that directory's ids as they are

    @property
    def tier(self) -> str:
        return self.tiers[0] if self.tiers else ""

    @property
    def label(self) -> str:
        return f"{self.source.label} [{self.segment}]" if self.segment else self.source.label


@dataclass
class Findings:
    """All that the user should hear about their files."""

    notes: list[str] = field(default_factory=list)
    skipped: set[tuple[str, str]] = field(default_factory=set)  # file, reason
    mistakes: list[str] = field(default_factory=list)  # each of these stops a run
    read: set[str] = field(default_factory=set)  # the files that were used or named, by `place`

    @property
    def lost(self) -> int:
        """How many were skipped for a fault that the user could mend."""
        return sum(reason not in (EXCLUDED, OVERLAPPED, COPY) for _, reason in self.skipped)

    def skip(self, file: object, reason: object) -> None:
        self.skipped.add((str(file), str(reason).removesuffix(".")))

    def account_for(self, paths: Iterable[Path | str]) -> None:
        self.read.update(map(place, paths))

    def skipped_table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(sorted(self.skipped), columns=["file", "reason"])

    def skipped_lines(self, most: int | None = None) -> list[str]:
        """Each reason, with at most so many of its files."""
        lines = []
        for reason, rows in grouped(sorted(self.skipped), lambda row: row[1]).items():
            lines += [f"Skipped {name}: {reason}." for name, _ in rows[:most]]
            if most and len(rows) > most:
                lines.append(f"Skipped {len(rows) - most} more for that reason.")
        return lines

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Note a mistake and carry on, so that the user hears of all at once."""
        try:
            yield
        except (UserError, OSError) as error:
            self.mistakes.append(str(error))

    def stop_at_mistakes(self) -> None:
        if self.mistakes:
            raise UserError("\n".join(self.mistakes))


def place(path: Path | str) -> str:
    """The same for a file however its folder is reached."""
    folder, name = os.path.split(os.path.abspath(path))  # noqa: PTH100 (this is done very often)
    return f"{_resolved(folder)}/{name}"


def check_size(words: int) -> None:
    if words > MOST_WORDS:
        raise UserError(
            f"The corpus has {words:,} words, and the limit is {MOST_WORDS:,}. A few minutes of "
            "each speaker are enough, so run on a part of their recordings."
        )


def command_paths(command: str) -> list[str]:
    """The words of a shell command, any of which may name a file."""
    return ["".join(parts) for parts in re.findall(r"""'([^']*)'|"([^"]*)"|([^\s|<>]+)""", command)]


@lru_cache(maxsize=1024)
def _resolved(folder: str) -> str:
    return os.path.realpath(folder)
