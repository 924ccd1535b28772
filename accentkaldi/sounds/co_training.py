"""Find a sound change without labels, from the fact that a speaker is consistent.

A rough score says which tokens lie nearer to the other phone. Whatever in one token predicts that
score in the same speaker's other tokens is a better one, since their noise is not its noise. The
idea is from Blum and Mitchell, "Combining Labeled and Unlabeled Data with Co-Training".
"""

import numpy as np
from scipy.sparse import csr_array

ROUNDS = 2
PENALTY = 4.0  # in variances of an average dimension
FIRST_WEIGHT = 0.3  # of the first score in each round, so that it cannot drift to another change
TINY = 1e-12


def co_train(points: np.ndarray, speaker: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Better weights than `first`, which give the tokens a standard deviation of 1.

    `points` is (tokens, dimensions).
    """
    points = points - points.mean(0)
    tokens, dimensions = points.shape
    covariance = points.T @ points / tokens
    penalty = (PENALTY + dimensions / tokens) * np.trace(covariance) / dimensions + TINY
    regression = np.linalg.solve(covariance + penalty * np.eye(dimensions), points.T / tokens)

    def scaled(weights: np.ndarray) -> np.ndarray:
        return weights / ((points @ weights).std() + TINY)

    weights = start = scaled(first)
    for _ in range(ROUNDS):
        target = mean_of_others(points @ weights, speaker) + FIRST_WEIGHT * points @ start
        weights = scaled(regression @ target)
    return scaled(weights + FIRST_WEIGHT * start)


def mean_of_others(values: np.ndarray, speaker: np.ndarray) -> np.ndarray:
    """For each token, the mean over the same speaker's other tokens; zero if there are none."""
    size, tokens = speaker.max(initial=0) + 1, len(speaker)
    member = csr_array(
        (np.ones(tokens, values.dtype), (speaker, np.arange(tokens))), (size, tokens)
    )
    others = np.maximum(np.bincount(speaker) - 1, 1).astype(values.dtype)[speaker]
    return (((member @ values)[speaker] - values).T / others).T


def speaker_spread(score: np.ndarray, speaker: np.ndarray, noise: float) -> float:
    """The standard deviation of speakers on a score, apart from the noise of single tokens.

    It comes from the covariance of a speaker's tokens, less its standard error. If most speakers
    have one token, it comes from what their variance has beyond that of any token, the `noise`.
    """
    score, counts = score - score.mean(), np.bincount(speaker)
    if 2 * (counts > 1).sum() < (counts > 0).sum():
        products = score**2
    else:
        sums = np.bincount(speaker, score * mean_of_others(score, speaker))
        products, noise = sums[counts > 1] / counts[counts > 1], 0
    error = products.std() / np.sqrt(len(products))
    return float(np.sqrt(max(products.mean() - noise - error, 0)))
