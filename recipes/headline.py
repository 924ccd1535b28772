#!/usr/bin/env python3
"""The README's figures for runs, each from a finished run that its recipe's RESULTS describes.

The runs are only read.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from speechocean762.strength import read_scores

from accentkaldi import Reference, open_run
from accentkaldi.analysis.evaluation import correlation, correlation_without_speaker_effects
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.files import read_matrix
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.store.results import Results


def audio_alone(run: Results) -> tuple[Corpus, Tokens]:
    """With no transcripts, and no formants, on which time would be spent."""
    speech = replace(run.speech, table=run.speech.table.drop(columns="f1"))
    return replace(run.corpus, transcripts=None, ipa=None), speech


def agreement(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, float]:
    names = ours.index.intersection(theirs.index)
    a, b = (table.loc[names, names].to_numpy() for table in (ours, theirs))
    return {"r": correlation(a, b), "r'": correlation_without_speaker_effects(a, b)}


def archive(run: Results) -> dict[str, float]:
    corpus, speech = audio_alone(run)
    reference = Reference.fit(corpus, speech, "native_language")
    found, scores = reference.measure(corpus, speech), reference.evaluation.document()
    sex = corpus.speaker_table["sex"]
    return agreement(found.distances, run.distances_by("ipa")) | {
        "listeners": scores["strength_vs_ratings"]["value"],
        "nine languages": scores["group_balanced_accuracy"]["value"],
        "nearest's sex": np.mean(found.speakers["nearest"].map(sex) == sex[found.speakers.index]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, names in {
        "archive": ["RUN"],
        "rooms": ["RUN"],
        "dialects": ["RUN", "TRANSCRIPT_DISTANCES"],
        "learners": ["RUN", "SCORES"],
        "vowels": ["RUN", "FORMANTS"],
    }.items():
        parser.add_argument(f"--{option}", type=Path, nargs=len(names), metavar=tuple(names))
    given, figures = parser.parse_args(), {}
    if given.archive:
        own = archive(open_run(given.archive[0]))
        figures |= {f"archive: {name}": value for name, value in own.items()}
    if given.rooms:
        table = open_run(given.rooms[0]).accent_distances.query("group_a == 'american'")
        bits = table.set_index("group_b")["adjusted"]
        figures |= {f"rooms: {k}": v / bits["british"] for k, v in bits.drop("british").items()}
    if given.dialects:
        run, truth = open_run(given.dialects[0]), read_matrix(given.dialects[1])
        figures["dialects: r"] = agreement(run.distances, truth)["r"]
    if given.learners:
        experts = read_scores(given.learners[1]).groupby("speaker")["score"].mean()
        figures["learners: r"] = open_run(given.learners[0]).speakers["strength"].corr(experts)
    if given.vowels:
        theirs = pd.read_csv(given.vowels[1], index_col="recording")[["f1", "f2"]]
        ours = open_run(given.vowels[0]).tokens.query("phone not in ('HH', 'D')")
        errors = ours.set_index("recording").reindex_like(theirs) / theirs - 1
        figures["vowels: within 10%"] = (errors.abs() <= 0.1)[theirs.notna()].stack().mean()
    print(pd.Series(figures).round(3).to_string())


if __name__ == "__main__":
    main()
