"""Find a sound change without labels, from the fact that speakers keep to their habits.

A rough cue says which tokens lean towards the other phone. Whatever in one token predicts that
cue in the same speaker's other tokens is a better cue, since their noise is not its noise. The idea
is from Blum and Mitchell, "Combining Labeled and Unlabeled Data with Co-Training".
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

ROUNDS = 2
PENALTY = 2.0  # in variances of an average dimension
LOYALTY = 0.4  # the first cue's weight in each round, so that it cannot drift to another habit
UNCHECKED_SHARE = 0.5  # of a cue's spread that is taken for habit, if no speaker has two tokens
TINY = 1e-12


class Cue(NamedTuple):
    weights: np.ndarray  # (dimensions,): they give the tokens a standard deviation of 1
    habit: float  # the standard deviation of speakers on the first cue, in that cue's units


def co_train(points: np.ndarray, speaker: np.ndarray, first: np.ndarray) -> Cue:
    """`points` is (tokens, dimensions), and `first` the weights of the first cue."""
    points = points - points.mean(0)
    tokens, dimensions = points.shape
    covariance = points.T @ points / tokens
    penalty = (PENALTY + dimensions / tokens) * np.trace(covariance) / dimensions + TINY
    regression = np.linalg.solve(covariance + penalty * np.eye(dimensions), points.T / tokens)

    def scaled(weights: np.ndarray) -> np.ndarray:
        return weights / ((points @ weights).std() + TINY)

    weights = start = scaled(first)
    for _ in range(ROUNDS):
        target = mean_of_others(points @ weights, speaker) + LOYALTY * points @ start
        weights = scaled(regression @ target)
    return Cue(scaled(weights + LOYALTY * start), _habit(points @ first, speaker))


def mean_of_others(values: np.ndarray, speaker: np.ndarray) -> np.ndarray:
    """For each token, the mean over the same speaker's other tokens; zero if there are none."""
    own = csr_array((np.ones(len(speaker), values.dtype), (speaker, np.arange(len(speaker)))))
    others = np.maximum(np.bincount(speaker) - 1, 1).astype(values.dtype)[speaker]
    return (((own @ values)[speaker] - values).T / others).T


def _habit(cue: np.ndarray, speaker: np.ndarray) -> float:
    """From the covariance of a speaker's tokens, less its standard error."""
    counts = np.bincount(speaker)
    if (counts > 1).sum() < 0.5 * (counts > 0).sum():
        return UNCHECKED_SHARE * float(cue.std())
    sums = np.bincount(speaker, cue * mean_of_others(cue, speaker))
    products = sums[counts > 1] / counts[counts > 1]
    return float(np.sqrt(max(products.mean() - products.std() / np.sqrt(len(products)), 0)))
