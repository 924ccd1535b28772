"""How far long work has come, and the time left: a bar in a terminal, and a few lines in a log."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")

# In a log, each line waits as long as the work has taken so far, but within these bounds.
SHORTEST_WAIT, LONGEST_WAIT = 30, 600
BAR = "  {desc}: {percentage:3.0f}% |{bar:30}| {elapsed} so far, {remaining} left"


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
