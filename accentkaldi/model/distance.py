"""The distances between speakers: from their accent vectors, refined by words or phones."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.analysis.profiles import TINY, Profiles, directions, norms
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.back_end import BackEnd, embeddings
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.transcript_model import TranscriptModel

# The kinds of distance: from audio alone; the best there is; and the transcripts' as predicted.
ACOUSTIC, BEST, PREDICTED = "acoustic", "best", "predicted_ipa"

Distances = dict[str, np.ndarray]  # by kind


@dataclass(frozen=True, repr=False)
class AcousticDistance:
    """Two speakers' distance is the mean over items of |u_a - u_b|, where for each speaker

        u = sqrt(|r|) (|v - typical| / scale)^power [sqrt(1 - share) r / |r|, sqrt(share) v / |v|].

    An item is a word of the passage, or else a phone. Here r is its mean residual, and v is the
    accent vector, which keeps what recurs in other speakers and so holds less noise than r.
    """

    share: float
    typical: np.ndarray  # the mean vector of the more ordinary half of the training speakers
    scale: float  # the training speakers' mean distance from it
    power: float
    back_end: BackEnd | None  # if no words are shared: its embedding is then the only item

    @classmethod
    def fit(cls, speakers: Speakers, back_end: BackEnd | None, parameters: Parameters) -> Self:
        lengths, vectors = speakers.filled.mean_lengths(), speakers.vectors
        typical = vectors[lengths <= np.median(lengths)].mean(0)
        away = norms(vectors - typical)
        # Learners lie far from everyone, as their long residuals show. Dialect speakers need not.
        agreement = max(directions(away - away.mean()) @ directions(lengths - lengths.mean()), 0)
        back_end = None if speakers.one_passage else back_end
        share = 1 if back_end else parameters.vector_share
        power = float(agreement) ** 2
        return cls(share, typical, float(away.mean()) + TINY, power, back_end)

    def __call__(self, speakers: Speakers) -> Profiles:
        if self.back_end:
            vectors = embeddings(self.back_end, speakers.points, speakers.names).to_numpy()
            return Profiles([vectors], np.ones((len(vectors), 1), bool))
        items, shared = speakers.filled, self.share**0.5 * directions(speakers.vectors)
        stretch = (norms(speakers.vectors - self.typical) / self.scale) ** self.power
        lengths = (np.sqrt(items.lengths()) * stretch[:, None]).astype(np.float32)
        joined = [
            np.hstack([(1 - self.share) ** 0.5 * directions(item), shared]) * length[:, None]
            for item, length in zip(items.vectors, lengths.T, strict=True)
        ]
        return Profiles(joined, items.spoken)


@dataclass(frozen=True, repr=False)
class Metric:
    parameters: Parameters
    acoustic: AcousticDistance
    transcript_model: TranscriptModel | None = None

    @classmethod
    def fit(
        cls,
        speakers: Speakers,
        back_end: BackEnd | None,
        transcripts: WordDistances | None,
        parameters: Parameters,
        evaluation: Evaluation,
    ) -> Self:
        metric = cls(parameters, AcousticDistance.fit(speakers, back_end, parameters))
        if not transcripts:
            return metric
        acoustic = metric.acoustic(speakers)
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
        acoustic = best = self.acoustic(everyone)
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
        acoustic = self.acoustic(everyone)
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
