"""A model with its lexicon, ready to align utterances."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from accentkaldi.kaldi.alignment import Alignment, align
from accentkaldi.kaldi.graphs import text_graph
from accentkaldi.kaldi.lang import NOISE_ID, Lang, Pronunciation
from accentkaldi.kaldi.model import Model

LEAST_FIT = -100.0


class Aligner:
    def __init__(self, model: Model, lang: Lang) -> None:
        self.model, self.lang = model, lang
        self._graph = lru_cache(64)(lambda text: text_graph(model, lang, lang.choices(text)))

    @classmethod
    def read(cls, directory: Path) -> Self:
        return cls(Model.read(directory / "final.mdl"), Lang.read(directory))

    def align(self, text: Sequence[str], log_likelihoods: np.ndarray) -> Alignment | None:
        return align(self.model, self._graph(tuple(text)), log_likelihoods)

    def is_convincing(
        self, alignment: Alignment, text: Sequence[str], log_likelihoods: np.ndarray
    ) -> bool:
        return alignment.covers(text) and self.fit(alignment, log_likelihoods) > LEAST_FIT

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
