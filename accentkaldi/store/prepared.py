"""The utterances and their passage, as files. Every job reads them, so this imports little."""

from dataclasses import asdict
from pathlib import Path

from accentkaldi.corpus.text.passage import Passage
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import read_json, write_json
from accentkaldi.store import paths


def write_utterances(out: Path, utterances: list[Utterance]) -> None:
    rows = [asdict(utterance) for utterance in sorted(utterances, key=lambda u: u.id)]
    write_json(out / paths.UTTERANCES, rows)


def read_utterances(out: Path) -> list[Utterance]:
    rows = read_json(out / paths.UTTERANCES)
    for row in rows:
        row.update(words=tuple(row["words"]), overlaps=tuple(map(tuple, row.get("overlaps", ()))))
    return [Utterance(**row) for row in rows]


def read_band(out: Path) -> tuple[int, int]:
    """The sample rate of the prepared audio, and its highest frequency."""
    band = read_json(out / paths.BAND)
    return band["sample_rate"], band["bandwidth"]


def write_passage(out: Path, passage: Passage | None) -> None:
    write_json(out / paths.PASSAGE, passage and asdict(passage))


def read_passage(out: Path) -> Passage | None:
    if not (stored := read_json(out / paths.PASSAGE)):
        return None
    forms = {word: tuple(form) for word, form in stored["pronunciations"].items()}
    return Passage(tuple(map(tuple, stored["texts"])), forms)
