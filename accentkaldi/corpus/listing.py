"""What every corpus reader is given, and what it returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

AUDIO_SUFFIXES = (  # lossless first: of two copies of a recording, the earlier kind is used
    *(".wav", ".wave", ".flac", ".aif", ".aiff", ".aifc", ".sph", ".nist", ".au", ".caf", ".w64"),
    *(".m4a", ".mp3", ".ogg", ".oga", ".opus", ".aac", ".wma", ".amr", ".webm", ".mp4", ".3gp"),
    *(".mov", ".mkv"),
)


@dataclass(frozen=True)
class Source:
    """A recording: an audio file, or a command of the user's wav.scp that prints one."""

    file: str  # its path, or the command
    directory: str | None = None  # where the command runs; None for a file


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

    @property
    def label(self) -> str:
        return f"{self.source.file} [{self.segment}]" if self.segment else self.source.file


@dataclass
class Listing:
    clips: list[Clip] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # file, reason
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Request:
    corpus: Path
    has_passage: bool = False  # whether the user gave one text for all


Reader = Callable[[Request], Listing]


def some(names: Iterable[object], most: int = 8) -> str:
    """The first few names, for a message."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
