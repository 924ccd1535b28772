#!/usr/bin/env python3
"""Strength by the open extractor, on the archive's pieces in WORK, which it has never heard."""

import argparse
from pathlib import Path

import pandas as pd
from pieces import read_frames, read_pieces

from accentkaldi.model.extractors.extractor import SHIPPED
from accentkaldi.model.extractors.identification import identify, summarise
from accentkaldi.model.storage import schema


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("ratings", type=Path, metavar="RATINGS")
    given = parser.parse_args()
    extractor = schema.load_extractor(SHIPPED["open"])
    pieces = read_pieces(given.work).query("corpus == 'archive' and kind == 'clean'")
    found = summarise(extractor, read_frames(given.work, pieces))
    names = pieces["name"].iloc[list(found)]
    strength = identify(extractor, list(found.values()), names).table["strength"]
    by_accent = strength.groupby(pieces.groupby("name")["accent"].first())
    print(by_accent.describe(percentiles=[0.1, 0.5, 0.9]).round(2).to_string())
    ratings = pd.read_csv(given.ratings, index_col=0).iloc[:, 0].reindex(strength.index).dropna()
    print(f"Against listeners, for {len(ratings)} speakers: r = {strength.corr(ratings):.2f}")


if __name__ == "__main__":
    main()
