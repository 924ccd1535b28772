"""What every corpus reader returns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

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
    tier: str = ""  # of the TextGrid that it comes from

    @property
    def label(self) -> str:
        return f"{self.source.file} [{self.segment}]" if self.segment else self.source.file


@dataclass
class Listing:
    clips: list[Clip] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # file, reason
    notes: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)  # each of these stops a run


def command_paths(command: str) -> list[str]:
    """The words of a shell command, any of which may name a file."""
    return ["".join(parts) for parts in re.findall(r"""'([^']*)'|"([^"]*)"|([^\s|<>]+)""", command)]


def some(names: Iterable[object], most: int = 8) -> str:
    """The first few names, for a message."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
