#!/usr/bin/env python3
"""List the recordings that the norms are fitted to and tested on, a manifest for each run.

TABLE and CLIPS are the table and the with_text.csv of ../extractor/pieces.py. ARCHIVE holds the
Speech Accent Archive at 8 kHz: audio/, passage.txt and speakers.csv.
"""

import argparse
import sys
from pathlib import Path

import pandas as pd
import soundfile

sys.path.append(str(Path(__file__).parents[1] / "extractor"))
from pieces import accent_of

from accentkaldi.files import write_table

LONG_SPEAKERS, MORE_CLIPS = 20, 4  # most of Common Voice's say too little to show their own habits
WIDEBAND_READERS = 16
SECONDS, TESTED_SECONDS = 40, 25  # of a speaker
COLUMNS = ["path", "speaker", "text", "accent", "start", "end"]


def first_seconds(clips, seconds):
    """Each speaker's first clips, until they have said so much."""
    return clips[clips.groupby("speaker")["seconds"].cumsum() - clips["seconds"] < seconds]


def manifests(table, clips, archive):
    passage = (archive / "passage.txt").read_text().strip()
    corpus = dict(list(table.groupby("corpus")))
    common = table[table["corpus"].str.startswith("common-voice") & (table["text"] != "")]
    rates = corpus["archive"]["path"].map(lambda path: soundfile.info(path).samplerate)
    wide = corpus["archive"][rates >= 16000].assign(text=passage)
    narrow = pd.read_csv(archive / "speakers.csv").assign(text=passage)
    narrow["path"] = [archive / f"audio/{name}.flac" for name in narrow["speaker"]]

    named = common.query("corpus == 'common-voice' and accent == 'american'")
    long = named.groupby("speaker")["seconds"].sum().nlargest(LONG_SPEAKERS).index
    more = named[named["speaker"].isin(long) & ~named["path"].isin(clips["path"])]
    more = more.groupby("speaker").head(MORE_CLIPS)
    allsstar = corpus["allsstar"].drop_duplicates("speaker")
    return {
        "american_clips": pd.concat([clips.query("accent == 'american'"), more]),
        "american_clips_narrow": first_seconds(named, SECONDS),
        "american_readers": wide.query("accent == 'american'").head(WIDEBAND_READERS),
        "british_clips": clips.query("accent == 'british'"),
        "british_clips_narrow": first_seconds(common.query("accent == 'british'"), SECONDS),
        "british_readers": wide.query("accent == 'british'"),
        "british_readers_narrow": narrow.query("accent == 'british'"),
        "allsstar": allsstar.assign(accent="american", start=0, end=TESTED_SECONDS),
        "vctk": first_seconds(corpus["vctk"].query("accent == 'american'"), TESTED_SECONDS),
        "librispeech": corpus["librispeech"].query("text != ''"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("table", "clips", "archive", "work"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    given = parser.parse_args()
    table, clips = (
        pd.read_csv(path, dtype=str, keep_default_na=False) for path in (given.table, given.clips)
    )
    table = table.assign(accent=table["label"].map(accent_of)).astype({"seconds": float})
    for name, rows in manifests(table, clips, given.archive.resolve()).items():
        rows = rows.filter(COLUMNS).replace("", None).dropna(axis="columns", how="all")
        write_table(given.work / f"{name}.csv", rows)


if __name__ == "__main__":
    main()
