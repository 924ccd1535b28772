"""A recogniser's output as Kaldi's `text`, with a name and then words on each line, or as a CTM."""

import re
from collections.abc import Container
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.spelling import read_text
from accentkaldi.corpus.tables.spreadsheets import match_names
from accentkaldi.corpus.text.words import is_mark, split_words
from accentkaldi.corpus.utterances import Utterance, as_keys, utterance_keys
from accentkaldi.errors import UserError, first_few
from accentkaldi.grouping import grouped

NUMBER = re.compile(r"[-+]?\d[\d:.,]*(e[-+]?\d+)?%?")
CTM = re.compile(r"\S+\s+(?P<start>\d+\.?\d*)\s+\d*\.\d+\s+(?P<word>\S+)(\s+[-\d.e]+|\s+NA)?")
MOSTLY = 0.8


def read_hypotheses(
    path: Path, utterances: list[Utterance], vocabulary: Container[str] | None, notes: list[str]
) -> pd.DataFrame:
    """The `words` of each line, spelt as the corpus's are, and the ids of its `utterances`."""
    lines, meant = _lines(path), _by_name(utterances)
    _refuse_columns(path, [text for _, text in lines], {w for u in utterances for w in u.words})
    found = match_names((name for name, _ in lines), meant)
    if not found:
        raise UserError(
            f"{path} names none of the utterances. Each line must be a name, a space and the "
            f"words. It has {first_few((name for name, _ in lines), 3) or 'no lines'}; the corpus "
            f"has {first_few(utterance_keys(utterances).values(), 3)}."
        )
    heard: dict[tuple[str, ...], str] = {}
    line_of: dict[str, tuple[tuple[str, ...], str]] = {}
    for name, text in (line for line in lines if line[0] in found):
        ids = meant[found[name]]
        heard[ids] = " ".join(w for w in split_words(text, vocabulary) if not is_mark(w))
        if any(line_of.setdefault(key, (ids, heard[ids])) != (ids, heard[ids]) for key in ids):
            raise UserError(f"{path} has lines that differ for {name}. Keep one.")

    automatic = {u.id for u in utterances if u.automatic}
    keys = utterance_keys(utterances)
    left_out = {
        "names what is not in the corpus": [name for name, _ in lines if name not in found],
        "has no line for these, which are not scored": [keys[k] for k in keys if k not in line_of],
        "is not scored where the text is automatic": [keys[k] for k in line_of if k in automatic],
    }
    notes += [f"{path.name} {why}: {first_few(names)}." for why, names in left_out.items() if names]
    rows = [(" ".join(ids), words) for ids, words in heard.items() if automatic.isdisjoint(ids)]
    return pd.DataFrame(sorted(rows), columns=["utterances", "words"])


def _lines(path: Path) -> list[tuple[str, str]]:
    """A name with no words means that the recogniser heard none."""
    lines = [line.strip("\ufeff\u200b \t") for line in read_text(path).split("\n")]
    rows = [[*line.split(None, 1), ""] for line in lines if line.strip() and line[:2] != ";;"]
    timed = [(name, found) for name, rest, *_ in rows if (found := CTM.fullmatch(rest))]
    if len(timed) < len(rows):
        return [(name.strip('"'), text) for name, text, *_ in rows]
    said = grouped(sorted(timed, key=lambda row: float(row[1]["start"])), lambda row: row[0])
    return [(name, " ".join(found["word"] for _, found in rows)) for name, rows in said.items()]


def _refuse_columns(path: Path, texts: list[str], spoken: set[str]) -> None:
    """Scores, times and other cells would be counted as words."""

    def is_foreign(cell: str) -> bool:
        return bool(NUMBER.fullmatch(cell)) and not spoken.issuperset(split_words(cell))

    rows = [text.split() for text in texts if text]
    columns = [sum(is_foreign(row[n]) for row in rows if len(row) > 1) for n in (0, 1, -1)]
    if max(sum("\t" in t or "|" in t for t in texts), *columns) > max(MOSTLY * len(rows), 1):
        raise UserError(
            f"{path} has more columns than a name and the words, as in {texts[0][:40]!r}. "
            "Keep only those two, or give a CTM."
        )


def _by_name(utterances: list[Utterance]) -> dict[str, tuple[str, ...]]:
    """The ids that a name can mean. A recording of one speaker means all its parts, in order."""
    recordings = grouped(sorted(utterances, key=lambda u: u.start), lambda u: u.name)
    names = as_keys(recordings)
    whole = {
        names[name]: tuple(u.id for u in parts)
        for name, parts in recordings.items()
        if len({u.speaker for u in parts}) == 1
    }
    keys = utterance_keys(utterances)
    return whole | {key: (key,) for key in keys} | {name: (key,) for key, name in keys.items()}
