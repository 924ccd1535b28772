"""MFCC frames pooled over the three HMM states of each token, and Gaussians made from them."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from accentkaldi.metrics.gaussians import Gaussians, Statistics
from accentkaldi.model.tokens.table import BOUNDS, Tokens

Features = Iterable[tuple[str, np.ndarray]]  # each utterance's id and frames

STATES = len(BOUNDS) - 1
BACK_OFF = 3.0  # frames' worth of all speech in each state, so that a rare unit has a variance


def state_means(table: pd.DataFrame, features: Features) -> np.ndarray:
    """(tokens, width): the mean frame of each of a token's states, side by side."""
    order, means = [], []
    for rows, sums in _by_token(table, features):
        order.append(rows)
        states = sums.sums / np.maximum(sums.count, 1)[..., None]
        means.append(states.reshape(len(rows), -1).astype(np.float32))
    return np.concatenate(means)[np.argsort(np.concatenate(order))]


def unit_statistics(tokens: Tokens, features: Features) -> Statistics:
    """(speakers, units, states)."""
    shape, totals = (len(tokens.speakers), len(tokens.units)), None
    for rows, sums in _by_token(tokens.table, features):
        parts = vars(sums).values()
        totals = totals or [np.zeros((*shape, *part.shape[1:]), np.float32) for part in parts]
        for total, part in zip(totals, parts, strict=True):
            np.add.at(total, (tokens.speaker[rows], tokens.unit[rows]), part)
    assert totals
    return Statistics(*totals)


def common_model(speakers: Statistics) -> Gaussians:
    """Estimated on all speakers, as (units, states)."""
    everyone = speakers.pooled()
    return everyone.adapt(everyone.pooled((0, 1)).estimate(), BACK_OFF)


def speaker_models(speakers: Statistics, prior_weight: float) -> tuple[Gaussians, np.ndarray]:
    """The MAP-adapted models of the static MFCCs, and which units each speaker spoke."""
    static = np.s_[..., : speakers.sums.shape[-1] // 3]
    cepstra = Statistics(speakers.count, speakers.sums[static], speakers.squares[static])
    prior = Gaussians(*(part.astype(np.float32) for part in vars(common_model(cepstra)).values()))
    return cepstra.adapt(prior, prior_weight), speakers.count.sum(-1) > 0


def _by_token(table: pd.DataFrame, features: Features) -> Iterator[tuple[np.ndarray, Statistics]]:
    """Each utterance's rows of the table, and their statistics as (rows, states)."""
    rows_of, bounds = table.groupby("utterance").indices, table[BOUNDS].to_numpy()
    for key, frames in features:
        if key in rows_of:
            edges = bounds[rows_of[key]]
            sums, squares = (
                np.diff(
                    np.cumulative_sum(x, axis=0, dtype=float, include_initial=True)[edges], axis=1
                )
                for x in (frames, frames**2)
            )
            yield rows_of[key], Statistics(np.diff(edges), sums, squares)
