"""Accent strength from transcript distances, and any strength's agreement with listeners."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import Score, pearson, pearson_interval


def mean_distance(distances: pd.DataFrame, reference: Collection[str]) -> pd.Series:
    """Each speaker's mean distance to the reference speakers other than themselves.

    A lone reference speaker has nobody else to be measured against, and gets 0.
    """
    to_reference = distances.loc[:, distances.columns.isin(reference)]
    themselves = np.equal.outer(to_reference.index.to_numpy(), to_reference.columns.to_numpy())
    return to_reference.mask(themselves & (to_reference.shape[1] > 1)).mean(axis="columns")


def against_ratings(
    label: str, strength: pd.Series, reference: Collection[str], ratings: pd.Series, seed: int
) -> Score:
    """Reference speakers are left out, since their strength is low by definition."""
    others = strength[~strength.index.isin(reference)]
    ours, theirs = pd.concat([others, ratings], axis="columns").dropna().to_numpy(float).T
    return Score(
        label,
        pearson(ours, theirs),
        protocol=f"{len(ours)} rated speakers who are not reference speakers; "
        "no rating was used to fit anything",
        ci=pearson_interval(ours, theirs, seed),
    )


def transcripts_against_ratings(
    distances: pd.DataFrame, reference: Collection[str], ratings: pd.Series, seed: int
) -> Score:
    label = "Transcript distance from the reference speakers, against listeners' ratings"
    return against_ratings(label, mean_distance(distances, reference), reference, ratings, seed)
