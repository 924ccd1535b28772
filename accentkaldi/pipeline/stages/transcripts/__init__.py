"""Measure distances between transcripts, and learn to predict them from structures."""

import logging
from math import isfinite

import pandas as pd

from accentkaldi.analysis.evaluation import correlation
from accentkaldi.files import read_table, write_json, write_matrix
from accentkaldi.pipeline.aligned import ALIGNED, read_aligned
from accentkaldi.pipeline.run import Run, Stage
from accentkaldi.pipeline.stages.transcripts.phonemic import NOT_ENGLISH, Phonemes
from accentkaldi.pipeline.stages.transcripts.reference import (
    WORDS,
    against_ratings,
    in_words,
    measure_words,
    read_word_distances,
    write_word_distances,
)

__all__ = ["STAGE", "WORDS", "read_word_distances"]

log = logging.getLogger(__name__)

TRANSCRIPTS, REFERENCE = "data/ipa.csv", "results/distances/ipa.csv"
RATED = ("data/reference_speakers.csv", "data/ratings.csv")


def run_stage(run: Run) -> None:
    from accentkaldi.pipeline.stages.transcripts.prediction import predict

    aligned = read_aligned(run.out)
    table = read_table(run.out / TRANSCRIPTS, text=None)
    words, notes = measure_words(table, run.settings)
    write_word_distances(run.out, words)
    heard = aligned.speakers.index[aligned.speakers.index.isin(words.speakers)]
    reference = pd.DataFrame(words.select(heard).mean(), heard, heard)
    write_matrix(run.out / REFERENCE, reference)

    figures = predict(run, aligned, reference)
    notes += figures.pop("notes")
    if not (phonemes := Phonemes.read(run.out, aligned)):
        notes.append(NOT_ENGLISH)
    elif len(heard):
        oracle = phonemes.compare(phonemes.transcripts(table, heard))
        write_matrix(run.out / "results/distances/phonemic.csv", pd.DataFrame(oracle, heard, heard))
        figures["oracle_phonemes"] = {
            "label": "Transcripts reduced to English phonemes (oracle baseline)",
            "measure": "r",
            "value": correlation(oracle, reference.to_numpy()),
            "protocol": "all pairs; it reads the transcripts, as a perfect recogniser would",
        }
    if all((run.out / name).exists() for name in RATED):
        natives, ratings = (read_table(run.out / name).set_index("speaker") for name in RATED)
        figures["transcripts_vs_ratings"] = against_ratings(
            reference, natives.index, ratings["rating"], run.settings.seed
        )
    figures = {name: entry for name, entry in figures.items() if isfinite(entry["value"])}
    write_json(run.out / "exp/transcripts/evaluation.json", figures | {"notes": notes})
    for line in [*notes, *map(in_words, figures.values())]:
        log.info("  %s", line)


STAGE = Stage(
    "transcript distances, and their prediction by SVR",
    run_stage,
    reads=(TRANSCRIPTS, *RATED, *ALIGNED, "exp/structure"),
    writes=(
        *("exp/transcripts", "exp/sweep", "results/transcripts", "results/sweep"),
        *(f"results/distances/{method}.csv" for method in ("ipa", "phonemic", "svr")),
        "results/speaker_open/svr.csv",
    ),
    options=("phone_distances", "svr_pairs", "svr_band", "map_weight", "seed"),
    wanted=lambda run: bool(run.settings.ipa) and not run.base,
)
