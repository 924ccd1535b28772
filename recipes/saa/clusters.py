#!/usr/bin/env python3
"""How often clusters are claimed in one accent and in one Gaussian, and if real ones are found.

It takes a finished run on the archive that had --group-by accent, and only reads it. Each draw of
speakers gets its own model, as a run on them alone would.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from accentkaldi import Reference, open_run
from accentkaldi.analysis import speaker_tree
from accentkaldi.analysis.clustering import ward_linkage

NATIVE = ["american", "british", "australian"]
AXES = np.arange(1, 101)
SPREADS = {"round": AXES**0, "tapering": AXES**-0.5, "long": AXES**-2.0}


def is_split(points: np.ndarray) -> bool:
    distances = squareform(pdist(points))
    return speaker_tree.real_splits(ward_linkage(distances), distances).any()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("--draws", type=int, default=20)
    given = parser.parse_args()
    run, random = open_run(given.run), np.random.default_rng(0)
    corpus = replace(run.corpus, transcripts=None, ipa=None, reference_speakers=())
    speech = replace(run.speech, table=run.speech.table.drop(columns="f1"))  # no time on vowels
    accent = run.speaker_table["accent"].dropna()

    def clusters(names: pd.Index) -> pd.Series:
        reference = Reference.fit(corpus, speech.select(names))
        return pd.Series(reference.speaker_map.clusters, reference.speakers.names)

    for name, spread in SPREADS.items():
        claimed = sum(map(is_split, random.standard_normal((100, 40, len(AXES))) * spread))
        print(f"40 from one {name} Gaussian: clusters in {claimed} of 100 draws")
    for kinds in (NATIVE[:1], NATIVE):
        names = accent.index[accent.isin(kinds)]
        draws = (clusters(random.choice(names, 48, replace=False)) for _ in range(given.draws))
        print(f"48 of {kinds}: clusters in {sum(own.max() > 1 for own in draws)} of {given.draws}")
    print(pd.crosstab(clusters(accent.index), accent))
    print(f"The run's own clusters: {run.speakers['cluster'].value_counts().to_list()}")


if __name__ == "__main__":
    main()
