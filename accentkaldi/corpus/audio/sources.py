"""The bytes of a recording: a file, an entry of a Kaldi archive, or what a command prints."""

import io
import logging
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from accentkaldi.corpus.audio.problems import Unavailable, Unusable
from accentkaldi.corpus.listing import Source

log = logging.getLogger(__name__)

COMMAND_FAILED = "its command in wav.scp failed"
MOST_SHOWN = 3  # failed commands; the rest mostly fail for the same cause
STATUSES, SIGPIPE_STATUS = "The statuses of the pipe: ", "141"
NO_ENTRY = (
    "no audio starts at that place in the archive. It must be a WAV file as wav-copy writes it, "
    "or audio as kaldiio and ESPnet write it, and neither features nor a NumPy array"
)


class Excerpt(io.RawIOBase):
    """Some bytes of a file, as a file. It has no name, so a decoder goes by its content alone."""

    def __init__(self, file: "BinaryIO | Excerpt", start: int = 0, size: int | None = None) -> None:
        rest = max(file.seek(0, io.SEEK_END) - start, 0)
        self.file, self.start, self.position = file, start, 0
        self.size: int = rest if size is None else min(size, rest)

    def at(self, position: int, count: int) -> bytes:
        if (count := min(count, self.size - position)) <= 0:
            return b""
        self.file.seek(self.start + position)
        return self.file.read(count)

    def readinto(self, buffer: Any) -> int:
        found = self.at(self.position, len(buffer))
        buffer[: len(found)] = found
        self.position += len(found)
        return len(found)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max((0, self.position, self.size)[whence] + offset, 0)
        return self.position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


@contextmanager
def open_source(source: Source) -> Iterator[Excerpt]:
    if source.command:
        output, failure, _ = _run(source)
        if failure:
            raise Unavailable(f"{COMMAND_FAILED}, {failure}")
        yield Excerpt(io.BytesIO(output))
        return
    if not Path(source.file).is_file():
        raise Unavailable("there is no such file; check the path")
    with Path(source.file).open("rb") as file:
        if not (whole := Excerpt(file)).size:
            raise Unusable("the file is empty")
        yield whole if source.offset is None else _entry(Excerpt(file, source.offset))


def show_failures(skipped: Iterable[tuple[Source, str]]) -> None:
    """Show what the first few failed commands say, given each skipped recording and its reason.

    A message can quote a password, and all that a job prints is kept under --out. So no message is
    shown where a command fails. The main process calls this, which runs those commands again.
    """
    failed = {source: None for source, reason in skipped if reason.startswith(COMMAND_FAILED)}
    for source in islice(failed, MOST_SHOWN):
        _, failure, message = _run(source)
        message = message or "it gives no message"
        log.warning(
            "  %s: %s", source.file, message if failure else "it failed, but works here now"
        )


def _run(source: Source) -> tuple[bytes, str, str]:
    """What the command prints; how it failed, if it did; and the end of its message.

    The output comes through a pipe, since sox does not fail when a file cannot take it all.
    """
    script = f'{source.command}\necho "{STATUSES}${{PIPESTATUS[*]}}" >&2'
    try:
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=source.directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        return b"", "as it could not be started", str(error)
    message, _, listed = done.stderr.decode(errors="replace").partition(STATUSES)
    statuses = listed.partition("\n")[0].split() or [str(done.returncode)]
    # As in Kaldi, a pipe's last command may stop reading the others. No other failure is allowed.
    earlier = [] if "Broken pipe" in message else statuses[:-1]
    failures = [s for s in earlier if s != SIGPIPE_STATUS] + statuses[-1:]
    failure = next((f"with status {status}" for status in failures if status != "0"), "")
    if "No space left" in message:
        failure = "on a full disk"
    elif not (failure or done.stdout):
        failure = "and printed nothing"
    return done.stdout, failure, " ".join(message.strip().splitlines()[-2:])


def _entry(rest: Excerpt) -> Excerpt:
    head = rest.at(0, 16).ljust(16, b"\0")
    if head.startswith(b"RIFF"):
        return Excerpt(rest, 0, 8 + int.from_bytes(head[4:8], "little"))
    if head.startswith(b"AUDIO"):  # then the width of a length, that length, and a whole file
        start = 6 + head[5]
        return Excerpt(rest, start, int.from_bytes(head[6:start], "little"))
    raise Unusable(NO_ENTRY)
