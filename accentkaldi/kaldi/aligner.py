"""A model with its lexicon, ready to align utterances."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.kaldi.alignment import Alignment, align
from accentkaldi.kaldi.features import widen
from accentkaldi.kaldi.graphs import text_graph
from accentkaldi.kaldi.lang import NOISE_ID, SILENCE_ID, Lang
from accentkaldi.kaldi.model import Model

# Each hundredth of the text left out must be made up for by 0.1 nats a frame of fit. Readers of
# the right text fit by 2 to 9, and leave out little; of a wrong text, by under 4, and much.
FIT_TO_SKIP_ALL = 10.0
QUIET = -0.5  # C0, in standard deviations of the speaker's speech
PAUSE_MARGIN, PAUSE_BONUS = 18, 2.0  # frames from anything louder; nats


class Aligner:
    def __init__(self, model: Model, lang: Lang, faithful: bool = False) -> None:
        self.model, self.lang = model, lang
        self._graph = lru_cache(64)(
            lambda text: text_graph(model, lang, lang.choices(text), faithful)
        )

    @classmethod
    def read(cls, directory: Path) -> Self:
        return cls(Model.read(directory / "final.mdl"), Lang.read(directory))

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Log likelihoods, with silence the best deep in a pause, which a stop's closure is not."""
        scores = self.model.log_likelihoods(features)
        pause = np.flatnonzero(~widen(features[:, 0] > QUIET, PAUSE_MARGIN))
        best = scores[pause].max(1, keepdims=True)
        scores[np.ix_(pause, self.model.pdfs[SILENCE_ID - 1])] = best + PAUSE_BONUS
        return scores

    def align(self, text: Sequence[str], log_likelihoods: np.ndarray) -> Alignment | None:
        return align(self.model, self._graph(tuple(text)), log_likelihoods)

    def is_convincing(
        self, alignment: Alignment, text: Sequence[str], log_likelihoods: np.ndarray
    ) -> bool:
        skipped = 1 - len(alignment.words) / len(text)
        fit = self.fit(alignment, log_likelihoods)
        return alignment.covers(text) and fit > FIT_TO_SKIP_ALL * skipped

    def fit(self, alignment: Alignment, log_likelihoods: np.ndarray) -> float:
        """Nats a frame by which the text explains the speech better than the noise phone does."""
        speech = self.model.phone_of[alignment.transition_ids] >= NOISE_ID
        frames = log_likelihoods[speech]
        on_path = frames[
            np.arange(len(frames)), self.model.pdf_of[alignment.transition_ids[speech]]
        ]
        anything = frames[:, self.model.pdfs[NOISE_ID - 1]].max(1)
        return float((on_path - anything).sum() / max(len(frames), 1))

    def convert(
        self,
        alignment: Alignment,
        other: Self,
        text: Sequence[str],
        rename: Callable[[str, Pronunciation], Pronunciation],
    ) -> Alignment:
        """The same frames in another aligner's phones and transition ids."""
        ids = alignment.transition_ids
        phones = self.model.phone_of[ids]
        words = [w._replace(phones=rename(text[w.position], w.phones)) for w in alignment.words]
        for word in words:
            for phone, (start, _, _, end) in zip(word.phones, word.bounds, strict=True):
                phones[start:end] = other.lang.phone_id[phone]
        loops = self.model.is_loop[ids].astype(int)
        return Alignment(other.model.transition_id[phones, self.model.state_of[ids], loops], words)
