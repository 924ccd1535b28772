"""The distances between speakers: from their accent vectors, refined by words or phones."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.analysis.profiles import TINY, Profiles, directions
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.transcript_model import TranscriptModel

# The kinds of distance: from audio alone; the best there is; and the transcripts' as predicted.
ACOUSTIC, BEST, PREDICTED = "acoustic", "best", "predicted_ipa"

Distances = dict[str, np.ndarray]  # by kind


@dataclass(frozen=True, repr=False)
class Emphasis:
    """An accent recurs in other speakers, whereas a noisy room or a slip of the tongue does not.

    So each item is turned towards its speaker's accent vector, the further the more speakers the
    factors have heard. In a passage it is also stretched by how unusual the speaker is.
    """

    share: float  # of the accent vector in an item's direction
    exponent: float  # of an item's length; at 0 only directions count
    typical: np.ndarray  # the mean vector of the more ordinary half of the training speakers
    scale: float  # their mean distance from it
    by_length: np.ndarray  # (2,): that distance, as a line in the length of a speaker's residuals
    powers: np.ndarray  # (2,): of the stretches by that distance, and by slow speech

    @classmethod
    def fit(cls, speakers: Speakers, trust: float, parameters: Parameters) -> Self:
        """`trust` in the factors is from 0 to 1."""
        lengths, vectors = speakers.filled.mean_lengths(), speakers.vectors
        typical = vectors[lengths <= np.median(lengths)].mean(0)
        away = np.linalg.norm(vectors - typical, axis=1)
        line = np.linalg.lstsq(np.c_[lengths, np.ones(len(away))], away)[0]
        share = trust * (parameters.passage_share if speakers.one_passage else 1)
        exponent = 1 if speakers.one_passage else 1 - trust
        blank = cls(share, exponent, typical, float(away.mean()) + TINY, line, np.zeros(2))
        # Learners are slow and far from typical, but dialect speakers need be neither.
        strength, tempo = (_agreement(values, lengths) for values in (away, np.log(speakers.tempo)))
        powers = parameters.strength_power * strength**2, parameters.tempo_power * tempo
        return replace(blank, powers=np.array(powers) * min(trust / parameters.passage_share, 1))

    def __call__(self, speakers: Speakers, parameters: Parameters) -> Profiles:
        """An item's own length enters by its root, so that one odd word counts for less."""
        profiles = speakers.filled
        # The vector of a few words is mostly the prior, and then the residuals' lengths tell more.
        measured = np.linalg.norm(speakers.vectors - self.typical, axis=1)
        expected = np.polyval(self.by_length, profiles.mean_lengths()).clip(0)
        away = (measured + speakers.variance * (expected - measured)) / self.scale
        stretch = np.hypot(away, parameters.least_strength) ** self.powers[0]
        stretch *= speakers.tempo ** self.powers[1]
        lengths = (np.sqrt(profiles.lengths()) * stretch[:, None]) ** self.exponent
        shared = self.share**0.5 * directions(speakers.vectors)
        vectors = [
            np.hstack([(1 - self.share) ** 0.5 * directions(item), shared]) * length[:, None]
            for item, length in zip(profiles.vectors, lengths.T.astype(np.float32), strict=True)
        ]
        return Profiles(vectors, profiles.spoken)


@dataclass(frozen=True, repr=False)
class Metric:
    parameters: Parameters
    emphasis: Emphasis
    transcript_model: TranscriptModel | None = None

    @classmethod
    def fit(
        cls,
        speakers: Speakers,
        trust: float,
        transcripts: WordDistances | None,
        parameters: Parameters,
        evaluation: Evaluation,
    ) -> Self:
        metric = cls(parameters, Emphasis.fit(speakers, trust, parameters))
        if not transcripts:
            return metric
        acoustic = metric.emphasis(speakers, parameters)
        learnt = TranscriptModel.fit(speakers, acoustic, transcripts, parameters, evaluation)
        return replace(metric, transcript_model=learnt)

    @property
    def learned(self) -> bool:
        """Whether the best distance owes anything to transcripts."""
        return bool(self.transcript_model and self.transcript_model.improves_map)

    def compare(self, everyone: Speakers, known: Distances) -> tuple[Distances, Profiles]:
        """The square matrices of everyone, and the profiles behind the best of them.

        The training speakers come first. Any distances between them are taken from `known`.
        """
        new = slice(len(known.get(BEST, ())), None)
        acoustic = best = self.emphasis(everyone, self.parameters)
        rows = dict.fromkeys((ACOUSTIC, BEST), acoustic[new].distances(acoustic))
        if self.transcript_model:
            heard = self.transcript_model.transcribe(everyone, self.parameters)
            rows[PREDICTED] = heard.distances(new)
            if self.learned:
                best = heard.improve(acoustic, self.transcript_model.transcribed, self.parameters)
                rows[BEST] = best[new].distances(best)
        return {kind: _completed(known.get(kind), found) for kind, found in rows.items()}, best

    def profiles(self, everyone: Speakers) -> Profiles:
        """Those behind the best distance. The training speakers come first."""
        acoustic = self.emphasis(everyone, self.parameters)
        if not (self.transcript_model and self.learned):
            return acoustic
        heard = self.transcript_model.transcribe(everyone, self.parameters)
        return heard.improve(acoustic, self.transcript_model.transcribed, self.parameters)


def _completed(known: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """A symmetric matrix, from its first corner and its last rows."""
    if known is not None:
        rows = np.vstack([np.pad(known, ((0, 0), (0, len(rows)))), rows])
    lower = np.tril(rows, -1).astype(float)
    return lower + lower.T


def _agreement(a: np.ndarray, b: np.ndarray) -> float:
    """Pearson's r, or 0 if that is negative or either is constant."""
    return max(float(directions(a - a.mean()) @ directions(b - b.mean())), 0)
