"""The times of words and phones, as one file for each shard."""

from collections.abc import Iterable
from pathlib import Path

from accentkaldi.corpus.utterances import SpokenWord, Utterance, into_shards
from accentkaldi.files import read_json, write_json

Times = dict[str, list[SpokenWord]]  # by utterance id


def write_times(folder: Path, shard: int, times: Times) -> None:
    rows = {key: [tuple(vars(w).values()) for w in words] for key, words in times.items() if words}
    write_json(folder / f"words.{shard}.json", rows, indent=None)


def read_times(folder: Path, shard: int) -> Times:
    path = folder / f"words.{shard}.json"
    rows = read_json(path) if path.exists() else {}
    return {key: [_word(*row) for row in words] for key, words in rows.items()}


def gather_times(folder: Path, utterances: Iterable[Utterance]) -> Times:
    """Of all the shards that hold these utterances."""
    return {k: v for n, _ in into_shards(utterances) for k, v in read_times(folder, n).items()}


def _word(word: str, start: float, end: float, phones: list, at: int, states: list) -> SpokenWord:
    return SpokenWord(word, start, end, tuple(map(tuple, phones)), at, states or ())
