"""Predict a speaker's group from their profile, with a calibrated probability."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from scipy.special import log_softmax, softmax

from accentkaldi.analysis.evaluation import Split, splits_of
from accentkaldi.analysis.kernel_ridge import KernelRidge

FOLDS = 10


@dataclass(frozen=True)
class GroupClassifier:
    """Kernel ridge regression onto the groups, with scores turned into probabilities."""

    coefficients: np.ndarray  # (labelled speakers, groups)
    offsets: np.ndarray  # (groups,)

    @classmethod
    def fit(cls, kernel: np.ndarray, labels: np.ndarray, groups: int, penalty: float) -> Self:
        """`kernel` holds the similarities of the labelled speakers.

        Ridge regression shrinks a small group's scores, so they are divided by its size's root.
        """
        members = np.eye(groups)[labels]
        ridge = KernelRidge.fit(kernel, penalty, np.ones(len(labels), bool))
        scale = np.maximum(members.sum(0), 1) ** -0.5
        scores = ridge.weights(kernel, without=np.arange(len(labels))) @ members * scale
        factor = sharpness(scores, labels)
        solution = ridge.inverse[:, :-1] @ members * scale * factor
        return cls(solution[:-1], solution[-1])

    def probabilities(self, kernel: np.ndarray) -> np.ndarray:
        return softmax(kernel @ self.coefficients + self.offsets, axis=1)


def dealt_folds(labels: np.ndarray, seed: int) -> list[Split]:
    """Training and test rows, dealt like cards. StratifiedKFold refuses groups under FOLDS."""
    order = np.random.default_rng(seed).permutation(len(labels))
    folds = np.argsort(order[np.argsort(labels[order], kind="stable")]) % FOLDS
    return splits_of(folds)


def out_of_fold(
    kernel: np.ndarray, labels: np.ndarray, groups: int, seed: int, penalty: float
) -> np.ndarray:
    """Probabilities for labelled speakers, from classifiers fitted and calibrated without them."""
    probabilities = np.zeros((len(labels), groups))
    for train, test in dealt_folds(labels, seed):
        fitted = GroupClassifier.fit(kernel[np.ix_(train, train)], labels[train], groups, penalty)
        probabilities[test] = fitted.probabilities(kernel[np.ix_(test, train)])
    return probabilities


def calibration_error(probabilities: np.ndarray, labels: np.ndarray, bins: int = 5) -> float:
    """The mean gap between stated probability and accuracy, in equally full bins."""
    gaps = probabilities.max(1) - (probabilities.argmax(1) == labels)
    in_order = gaps[np.argsort(probabilities.max(1), kind="stable")]
    return float(sum(abs(part.sum()) for part in np.array_split(in_order, bins)) / len(labels))


def sharpness(scores: np.ndarray, labels: np.ndarray) -> float:
    """The scale that fits left-out scores best. Soft targets keep small samples modest."""
    size, groups = scores.shape
    targets = (np.eye(groups)[labels] * size + 1 / groups) / (size + 1)

    def loss(log_sharpness: float) -> float:
        return -(targets * log_softmax(np.exp(log_sharpness) * scores, axis=1)).sum()

    return float(np.exp(scipy.optimize.minimize_scalar(loss, bounds=(-5, 8)).x))
