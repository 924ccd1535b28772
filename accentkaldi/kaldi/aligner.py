"""A model with its lexicon, ready to align utterances."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from accentkaldi.kaldi.alignment import Alignment, align
from accentkaldi.kaldi.features import widen
from accentkaldi.kaldi.graphs import Detours, text_graph
from accentkaldi.kaldi.lang import NOISE_ID, SILENCE_ID, STATES, Lang
from accentkaldi.kaldi.model import AcousticModel

# To be trained on, each hundredth of the text left out must be made up for by 0.1 nats a frame.
FIT_TO_SKIP_ALL_NATS = 10.0
QUIET_DEVIATIONS = -0.5  # of C0, among the speaker's speech
PAUSE_MARGIN_FRAMES, PAUSE_BONUS_NATS = 18, 2.0


def in_pause(features: np.ndarray) -> np.ndarray:
    """The frames deep in a pause, which those of a stop's closure are not."""
    return ~widen(features[:, 0] > QUIET_DEVIATIONS, PAUSE_MARGIN_FRAMES)


class Aligner:
    def __init__(self, model: AcousticModel, lang: Lang) -> None:
        self.model, self.lang = model, lang
        self._graph = lru_cache(64)(
            lambda text, detours: text_graph(model, lang.spell, text, lang.choices(text), detours)
        )

    @classmethod
    def read(cls, directory: Path) -> Self:
        return cls(AcousticModel.read(directory / "final.mdl"), Lang.read(directory))

    def scores(self, features: np.ndarray, posteriors: np.ndarray | None = None) -> np.ndarray:
        """Log likelihoods plus any log `posteriors` of the phones. Silence is best in a pause."""
        scores = self.model.log_likelihoods(features)
        if posteriors is not None:
            scores += posteriors[:, self.model.pdfs.ravel().argsort() // STATES]
        pause = np.flatnonzero(in_pause(features))
        best = scores[pause].max(1, keepdims=True)
        scores[np.ix_(pause, self.model.pdfs[SILENCE_ID - 1])] = best + PAUSE_BONUS_NATS
        return scores

    def align(
        self,
        text: Sequence[str],
        log_likelihoods: np.ndarray,
        detours: Detours = "skips",
        widest: float = np.inf,
    ) -> Alignment | None:
        return align(self.model, self._graph(tuple(text), detours), log_likelihoods, widest)

    def is_worth_learning(
        self, alignment: Alignment, text: Sequence[str], log_likelihoods: np.ndarray
    ) -> bool:
        skipped = 1 - len(alignment.words) / len(text)
        fit = self.fit(alignment, log_likelihoods)
        return alignment.covers(text) and fit > FIT_TO_SKIP_ALL_NATS * skipped

    def fit(
        self, alignment: Alignment, log_likelihoods: np.ndarray, part: slice = slice(None)
    ) -> float:
        """Nats a frame by which the text explains the speech better than the noise phone does."""
        ids = alignment.transition_ids[part]
        speech = self.model.phone_of[ids] >= NOISE_ID
        frames = log_likelihoods[part][speech]
        on_path = frames[np.arange(len(frames)), self.model.pdf_of[ids[speech]]]
        anything = frames[:, self.model.pdfs[NOISE_ID - 1]].max(1)
        return float((on_path - anything).sum() / max(len(frames), 1))
