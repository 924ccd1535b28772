"""The experiments of Minematsu et al., section 6, on one random sample of speaker pairs.

Every fold of both cross-validations is a part of the sample, so one kernel matrix serves all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from accentkaldi.analysis.evaluation import known_pairs, no_audio_baseline, pair_folds
from accentkaldi.analysis.svr import Split, Svr, rbf, squared_distances, standardised
from accentkaldi.metrics.gaussians import Gaussians
from accentkaldi.metrics.pair_features import (
    Features,
    absolute_features,
    edges_in_band,
    structural_features,
    structure_edges,
)

ABSOLUTE_SHARE = 0.15  # of the kernel's squared distance, beside structural features


@dataclass(frozen=True)
class Sample:
    pairs: np.ndarray  # (pairs, 2)
    distances: np.ndarray  # the reference
    halves: np.ndarray  # each pair's speaker-pair-open fold
    folds: np.ndarray  # each speaker's speaker-open fold

    @classmethod
    def draw(cls, reference: np.ndarray, folds: np.ndarray, size: int, seed: int) -> Self:
        """`size` of the pairs that have a reference distance, or all of them for 0."""
        pairs = known_pairs(reference)
        distances = reference[pairs[:, 0], pairs[:, 1]]
        chosen = np.random.default_rng(seed).permutation(len(pairs))[: size or None]
        return cls(pairs[chosen], distances[chosen], pair_folds(distances)[chosen], folds)

    def pair_open(self) -> list[Split]:
        even, odd = np.flatnonzero(self.halves == 0), np.flatnonzero(self.halves == 1)
        return [(even, odd), (odd, even)]

    def speaker_open(self) -> list[Split]:
        """Training pairs have neither speaker in the fold, and test pairs have both."""
        inside = (self.folds[self.pairs] == fold for fold in range(self.folds.max() + 1))
        return [(np.flatnonzero(~own.any(1)), np.flatnonzero(own.all(1))) for own in inside]

    def without_audio(self) -> np.ndarray:
        """The speaker-pair-open predictions of the no-audio baseline."""
        predicted = np.empty(len(self.pairs))
        for train, test in self.pair_open():
            known = self.pairs[train], self.distances[train]
            predicted[test] = no_audio_baseline(*known, self.pairs[test])
        return predicted


def both_features(
    models: Gaussians, spoken: np.ndarray, band: int, pairs: np.ndarray
) -> list[Features]:
    """Structural features within the band, and absolute ones, standardised on `pairs`."""
    edges = structure_edges(models, spoken, band)
    weight = (1 - ABSOLUTE_SHARE) / max(edges.shape[1], 1)
    return [
        *(standardised(block, pairs, weight) for block in structural_features(edges)),
        standardised(absolute_features(models, spoken), pairs, ABSOLUTE_SHARE / spoken.shape[1]),
    ]


def predict_unseen(sample: Sample, features: Sequence[Features], kernel: np.ndarray) -> np.ndarray:
    """(speakers, speakers): speaker-open predictions within each fold, and NaN elsewhere."""
    predicted = np.full((len(sample.folds),) * 2, np.nan)
    for fold, (train, _) in enumerate(sample.speaker_open()):
        members = np.flatnonzero(sample.folds == fold)
        model = Svr.fit(kernel, sample.distances, train)
        predicted[np.ix_(members, members)] = predict_among(members, model, sample, features)
    return predicted


def predict_among(
    speakers: np.ndarray, model: Svr, sample: Sample, features: Sequence[Features]
) -> np.ndarray:
    i, j = np.triu_indices(len(speakers), 1)
    upper = np.zeros((len(speakers), len(speakers)))
    upper[i, j] = model.predict_pairs(features, sample.pairs, speakers[np.column_stack([i, j])])
    return upper + upper.T


def swept_kernels(
    models: Gaussians, spoken: np.ndarray, bands: Sequence[int], pairs: np.ndarray
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Kind of features, band and kernel, for rising bands.

    Squared distances add over features, so all bands together cost no more than the widest.
    """
    units = spoken.shape[1]
    features = standardised(absolute_features(models, spoken), pairs, 1 / units)
    absolute = squared_distances([features], pairs)
    yield "absolute", 0, rbf(absolute.copy())
    absolute *= ABSOLUTE_SHARE
    edges, total, done = structure_edges(models, spoken, bands[-1]), np.zeros_like(absolute), 0
    for band in bands:
        count = edges_in_band(units, band)
        blocks = structural_features(edges[:, done:count])
        total += squared_distances((standardised(block, pairs, 1) for block in blocks), pairs)
        done = count
        yield "structural", band, rbf(total / count)
        yield "both", band, rbf(total * ((1 - ABSOLUTE_SHARE) / count) + absolute)
