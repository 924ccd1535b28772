"""The user's own classes of words, whose stressed vowels are measured together."""

import re
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.spelling import column_name, fold
from accentkaldi.corpus.tables.spreadsheets import read_rows
from accentkaldi.errors import UserError, first_few
from accentkaldi.phonetics.lexical_sets import SYMBOLS

WORD_HEADERS, CLASS_HEADERS = {"word", "words"}, {"class", "set", "lexical_set", "word_class"}
WORD = re.compile(r"[^\s,;.]+")


def read_word_classes(path: Path) -> pd.DataFrame:
    """The columns `word` and `vowel`, its class. A cell of the file may hold several words."""
    rows = read_rows(path)
    for number, row in enumerate(rows):
        headers = [column_name(cell) for cell in row]
        at = [
            [i for i, h in enumerate(headers) if h in known]
            for known in (WORD_HEADERS, CLASS_HEADERS)
        ]
        if all(len(columns) == 1 for columns in at):
            body = [other + [""] * len(row) for other in rows[number + 1 :] if other != row]
            break
    else:
        raise UserError(f"{path} needs a header that names two columns: word and class.")

    classes: dict[str, dict[str, None]] = {}
    spellings = {fold(name): name for name in SYMBOLS}  # so that Bath and BATH are one class
    for cells in body:
        words, name = WORD.findall(fold(cells[at[0][0]])), cells[at[1][0]].rstrip(".,;: ")
        if any(cells[len(row) :]) or bool(words) != bool(name):
            raise UserError(
                f"{path}: the row {first_few(filter(None, cells))} needs words and one class. "
                "Put spaces between the words of a cell."
            )
        for word in words:
            classes.setdefault(word, {})[spellings.setdefault(fold(name), name)] = None
    if twice := [
        f"{word} ({' and '.join(names)})" for word, names in classes.items() if len(names) > 1
    ]:
        raise UserError(f"{path} puts a word in two classes: {first_few(twice)}. Keep one.")
    if not classes:
        raise UserError(f"{path} has no words under its header.")
    return pd.DataFrame(
        [(word, *names) for word, names in classes.items()], columns=["word", "vowel"]
    )
