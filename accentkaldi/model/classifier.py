"""Which group an accent vector belongs to, if any."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit, softmax

from accentkaldi.analysis.group_prediction import dealt_folds, sharpness
from accentkaldi.analysis.profiles import TINY, directions
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.tokens.table import group_means

LEAST_OVERLAP = 0.8  # of two speakers' probabilities for the groups, as a cosine


@dataclass(frozen=True, repr=False)
class AccentClassifier:
    """Shrunken LDA tells the groups apart, and the cosine with a group's mean rejects strangers.

    New words and little speech both shorten the part of a vector that is accent. `clarity` is the
    share that is left, beside the training speakers'.
    """

    names: pd.Index
    means: np.ndarray  # (groups, factors), of the vectors at length 1
    weights: np.ndarray  # (groups, factors + 1): of the logits
    usual: np.ndarray  # (groups,): a member's cosine with their group
    rival: np.ndarray  # (groups,): that of the nearest other group's members
    calibration: np.ndarray  # (3,): the log odds that an accent is listed, from `_features`
    limit: float  # a speaker whose cosine falls further below the usual is in no group
    reliability: float  # of the training speakers: 1 less their posterior variance
    novelty: float  # of their tokens
    other_text_loss: float

    @classmethod
    def fit(
        cls, names: pd.Index, labels: np.ndarray, members: Speakers, parameters: Parameters
    ) -> tuple[Self, np.ndarray, np.ndarray]:
        """Also the members' logits and cosines, each from a fit without their own label."""
        points, groups, rows = directions(members.vectors), len(names), np.arange(len(labels))
        logits, cosines = np.zeros((2, len(labels), groups))
        for train, test in dealt_folds(labels, parameters.seed):
            means, weights = _discriminant(points[train], labels[train], groups, parameters)
            logits[test] = points[test] @ weights[:, :-1].T + weights[:, -1]
            cosines[test] = points[test] @ directions(means).T
        scale = sharpness(logits, labels)
        means, weights = _discriminant(points, labels, groups, parameters)

        # Row g has the mean cosines of group g's members.
        between, apart = group_means(cosines, labels, groups), ~np.eye(groups, dtype=bool)
        usual, rival = between.diagonal().copy(), (between * apart).max(0).clip(0)
        best = logits.argmax(1)
        short = cosines[rows, best] - usual[best]
        # A few members cannot show a rare value, so a normal distribution's limit is the least.
        share, freedom = parameters.members_turned_away, len(labels) - groups
        normal = short.mean() + scipy.stats.t.ppf(share, freedom) * short.std(ddof=groups)
        # Each group in turn plays an accent that is not listed.
        second = np.where(apart[labels], logits, -np.inf).argmax(1)
        others = between[:, second] * apart[:, second] * apart[:, labels]
        listed = _features(cosines[rows, best], usual[best], rival[best])
        unlisted = _features(cosines[rows, second], usual[second], others.max(0).clip(0))
        classifier = cls(
            names,
            means,
            scale * weights,
            usual,
            rival,
            _calibrate(listed, unlisted, labels) + np.log([1, 1, parameters.listed_odds]),
            limit=float(min(normal, np.quantile(short, share))),
            reliability=float(1 - np.median(members.variance)),
            novelty=float(np.median(members.novelty)),
            other_text_loss=parameters.other_text_loss,
        )
        return classifier, scale * logits, cosines

    def clarity(self, variance: np.ndarray, novelty: np.ndarray) -> np.ndarray:
        amount = np.minimum((1 - variance) / (self.reliability + TINY), 1).clip(0)
        return amount * (1 - self.other_text_loss * (novelty - self.novelty).clip(0))

    def compare(self, vectors: np.ndarray, clarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The logits and the cosines, as (speakers, groups)."""
        points, clarity = directions(vectors), clarity[:, None]
        logits = clarity * (points @ self.weights[:, :-1].T + clarity * self.weights[:, -1])
        return logits, points @ directions(self.means).T

    def decide(
        self, logits: np.ndarray, cosines: np.ndarray, clarity: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each group's probability if the accent is listed; that it is; and who is like a group."""
        best = logits.argmax(1)
        cosine, usual = cosines[np.arange(len(best)), best], clarity * self.usual[best]
        features = _features(cosine, usual, clarity * self.rival[best])
        listed = expit(clarity * (features[:, :-1] @ self.calibration[:-1]) + self.calibration[-1])
        return softmax(logits, 1), listed, cosine >= usual + clarity * self.limit

    def probabilities(self, vectors: np.ndarray, clarity: np.ndarray, other: str) -> pd.DataFrame:
        """Of each name, and of any `other` accent. Groups that share a name share its prior."""
        logits, cosines = self.compare(vectors, clarity)
        logits -= np.log(self.names.value_counts()[self.names].to_numpy())
        chances, listed, is_like = self.decide(logits, cosines, clarity)
        if other not in self.names:  # else those groups stand for every accent that is not listed
            chances *= (listed * is_like)[:, None]
        named = pd.DataFrame(chances, columns=self.names)
        named = named.drop(columns=other, errors="ignore")
        return named.assign(**{other: 1 - named.sum(axis="columns")})

    def same_accent(self, vectors: np.ndarray, clarity: np.ndarray) -> np.ndarray:
        """Whether each two are like the same groups, and as like each other as members are."""
        chances = softmax(self.compare(vectors, clarity)[0], 1)
        usual, rival = (chances @ cosine for cosine in (self.usual, self.rival))
        halfway = np.sqrt(clarity * usual * (usual + rival) / 2)
        cosines, overlaps = (directions(rows) @ directions(rows).T for rows in (vectors, chances))
        return (overlaps > LEAST_OVERLAP) & (cosines > np.outer(halfway, halfway))


def _discriminant(
    points: np.ndarray, labels: np.ndarray, groups: int, parameters: Parameters
) -> tuple[np.ndarray, np.ndarray]:
    """The groups' means, and their weights and biases. All groups are equally likely."""
    means = group_means(points, labels, groups)
    within = (points - means[labels]).T @ (points - means[labels]) / len(points)
    # With few speakers, the covariance is less to be trusted.
    shrinkage = parameters.group_shrinkage + len(within) / len(points)
    within += (shrinkage * within.trace() / max(len(within), 1) + 1e-6) * np.eye(len(within))
    weights = np.linalg.solve(within, means.T).T
    return means, np.column_stack([weights, -(weights * means).sum(1) / 2])


def _features(cosine: np.ndarray, usual: np.ndarray, rival: np.ndarray) -> np.ndarray:
    return np.column_stack([cosine - usual, cosine - rival, np.ones(len(cosine))])


def _calibrate(listed: np.ndarray, unlisted: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logistic regression, in which every group counts alike."""
    from sklearn.linear_model import LogisticRegression

    weights = np.tile(len(labels) / np.bincount(labels)[labels] / (labels.max() + 1), 2)
    truth = np.repeat([True, False], len(labels))
    found = LogisticRegression(C=3).fit(np.vstack([listed, unlisted])[:, :-1], truth, weights)
    return np.append(found.coef_[0], found.intercept_)
