"""How well a run did: its scores, and the folds, correlations and baselines behind them.

Matrices are (speakers, speakers). A pair counts where every matrix has a value for it.
"""

from dataclasses import dataclass, field
from math import isfinite
from typing import Any

import numpy as np

from accentkaldi.analysis.inference import bootstrap

SPEAKER_FOLDS = 5


@dataclass(frozen=True)
class Score:
    label: str
    value: float
    protocol: str  # how it was measured
    measure: str = "r"
    ci: list[float] | None = None  # 95%
    baseline: tuple[str, float] | None = None  # its name and its value
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Evaluation:
    """Scores by name, as entries of evaluation.json, and notes on what was left out."""

    scores: dict[str, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, score: Score) -> None:
        """A score that could not be measured is left out."""
        if isfinite(score.value):
            entry = {key: value for key, value in vars(score).items() if value is not None}
            if score.baseline:
                entry["baseline"] = dict(zip(("name", "value"), score.baseline, strict=True))
            entry |= entry.pop("details")
            self.scores[name] = entry

    def document(self) -> dict[str, Any]:
        return {**self.scores, "notes": self.notes}

    def lines(self) -> list[str]:
        """For the log, in which no score stands without its baseline."""
        lines = list(self.notes)
        for entry in self.scores.values():
            beside = " ({name}, {value:.3f})".format(**b) if (b := entry.get("baseline")) else ""
            lines.append("{label}: {measure} = {value:.3f}".format(**entry) + beside)
        return lines


def speaker_folds(speakers: int, seed: int) -> np.ndarray:
    """The fold of each speaker: at random, of equal sizes, and two speakers or more in each."""
    folds = max(min(SPEAKER_FOLDS, speakers // 2), 1)
    return np.random.default_rng(seed).permutation(speakers) % folds


def known_pairs(*matrices: np.ndarray) -> np.ndarray:
    """(pairs, 2), each pair once."""
    return np.argwhere(np.triu(np.isfinite(sum(matrices)), 1))


def pair_folds(distances: np.ndarray) -> np.ndarray:
    """Folds 0 and 1 in turn along the pairs, sorted by distance (Minematsu et al., 6.2.1)."""
    return np.argsort(np.argsort(distances, kind="stable")) % 2


def pearson(a: np.ndarray, b: np.ndarray, weights: np.ndarray | None = None) -> float:
    """NaN if there are under three values, or one side is constant."""
    weights = np.ones(len(a)) if weights is None else weights
    used = weights > 0
    if used.sum() < 3 or np.ptp(a[used]) == 0 or np.ptp(b[used]) == 0:
        return np.nan
    a, b = a - np.average(a, weights=weights), b - np.average(b, weights=weights)
    return float((weights * a) @ b / np.sqrt((weights * a) @ a * ((weights * b) @ b)))


def correlation(predicted: np.ndarray, reference: np.ndarray) -> float:
    i, j = known_pairs(predicted, reference).T
    return pearson(predicted[i, j], reference[i, j])


def correlation_interval(predicted: np.ndarray, reference: np.ndarray, seed: int) -> list[float]:
    """95%, from resampling speakers: pairs that share a speaker are not independent."""
    i, j = known_pairs(predicted, reference).T
    a, b = predicted[i, j], reference[i, j]
    resampled = bootstrap(lambda n: pearson(a, b, n[i] * n[j]), len(reference), seed)
    return _interval(pearson(a, b), resampled, speakers=len(np.union1d(i, j)))


def pearson_interval(a: np.ndarray, b: np.ndarray, seed: int) -> list[float]:
    """95%, for one value of each speaker."""
    resampled = bootstrap(lambda counts: pearson(a, b, counts), len(a), seed)
    return _interval(pearson(a, b), resampled, speakers=len(a))


def no_audio_baseline(train: np.ndarray, distances: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Predict the `test` pairs by one additive term for each speaker, fitted to `train`.

    It scores well whenever test speakers also occur in training, and has heard none of them.
    """
    size, mean = max(train.max(), test.max()) + 1, distances.mean()
    normal, sums = 1e-6 * np.eye(size), np.zeros(size)  # a speaker with no pair gets the mean
    for one in train.T:
        np.add.at(sums, one, distances - mean)
        for other in train.T:
            np.add.at(normal, (one, other), 1)
    return mean + np.linalg.solve(normal, sums)[test].sum(1)


def correlation_without_speaker_effects(predicted: np.ndarray, reference: np.ndarray) -> float:
    """The correlation of what is left once each side has lost its additive speaker terms."""
    pairs = known_pairs(predicted, reference)
    if len(pairs) <= len(reference):
        return np.nan
    a, b = (matrix[pairs[:, 0], pairs[:, 1]] for matrix in (predicted, reference))
    return pearson(a - no_audio_baseline(pairs, a, pairs), b - no_audio_baseline(pairs, b, pairs))


def _interval(r: float, resampled: np.ndarray, speakers: int) -> list[float]:
    """The bootstrap's interval, widened to Fisher's, since a few speakers resample too alike."""
    if not isfinite(r):
        return [np.nan, np.nan]
    reach = 1.96 / np.sqrt(speakers - 3) if speakers > 3 else np.inf
    ends = np.tanh(np.arctanh(np.clip(r, -0.999999, 0.999999)) + np.array([-reach, reach]))
    if len(finite := resampled[np.isfinite(resampled)]):
        ends = np.append(ends, np.percentile(finite, [2.5, 97.5]))
    return [float(ends.min()), float(ends.max())]


Split = tuple[np.ndarray, np.ndarray]  # the positions to train on, and those to test


def splits_of(folds: np.ndarray) -> list[Split]:
    """As scikit-learn's PredefinedSplit gives them, which is slow to import."""
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]
