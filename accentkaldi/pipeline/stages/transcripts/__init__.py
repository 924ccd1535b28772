"""Measure distances between transcripts, and learn to predict them from structures."""

import logging
from typing import Any

import pandas as pd

from accentkaldi.files import read_table, write_json, write_matrix
from accentkaldi.pipeline.aligned import ALIGNED, read_aligned
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.stages.transcripts.reference import (
    WORDS,
    against_ratings,
    measure_words,
    read_word_distances,
    write_word_distances,
)

__all__ = ["STAGE", "WORDS", "read_word_distances"]

log = logging.getLogger(__name__)

RATED = ("data/reference_speakers.csv", "data/ratings.csv")


def run_stage(run: Run) -> None:
    aligned = read_aligned(run.out)
    table = read_table(run.out / "data/ipa.csv", text=None)
    words, notes = measure_words(table, run.settings)
    write_word_distances(run.out, words)
    distances = pd.DataFrame(words.mean(), words.speakers, words.speakers)
    heard = aligned.speakers.index[aligned.speakers.index.isin(words.speakers)]
    write_matrix(run.out / "results/distances/ipa.csv", distances.loc[heard, heard])
    figures: dict[str, Any] = {}
    if all((run.out / name).exists() for name in RATED):
        reference, ratings = (read_table(run.out / name) for name in RATED)
        figures["transcripts_vs_ratings"] = against_ratings(
            distances, reference["speaker"], ratings.set_index("speaker").rating, run.settings.seed
        )
    write_json(run.out / "exp/transcripts/evaluation.json", figures | {"notes": notes})


STAGE = Stage(
    "transcript distances, and their prediction by SVR",
    run_stage,
    reads=("data/ipa.csv", *RATED, *ALIGNED, "exp/structure"),
    writes=(
        *("exp/transcripts", "exp/sweep", "results/transcripts", "results/sweep"),
        *(f"results/distances/{method}.csv" for method in ("ipa", "phonemic", "svr")),
        "results/speaker_open/svr.csv",
    ),
    options=("phone_distances", "svr_pairs", "svr_band", "map_weight", "seed"),
    wanted=lambda run: bool(run.settings.ipa) and not run.base,
)
