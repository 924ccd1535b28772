"""The order in which utterances join a subset, so that any first few of them make a good one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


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
