"""Sort things by a key, or deal them into batches of work."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
Key = TypeVar("Key")


def grouped(things: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    """Both the groups and their members keep the order in which they came."""
    groups: dict[Key, list[T]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups


def in_batches(things: Iterable[T], size: Callable[[T], float], full: float) -> Iterator[list[T]]:
    """A batch ends with the thing that fills it."""
    batch, total = list[T](), 0.0
    for thing in things:
        batch.append(thing)
        if (total := total + size(thing)) >= full:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch
