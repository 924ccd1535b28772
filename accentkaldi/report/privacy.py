"""The page is for sharing, so it holds no path, no free text and no identifier."""

import re
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from accentkaldi.analysis.self_check import as_numbers
from accentkaldi.corpus.listing import EXCLUDED
from accentkaldi.report.people import subjects
from accentkaldi.store.results import Results

# Two folders, or a folder and a file. That spares a phoneme, as in /r/ and /u/fronting.
FOLDERS = r"(?<![\w.:/])/[^\s/]+/(?:(?:[^\s/]+/)+(?=\w)|(?=[\w-]+\.\w))"
ADDRESS = re.compile(rf"{FOLDERS}|\w@\w|://|www\.|[A-Za-z]:\\")
LONG_NUMBER = re.compile(r"\+?\d(?:[ ()-]*\d){4,}")
PERSONAL_HEADING = re.compile(
    r"(?<![a-z])(id|uid|e_?mail|(tele)?phone|mobile|address|(first|last|full|sur)?name|dob"
    r"|birth_?da(te|y)|date.of.birth|notes?|comments?|remarks?)$"
)
LONGEST_LABEL, MOST_WORDS = 60, 6
LEAST_SHARED = 0.5  # of the speakers who have a value, another must have the same


def speaker_table(results: Results) -> pd.DataFrame:
    """The page of `place` is the newcomers', so of earlier speakers it knows only the group."""
    table = results.speaker_table
    known = table.loc[subjects(results).index].reindex(table.index)
    group = table.filter([results.settings.group_column])
    return known.assign(**group).dropna(axis="columns", how="all")


def skipped_by_name(results: Results) -> pd.DataFrame:
    """Those who were left out by --exclude may have withdrawn, so they are only counted."""
    return results.skipped[results.skipped["reason"] != EXCLUDED]


def shared_columns(results: Results) -> pd.DataFrame:
    """The columns of the speaker table that the page holds: those that group or rank speakers."""
    table, chosen = speaker_table(results), results.settings.group_column
    return table[[name for name in table if name == chosen or _groups_or_ranks(table[name])]]


def _groups_or_ranks(column: pd.Series) -> bool:
    cells = column.dropna()
    values = cells.unique()
    if len(values) < 2 or PERSONAL_HEADING.search(str(column.name).lower()):
        return False
    repeats = cells.duplicated(keep=False).mean() >= LEAST_SHARED
    if as_numbers(cells) is not None:
        return repeats or not any(map(LONG_NUMBER.fullmatch, values))
    return repeats and all(map(_is_label, values))


def _is_label(text: str) -> bool:
    is_short = len(text) <= LONGEST_LABEL and len(text.split()) <= MOST_WORDS
    return is_short and not ADDRESS.search(text)


def redacted(text: str, results: Results) -> str:
    """Without folders, and without the names given to --exclude, however a table spells them."""
    text = normalize("NFC", text)
    for name in results.settings.exclude:
        letters = r"[\W_]*".join(re.findall(r"[^\W\d_]+|\d+", normalize("NFC", name)))
        text = re.sub(rf"(?i)(?<![^\W_]){letters or re.escape(name)}(?![^\W_])", "[left out]", text)
    paths = [value for value in vars(results.settings).values() if isinstance(value, Path)]
    folders = {f"{folder}/" for path in paths for folder in (path, *path.parents[:-1])}
    for folder in sorted(folders, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.:/]){re.escape(folder)}", "", text)
    return re.sub(FOLDERS, "", text)
