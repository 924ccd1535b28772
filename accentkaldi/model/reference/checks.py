"""What the map follows: the speaker table, recording quality, transcripts and listeners."""

from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import (
    Evaluation,
    Score,
    correlation,
    correlation_without_speaker_effects,
)
from accentkaldi.analysis.projection import faithfulness
from accentkaldi.analysis.ratings import against_ratings
from accentkaldi.analysis.self_check import check_columns
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.distance import ACOUSTIC, BEST, Distances


def self_check(
    distances: np.ndarray, table: pd.DataFrame, voices: pd.DataFrame, tempo: np.ndarray, seed: int
) -> list[dict[str, Any]]:
    """How much of the distances each of the user's columns explains, and each of our measures."""
    measured = {
        "recording quality": voices["snr_db"],
        "voice pitch": np.log(voices["pitch"]),
        "speaking rate": tempo,
    }
    both = pd.concat([table, pd.DataFrame(measured, table.index)], axis="columns")
    return check_columns(distances, both, seed)


def check_map(positions: np.ndarray, distances: np.ndarray, evaluation: Evaluation) -> None:
    label = "Distances on the flat map against the true ones"
    score = Score(label, faithfulness(positions, distances), "all pairs of speakers")
    evaluation.add("map_faithfulness", score)


def check_against_transcripts(
    names: pd.Index,
    distances: Distances,
    transcripts: WordDistances,
    learned: bool,
    evaluation: Evaluation,
) -> None:
    rows = np.flatnonzero(names.isin(transcripts.speakers))
    true = transcripts.select(names[rows]).mean()
    unused = "all transcribed pairs; the distance uses no transcripts"
    in_sample = "all transcribed pairs; the map learnt from these transcripts, so this flatters it"
    cases = [("map", "The map's distance", BEST, in_sample if learned else unused)]
    if learned:
        cases.append(("acoustic", "The distance from the audio alone", ACOUSTIC, unused))
    for name, label, kind, protocol in cases:
        ours = distances[kind][np.ix_(rows, rows)]
        details = {"without_speaker_effects": correlation_without_speaker_effects(ours, true)}
        label += " against transcript distance"
        score = Score(label, correlation(ours, true), protocol, details=details)
        evaluation.add(f"{name}_vs_transcripts", score)


def check_strength(corpus: Corpus, strength: pd.Series, seed: int, evaluation: Evaluation) -> None:
    named = strength.index.intersection(corpus.reference_speakers)
    if corpus.reference_speakers and named.empty:
        evaluation.notes.append("No reference speaker could be aligned, so none is used.")
    if corpus.ratings is None or strength.isna().all():
        return
    label = "Accent strength against the listeners' ratings"
    score = against_ratings(label, strength, named, corpus.ratings, seed)
    evaluation.add("strength_vs_ratings", score)
    if np.isnan(score.value):
        evaluation.notes.append(
            "Strength is not compared with the ratings: that needs three speakers with different "
            "ratings who are not reference speakers."
        )
