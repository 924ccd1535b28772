"""Print the Speech Accent Archive's speakers_all.csv as a speaker table with an accent column.

Usage: python local/prepare_saa.py speakers_all.csv
"""

import sys
from pathlib import Path

import pandas as pd

from accentkaldi.corpus.tables.spreadsheets import read_user_table

ACCENTS = {"usa": "american", "uk": "british", "australia": "australian"}
COLUMNS = ["speaker", "native_language", "country", "sex", "age", "age_onset", "accent"]


def speaker_table(path: Path) -> pd.DataFrame:
    """Only native speakers of English born in one of three countries have an accent group."""
    table = read_user_table(path)
    table = table[table["file_missing?"].str.lower() != "true"]  # these can share a real one's name
    accent = table["country"].map(ACCENTS).where(table["native_language"] == "english")
    return table.assign(speaker=table["filename"], accent=accent)[COLUMNS]


if __name__ == "__main__":
    speaker_table(Path(sys.argv[1])).to_csv(sys.stdout, index=False)
