"""Learn from transcribed speakers how anyone's words would be transcribed.

For each word, kernel ridge regression gives a speaker a weight for each transcribed form. Two
speakers with weights p and q are predicted to lie p' T q apart, where T holds the distances
between the forms. It learns from speakers rather than pairs, so it takes seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import eigh

from accentkaldi.analysis.evaluation import splits_of
from accentkaldi.analysis.kernel_ridge import KernelRidge
from accentkaldi.analysis.profiles import TINY, Profiles, directions, squared_distances
from accentkaldi.analysis.projection import gram
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.parameters import Parameters

FORM_AXES = 16


@dataclass(frozen=True)
class WordRegression:
    transcribed: Profiles  # the transcribed speakers
    words: WordDistances  # their transcripts, with a slot for each item of the profiles
    ridges: list[KernelRidge]
    parameters: Parameters

    @classmethod
    def fit(cls, transcribed: Profiles, words: WordDistances, parameters: Parameters) -> Self:
        used = (transcribed.spoken & (words.forms >= 0)).T
        kernels, penalty = _kernels(transcribed, transcribed, parameters), parameters.word_penalty
        ridges = [KernelRidge.fit(k, penalty, u) for k, u in zip(kernels, used, strict=True)]
        return cls(transcribed, words, ridges, parameters)

    def transcribe(self, speakers: Profiles, strangers: bool = False) -> "Transcriptions":
        """Each speaker is transcribed without the transcript of whoever sounds most like them.

        For a transcribed speaker, or a duplicate of one, that is their own. So everyone is treated
        alike. `strangers` promises that there are no such speakers, and uses every transcript.
        """
        without = None if strangers else speakers.distances(self.transcribed).argmin(1)
        weights = []
        for item, kernel in enumerate(_kernels(speakers, self.transcribed, self.parameters)):
            wrote = self.words.forms[:, item, None] == np.arange(len(self.words.tables[item]))
            weights.append(self.ridges[item].weights(kernel, without) @ wrote.astype(np.float32))
        return Transcriptions(weights, speakers.spoken & self.taught, self.words.tables)

    @cached_property
    def taught(self) -> np.ndarray:
        """Whether anyone's transcript has each word."""
        return np.array([ridge.inverse.any() for ridge in self.ridges])


@dataclass(frozen=True)
class Transcriptions:
    weights: list[np.ndarray]  # for each word, (speakers, forms)
    known: np.ndarray  # (speakers, words)
    tables: list[np.ndarray]  # for each word, (forms, forms)

    def distances(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """The expected transcript distance, as (rows, speakers); NaN with no word in common."""
        known = self.known.astype(np.float32)
        total, shared = np.zeros((len(known[rows]), len(known)), np.float32), known[rows] @ known.T
        for weights, table, mask in zip(self.weights, self.tables, known.T, strict=True):
            said = weights * mask[:, None]
            total += said[rows] @ table @ said.T
        return np.maximum(total, 0) / np.where(shared > 0, shared, np.nan)

    def improve(
        self, acoustic: Profiles, transcribed: np.ndarray, parameters: Parameters
    ) -> Profiles:
        """Profiles whose distances follow the transcripts, and yet are zero between copies.

        The expected distance p' T q is the squared distance between two points, plus a spread
        p' T p / 2 for each speaker. The spread would keep a speaker apart from their own copy.
        Here it becomes the length of a vector that points the way the speaker's audio does,
        stretched for speakers who are predicted to lie far from the `transcribed` (their rows).
        """
        far = np.ma.masked_invalid(self.distances(transcribed)).mean(0).filled(0)
        scale = far[transcribed].mean() + TINY  # so the unit of the transcripts does not matter
        usual_sound = (acoustic[transcribed].lengths() ** 2).mean() + TINY
        vectors = []
        for item, (weights, table) in enumerate(zip(self.weights, self.tables, strict=True)):
            sound, table = acoustic.vectors[item], 2 * table / scale
            spread = np.maximum(((weights @ table) * weights).sum(1) / 2, 0)
            heard = (sound**2).sum(1) / usual_sound
            square = (spread + heard) * far / scale
            point = parameters.form_weight**0.5 * weights @ _form_positions(table)
            both = np.hstack([point, np.sqrt(square)[:, None] * directions(sound)])
            vectors.append((both * acoustic.spoken[:, [item]]).astype(np.float32))
        return Profiles(vectors, acoustic.spoken)


def out_of_fold(
    transcribed: Profiles, words: WordDistances, folds: np.ndarray, parameters: Parameters
) -> np.ndarray:
    """Predictions within each fold from the other folds' transcripts; NaN across folds."""
    predicted = np.full((len(folds), len(folds)), np.nan)
    for train, test in splits_of(folds):
        seen = words.select([words.speakers[row] for row in train])
        model = WordRegression.fit(transcribed[train], seen, parameters)
        heard = model.transcribe(transcribed[test], strangers=True)
        predicted[np.ix_(test, test)] = heard.distances()
    return predicted


def _kernels(
    speakers: Profiles, transcribed: Profiles, parameters: Parameters
) -> Iterator[np.ndarray]:
    """For each word: how alike it sounds, plus how alike the speakers sound throughout."""
    widths = parameters.kernel_width * 2 * (transcribed.lengths() ** 2).mean(0) + TINY
    words = list(zip(speakers.vectors, transcribed.vectors, widths, strict=True))
    # Not Profiles.distances: a mean over shared words is no kernel, and the fit would be unstable.
    throughout = np.exp(-sum(squared_distances(a, b) for a, b, _ in words) / widths.sum())
    for a, b, width in words:
        yield np.exp(-squared_distances(a, b) / width) + parameters.other_words * throughout


def _form_positions(table: np.ndarray) -> np.ndarray:
    """Points whose squared distances are close to the table's entries."""
    if not len(table):
        return np.zeros((0, 0))
    largest = max(len(table) - FORM_AXES, 0), len(table) - 1
    values, vectors = eigh(gram(np.sqrt(table)), subset_by_index=largest)
    return vectors * np.sqrt(np.maximum(values, 0))
