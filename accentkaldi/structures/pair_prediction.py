"""The experiments of Minematsu et al., section 6, on one random sample of speaker pairs.

Every fold of both cross-validations is a part of the sample, so one kernel matrix serves all.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import comb
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import (
    Score,
    Split,
    correlation,
    correlation_interval,
    known_pairs,
    no_audio_baseline,
    pair_folds,
    pearson,
    speaker_folds,
    splits_of,
)
from accentkaldi.errors import UserError
from accentkaldi.metrics.gaussians import Gaussians
from accentkaldi.metrics.pair_features import (
    PairFeatures,
    absolute_features,
    edges_in_band,
    structural_features,
    structure_edges,
)
from accentkaldi.structures.svr import Svr, cross_validate, rbf, squared_distances, standardised

ABSOLUTE_SHARE = 0.15  # of the kernel's squared distance, beside structural features
FEWEST_SPEAKERS, MOST_SPEAKERS = 6, 1000
FEWEST_PAIRS = 100
MOST_EXACT_PAIRS = 20_000  # a fold has fewer, so every score rests on exact predictions
BYTES_A_CELL = 12  # of the kernel: ours in single precision, and libsvm's in double
TOO_FEW = f"The SVR is left out: it needs {FEWEST_SPEAKERS} speakers with audio and a transcript."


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
        return splits_of(self.halves)

    def speaker_open(self) -> list[Split]:
        """Training pairs have neither speaker in the fold, and test pairs have both."""
        inside = (self.folds[self.pairs] == fold for fold in range(self.folds.max() + 1))
        return [(np.flatnonzero(~pairs.any(1)), np.flatnonzero(pairs.all(1))) for pairs in inside]

    def without_audio(self) -> np.ndarray:
        """The speaker-pair-open predictions of the no-audio baseline."""
        predicted = np.empty(len(self.pairs))
        for train, test in self.pair_open():
            known = self.pairs[train], self.distances[train]
            predicted[test] = no_audio_baseline(*known, self.pairs[test])
        return predicted


@dataclass(frozen=True)
class Predictions:
    """The SVR's. Matrices are (speakers, speakers)."""

    speaker_open: np.ndarray  # NaN between folds
    pair_open: pd.DataFrame  # for each sampled pair: the reference, the svr, and no_audio
    everyone: np.ndarray | None  # from the whole sample; None past MOST_SPEAKERS
    folds: int
    band: int

    def scores(self, unseen: np.ndarray, true: np.ndarray, seed: int) -> dict[str, Score]:
        """`unseen` is the part of `speaker_open` that has the `true` distances."""
        reference, svr, no_audio = self.pair_open.to_numpy().T
        method = f"a band of {self.band} and absolute features, trained within "
        method += f"{len(svr):,} sampled pairs"
        return {
            "svr_speaker_open": Score(
                "SVR on structures, unseen speakers",
                correlation(unseen, true),
                protocol=f"speaker-open, {self.folds} folds; {method}",
                ci=correlation_interval(unseen, true, seed),
            ),
            "svr_pair_open": Score(
                "SVR on structures, unseen pairs of known speakers",
                pearson(svr, reference),
                protocol=f"speaker-pair-open, 2 folds; {method}",
                baseline=("no audio: one term for each speaker", pearson(no_audio, reference)),
            ),
        }


def predict(sample: Sample, models: Gaussians, spoken: np.ndarray, band: int) -> Predictions:
    features = both_features(models, spoken, band, sample.pairs)
    kernel = rbf(squared_distances(features, sample.pairs))
    svr = cross_validate(kernel, sample.distances, sample.pair_open())
    pairs = {"reference": sample.distances, "svr": svr, "no_audio": sample.without_audio()}
    everyone = None
    if len(spoken) <= MOST_SPEAKERS:
        model = Svr.fit(kernel, sample.distances, np.arange(len(kernel)))
        everyone = predict_among(np.arange(len(spoken)), model, sample, features)
    unseen = predict_unseen(sample, features, kernel)
    return Predictions(unseen, pd.DataFrame(pairs), everyone, sample.folds.max() + 1, band)


def draw_sample(names: pd.Index, reference: pd.DataFrame, size: int, seed: int) -> Sample | None:
    """Speakers are numbered as in `names`; one who takes no part is in fold -1."""
    check_sample_size(size, len(reference))
    if len(reference) < FEWEST_SPEAKERS:
        return None
    folds = pd.Series(speaker_folds(len(reference), seed), reference.index)
    if len(folds) > MOST_SPEAKERS:
        folds = folds.sample(MOST_SPEAKERS, random_state=np.random.default_rng(seed))
    known = reference.loc[folds.index, folds.index].reindex(index=names, columns=names)
    sample = Sample.draw(
        known.to_numpy(), folds.reindex(names, fill_value=-1).to_numpy(), size, seed
    )
    splits = sample.pair_open() + sample.speaker_open()
    return sample if all(len(train) for train, _ in splits) else None


def check_sample_size(size: int, transcribed: int) -> None:
    if size and size < FEWEST_PAIRS:
        raise UserError(f"--svr-pairs must be {FEWEST_PAIRS} or more, or 0 for all pairs.")
    every_pair = comb(min(transcribed, MOST_SPEAKERS), 2)
    pairs = min(size or every_pair, every_pair)
    needed = BYTES_A_CELL * pairs**2
    if needed > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        raise UserError(
            f"An SVR on {pairs:,} pairs needs {needed / 1e9:.0f} GB, which is more "
            "than this machine has. Give a smaller --svr-pairs."
        )


def both_features(
    models: Gaussians, spoken: np.ndarray, band: int, pairs: np.ndarray
) -> list[PairFeatures]:
    """Structural features within the band, and absolute ones, standardised on `pairs`."""
    edges = structure_edges(models, spoken, band)
    weight = (1 - ABSOLUTE_SHARE) / max(edges.shape[1], 1)
    return [
        *(standardised(block, pairs, weight) for block in structural_features(edges)),
        standardised(absolute_features(models, spoken), pairs, ABSOLUTE_SHARE / spoken.shape[1]),
    ]


def predict_unseen(
    sample: Sample, features: Sequence[PairFeatures], kernel: np.ndarray
) -> np.ndarray:
    """(speakers, speakers): speaker-open predictions within each fold, and NaN elsewhere."""
    predicted = np.full((len(sample.folds),) * 2, np.nan)
    for fold, (train, _) in enumerate(sample.speaker_open()):
        members = np.flatnonzero(sample.folds == fold)
        model = Svr.fit(kernel, sample.distances, train)
        predicted[np.ix_(members, members)] = predict_among(members, model, sample, features)
    return predicted


def predict_among(
    speakers: np.ndarray, model: Svr, sample: Sample, features: Sequence[PairFeatures]
) -> np.ndarray:
    i, j = np.triu_indices(len(speakers), 1)
    upper = np.zeros((len(speakers), len(speakers)))
    many = len(i) > MOST_EXACT_PAIRS and len(model.support)
    method = model.predict_many if many else model.predict_pairs
    upper[i, j] = method(features, sample.pairs, speakers[np.column_stack([i, j])])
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
