"""Utterances in portions, as the tasks of parallel jobs."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from accentkaldi.corpus.utterances import Utterance, read_utterances

HERE = Path()  # jobs start in the run directory

Shard = tuple[int, list[str]]  # its number, and the ids of the utterances to work on


def into_shards(utterances: Iterable[Utterance]) -> list[Shard]:
    ids = defaultdict(list)
    for utterance in utterances:
        ids[utterance.shard].append(utterance.id)
    return sorted(ids.items())


def utterances_of(shard: Shard) -> list[Utterance]:
    """For use inside a job."""
    return [_all_utterances()[key] for key in shard[1]]


@cache
def _all_utterances() -> dict[str, Utterance]:
    return {utterance.id: utterance for utterance in read_utterances(HERE)}
