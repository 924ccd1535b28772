"""The one cache for work on a clip: converting, encoding, summarising or transcribing it."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import TypeVar

from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.corpus.utterances import Utterance

T = TypeVar("T")
CACHED = re.compile(r"[0-9a-f]{40}(-[\w.]+)*\.(np[yz]|json)")  # any other file is the user's


@dataclass(frozen=True)
class ClipCache:
    """A folder with a file for each clip. Its name changes with all that the result depends on."""

    out: Path
    folder: str
    suffix: str  # ends each name; it says which code and which models did the work
    _this_run: str = field(default_factory=token_hex)

    def file(self, audio: Clip | Utterance, *more: object) -> str:
        """Relative to `out`. A command that names no file is run again in every run."""
        if isinstance(audio, Utterance):
            return f"{self.folder}/{audio.digest}{self.suffix}"
        files = files_of(audio.source) or self._this_run
        inputs = audio.source, audio.start, audio.end, audio.channel, files, more
        return f"{self.folder}/{hashlib.sha1(repr(inputs).encode()).hexdigest()}{self.suffix}"

    def missing(self, files: Mapping[T, str]) -> dict[T, str]:
        return {key: file for key, file in files.items() if not (self.out / file).exists()}

    def stale(self, wanted: Iterable[str]) -> list[Path]:
        others = set((self.out / self.folder).glob("*")) - {self.out / file for file in wanted}
        return [file for file in others if CACHED.fullmatch(file.name)]

    def keep_only(self, wanted: Iterable[str]) -> None:
        for file in self.stale(wanted):
            file.unlink()


def files_of(source: Source) -> list[tuple[str, int, int, int]]:
    """The path, size and times of each file that the audio comes from."""
    found = []
    for path in source.paths:
        with suppress(OSError, ValueError):
            status = path.stat()
            found.append((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return found
