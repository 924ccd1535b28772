#!/usr/bin/env python3
"""Put the shipped extractors' Americans at 1 in any text, and give them their percentiles.

WORK is that of pieces.py, RUNS is the WORK of ../norms/run.sh, and RATINGS are the archive's. Each
corpus's Americans are first measured by a calibration that has not heard that corpus.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from accents import BARRED
from fit import read_run
from pieces import read_frames, read_pieces

from accentkaldi.model.extractors.extractor import SHIPPED
from accentkaldi.model.extractors.identification import find_tokens
from accentkaldi.model.storage import schema
from accentkaldi.model.strength import MEASURES, PERCENTS

NATIVE = ["american", "british", "scottish", "irish", "australian"]
ALIGNED = {"american_clips": "common-voice", "vctk": "vctk", "allsstar": "allsstar"}
# The alphanumeric corpus has only spelt names and numbers, which are no usual text.
CALIBRATING = ["common-voice", "vctk"]


def measured(extractor, pieces, frames, runs):
    """A row for each voice as `identify` hears it, and for some Americans as `run` does."""
    scorer, tokens = extractor.scorer, find_tokens(extractor, frames)
    voice = pieces["speaker"].to_numpy()[tokens.table["utterance"]]
    measures = scorer.measures(tokens).dropna()
    about = pieces.groupby("speaker").agg(
        **{name: (name, "first") for name in ("name", "corpus", "accent", "one_voice")},
        pieces=("kind", "size"),
    )
    found = [measures.groupby(voice[measures.index]).mean().join(about).assign(by="identify")]
    for run, corpus in ALIGNED.items():
        own = scorer.by_speaker(read_run(runs / run)[1])
        found.append(own.assign(corpus=corpus, accent="american", by="run"))
    return pd.concat(found, ignore_index=True)


def calibrated(scorer, americans):
    """The halves of one text only roughly show what another text adds. Real ones show the rest."""
    above = (scorer.score(americans) - 1) / americans["unseen"]
    usual, weights = above.groupby(americans["by"]).median(), scorer.weights.copy()
    weights[MEASURES.index("unseen")] += usual["run"]
    weights[MEASURES.index("unseen, with no text")] += usual["identify"] - usual["run"]
    return replace(scorer, weights=weights)


def quantiles(scorer, voices):
    voices = voices.query("by == 'identify' and one_voice == True and pieces > 1")
    native = voices["accent"].isin(NATIVE)
    both = voices[native], voices[~native & (voices["accent"] != "other")]
    print("Natives and learners behind the percentiles:", *map(len, both))
    return np.array([np.percentile(scorer.score(own), PERCENTS) for own in both])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("work", "runs", "ratings"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    given = parser.parse_args()
    pieces, ratings = (
        read_pieces(given.work).query("kind == 'clean'"),
        pd.read_csv(given.ratings, index_col=0),
    )
    frames = read_frames(given.work, pieces)
    for name, folder in SHIPPED.items():
        extractor = schema.load_extractor(folder)
        voices = measured(extractor, pieces, frames, given.runs)
        allowed = voices[~voices["corpus"].isin(BARRED[name])]
        americans = voices.query("accent == 'american' and corpus in @CALIBRATING")
        for corpus, rows in voices.groupby("corpus"):
            scorer = calibrated(extractor.scorer, americans[americans["corpus"] != corpus])
            voices.loc[rows.index, "strength"] = scorer.score(rows)
        by_kind = voices.groupby(["accent", "by", "corpus"])["strength"].agg(["size", "median"])
        print(name, by_kind.query("size > 5").round(2).to_string(), sep="\n")
        rated = voices.query("corpus == 'archive'").join(
            ratings.iloc[:, 0].rename("rating"), "name", "inner"
        )
        print(f"Against {len(rated)} ratings: r = {rated['strength'].corr(rated['rating']):.2f}")

        scorer = calibrated(extractor.scorer, americans)
        scorer = replace(scorer, quantiles=quantiles(scorer, allowed))
        schema.save_extractor(replace(extractor, scorer=scorer), folder)


if __name__ == "__main__":
    main()
