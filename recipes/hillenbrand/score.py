#!/usr/bin/env python3
"""The share of a run's formants that lie within 10% of the authors'. A missing one is wrong."""

import argparse
from pathlib import Path

import pandas as pd

from accentkaldi import open_run

FORMANTS = ["f1", "f2", "f3"]
VOICES = {"m": "men", "w": "women", "b": "boys", "g": "girls"}  # by a name's first letter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("formants", type=Path, metavar="FORMANTS.csv")
    arguments = parser.parse_args()
    theirs = pd.read_csv(arguments.formants, index_col="recording")
    tokens = open_run(arguments.run).tokens
    ours = tokens[~tokens["phone"].isin(["HH", "D"])].set_index("recording").reindex(theirs.index)

    error = (ours[FORMANTS] / theirs[FORMANTS] - 1).abs()
    right = (error <= 0.1).astype(float).where(theirs[FORMANTS].notna())
    names = theirs["speaker"]
    half = (names.str[1:].astype(int) % 2).map({1: "odd numbers", 0: "even numbers"})
    sets = (pd.Series("everyone", names.index), names.str[0].map(VOICES), half)
    table = pd.concat(right.groupby(own.to_numpy()).mean() for own in sets)
    table.loc["median error"] = error.median()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
