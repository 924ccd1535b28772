"""The order in which utterances join a subset, so that any first few of them make a good one.

A table of utterances has a row for each: its `duration`, and its `speaker`, `accent` and `sex`.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from accentkaldi.analysis.inference import SMALLEST_GROUP

LEVELS = ("accent", "sex", "speaker")


def balanced_order(utterances: pd.DataFrame, levels: Sequence[str], seed: int) -> pd.Index:
    """Each value of the first level gets equal `duration`, and within it each of the next.

    It is fair queueing: the next utterance is from whoever would then have had the least.
    """
    queue = utterances.sample(frac=1, random_state=seed)
    for depth in range(len(levels), 0, -1):
        had = queue.groupby(list(levels[:depth]), dropna=False)["duration"].cumsum()
        queue = queue.iloc[np.argsort(had - queue["duration"] / 2, kind="stable")]
    return queue.index


def nearest_order(
    target: np.ndarray, speakers: pd.DataFrame, utterances: pd.DataFrame, speaker: pd.Series
) -> pd.Index:
    """The nearest speaker's first, since one utterance's vector is noisy. Rows are vectors."""
    nearness = pd.DataFrame({"speaker": speaker.map(speakers @ target), "own": utterances @ target})
    return nearness.sort_values(["speaker", "own"], ascending=False).index


def first_seconds(utterances: pd.DataFrame, order: pd.Index, seconds: float) -> pd.DataFrame:
    """The utterances, in that order, until they last so long."""
    durations = utterances["duration"][order]
    return utterances.loc[order[durations.cumsum() - durations < seconds]]


def held_out(utterances: pd.DataFrame, seconds: float, seed: int) -> pd.DataFrame:
    """The utterances of as few speakers as a balanced test set of so many seconds needs.

    All that they say is lost to training. So an accent gives at most half of its speakers, and
    only enough to fill its share, or to give its error rate an interval.
    """
    speakers = utterances.groupby("speaker").agg(
        {"accent": "first", "sex": "first", "duration": "sum"}
    )
    speakers = speakers.loc[balanced_order(speakers.assign(duration=1), LEVELS[:2], seed)]
    by_accent = speakers.groupby("accent")["duration"]
    place, before = by_accent.cumcount(), by_accent.cumsum() - speakers["duration"]
    may_go = place < by_accent.transform("size") / 2
    pool = utterances[utterances["speaker"].map(may_go)]
    test = first_seconds(pool, balanced_order(pool, LEVELS, seed), seconds)
    share = speakers["accent"].map(test.groupby("accent")["duration"].sum())
    return pool[pool["speaker"].map((before < share) | (place < SMALLEST_GROUP))]
