"""The page is for sharing, so it holds no path, and no column that an option does not name."""

import re
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from accentkaldi.corpus.listing import EXCLUDED
from accentkaldi.report.people import subjects
from accentkaldi.store.results import Results

# Two folders, or a folder and a file. That spares a phoneme, as in /r/ and /u/fronting.
FOLDERS = r"(?<![\w.:/])/[^\s/]+/(?:(?:[^\s/]+/)+(?=\w)|(?=[\w-]+\.\w))"


def shared_columns(results: Results) -> pd.DataFrame:
    """All that the page and its figures may know of the speaker table.

    The page of `place` is the newcomers', so of earlier speakers it knows only the group.
    """
    table = results.speaker_table.filter(results.settings.shown_columns)
    known = table.loc[subjects(results).index].reindex(table.index)
    group = table.filter([results.settings.group_column])
    return known.assign(**group).dropna(axis="columns", how="all")


def withheld_columns(results: Results) -> list[str]:
    """The names of the others, which --show would add."""
    table = results.speaker_table.loc[subjects(results).index].dropna(axis="columns", how="all")
    return [name for name in table if name not in results.settings.shown_columns]


def skipped_by_name(results: Results) -> pd.DataFrame:
    """Those who were left out by --exclude may have withdrawn, so they are only counted."""
    return results.skipped[results.skipped["reason"] != EXCLUDED]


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
