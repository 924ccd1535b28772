#!/usr/bin/env python3
"""Figures on single speakers that a run on the archive does not print. The run is only read.

They are the native language of unseen speakers, the embeddings' nearest neighbours, and a baseline
that knows only how long each phone lasts. The baseline's distances are written to a CSV file.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from accentkaldi import Reference, open_run
from accentkaldi.files import write_matrix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument("baseline", type=Path, metavar="BASELINE.csv")
    given = parser.parse_args()
    results = open_run(given.run)
    corpus, speech = replace(results.corpus, transcripts=None), results.speech
    speech = replace(speech, table=speech.table.drop(columns="f1"))  # so no time goes on vowels

    scores = Reference.fit(corpus, speech, "native_language").evaluation.document()
    for name in ("group_balanced_accuracy", "group_calibration_error"):
        print(f"Native language, {name}: {scores[name]['value']:.3f}")

    vectors, table = results.embeddings, results.speaker_table
    nearest = (vectors @ vectors.T).mask(np.eye(len(vectors), dtype=bool)).idxmax()
    for column in ("native_language", "sex"):
        same = table[column][nearest].to_numpy() == table[column][nearest.index].to_numpy()
        print(f"The nearest embedding has the same {column}: {same.mean():.3f}")

    noise = np.random.default_rng(0).standard_normal((len(speech.table), 128), np.float32)
    deaf = replace(speech, vectors=noise, copies=None)
    write_matrix(given.baseline, Reference.fit(corpus, deaf).measure(corpus, deaf).distances)


if __name__ == "__main__":
    main()
