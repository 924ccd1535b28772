#!/usr/bin/env python3
"""Accents in ordinary talk, by `identify`, and with --run also in a run with no text.

CLIPS holds clips of 10 s whose names start with american_, british_ or indian_.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import accentkaldi

ONE_EACH = {"layout": "{speaker}"}


def accent_of(names: pd.Index) -> pd.Series:
    return pd.Series(names.str.partition("_").get_level_values(0), names)


def auc(distances: pd.DataFrame) -> float:
    """How often two clips of different accents are further apart than two of one accent."""
    accent, (a, b) = accent_of(distances.index).to_numpy(), np.triu_indices(len(distances), 1)
    return roc_auc_score(accent[a] != accent[b], distances.to_numpy()[a, b])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, metavar="CLIPS")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--run", action="store_true")
    given = parser.parse_args()
    found = accentkaldi.identify(given.clips, given.work / "identified", **ONE_EACH)
    heard = found.speakers.dropna(subset="accent")
    among = found.distances.loc[heard.index, heard.index]
    print(f"identify: {len(heard)} named, AUC {auc(among):.3f}")
    print(pd.crosstab(accent_of(heard.index), heard["accent"]).to_string())
    print(heard["strength"].groupby(accent_of(heard.index)).mean().round(2))
    if given.run:
        run = accentkaldi.run(given.clips, given.work / "run", **ONE_EACH)
        print(f"A run: {len(run.speakers)} measured, AUC {auc(run.distances):.3f}")
        print(run.speakers["strength"].groupby(accent_of(run.speakers.index)).mean().round(2))


if __name__ == "__main__":
    main()
