"""The lists in which published corpora give the texts of many recordings, one on each line."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from accentkaldi.corpus.spelling import read_text
from accentkaldi.errors import UserError

LINES = {  # by the end of the file's name
    ".trans.txt": r"(\S+)\s*(.*)",  # LibriSpeech
    "transcripts.txt": r"(\S+)\t([^\t]*)",  # Multilingual LibriSpeech
    "txt.done.data": r'\( *(\S+) +"(.*)" *\)',  # CMU Arctic, and other Festvox corpora
    "metadata.csv": r"([^|,\t]+)\|(?:[^|]*\|)?([^|]*)",  # LJ Speech, with or without two texts
}


def listed_texts(files: Iterable[Path], recordings: list[Path]) -> dict[Path, tuple[Path, str]]:
    """For each recording that lies under a list: the nearest list, and its text there, or ""."""
    lists = {}
    for path in files:
        if texts := _read(path):
            lists[path.parent.parent if path.parent.name == "etc" else path.parent] = path, texts
    found = {}
    for recording in recordings if lists else ():
        if folder := next((folder for folder in recording.parents if folder in lists), None):
            path, texts = lists[folder]
            found[recording] = path, texts.get(recording.stem, texts.get(recording.name, ""))
    used = {path for path, text in found.values() if text}
    return {recording: listed for recording, listed in found.items() if listed[0] in used}


def _read(path: Path) -> dict[str, str]:
    """Nothing, unless every line has the form that goes with the file's name."""
    if form := next((form for name, form in LINES.items() if path.name.endswith(name)), None):
        with suppress(UserError, OSError):
            lines = list(filter(None, map(str.strip, read_text(path).split("\n"))))
            if all(rows := [re.fullmatch(form, line) for line in lines]) and _has_one_text(lines):
                return {row[1]: row[2] for row in rows if row}
    return {}


def _has_one_text(lines: list[str]) -> bool:
    """LJ Speech's third column is its second with numbers spelt out, and not a speaker."""
    pairs = [cells[1:] for line in lines if len(cells := line.split("|")) == 3]
    return 2 * sum(first.split()[:1] == second.split()[:1] for first, second in pairs) >= len(pairs)
