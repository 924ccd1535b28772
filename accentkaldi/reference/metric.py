"""From accents to the distances between them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.metrics.profiles import Profiles
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.accents import Accents
from accentkaldi.model.parameters import Parameters
from accentkaldi.reference.emphasis import Emphasis
from accentkaldi.reference.transcript_model import TranscriptModel

# The kinds of distance: from audio alone; the best there is; and the transcripts' as predicted.
ACOUSTIC, BEST, PREDICTED = "acoustic", "best", "predicted_ipa"

Distances = dict[str, np.ndarray]  # by kind


@dataclass(frozen=True, repr=False)
class Metric:
    parameters: Parameters
    emphasis: Emphasis
    transcript_model: TranscriptModel | None = None

    @classmethod
    def fit(
        cls,
        speakers: Accents,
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

    def compare(self, everyone: Accents, known: Distances) -> tuple[Distances, Profiles]:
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

    def profiles(self, everyone: Accents) -> Profiles:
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
