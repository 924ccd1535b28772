"""How far long work has come, and the time left: a bar in a terminal, and a few lines in a log."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, TextIO, TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")

# In a log, each line waits as long as the work has taken so far, but within these bounds.
SHORTEST_WAIT, LONGEST_WAIT = 30, 600
BAR = "  {desc}: {percentage:3.0f}% |{bar:30}| {elapsed} so far, {remaining} left"


class Messages:
    """Standard error, which may lose its reader, as in `2>&1 | head`. The work must go on."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self.stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self.stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def guard_streams() -> None:
    """Call first in a program, so that closed standard streams can neither stop nor harm it."""
    # The next file to be opened would take a closed stream's number, and get its messages.
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(null, True)
    nowhere = os.fdopen(null, "w", errors="backslashreplace", closefd=False)
    sys.stdout, sys.stderr = sys.stdout or nowhere, Messages(sys.stderr or nowhere)


@contextmanager
def progress(name: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call, as often as one likes, with the number of steps that are done."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # jobs are forked, which no thread may be in the way of
    began = monotonic()
    due = began + SHORTEST_WAIT
    shown = {"bar_format": BAR, "disable": None, "leave": False, "delay": 1}
    with tqdm(desc=name, total=total, smoothing=0, miniters=0, **shown) as bar:

        def reach(done: int) -> None:
            nonlocal due
            bar.update(done - bar.n)
            if bar.disable and done < total and (now := monotonic()) >= due:
                due = now + min(now - began, LONGEST_WAIT)
                left = (
                    f", about {_in_words((now - began) * (total / done - 1))} left" if done else ""
                )
                log.info("  %s: %d%% done%s", name, 100 * done // total, left)

        yield reach


def tracked(steps: Iterable[T], name: str, total: int) -> Iterator[T]:
    with progress(name, total) as reach:
        for done, step in enumerate(steps, 1):
            yield step
            reach(done)


def _in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
