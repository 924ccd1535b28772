"""Which phone a frame of the speech model is, with no text: linear discriminant analysis."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from accentkaldi.corpus.utterances import FRAME_SECONDS
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.neural.frames import Frames

SILENCE = ""
SHRINKAGE = 0.01  # of the mean variance, added in every direction
SHORTEST_TOKEN_FRAMES = 2


@dataclass(frozen=True, repr=False)
class PhoneClassifier:
    phones: pd.Index  # the first is SILENCE
    weights: np.ndarray  # (width, phones)
    biases: np.ndarray  # (phones,)
    aligns: bool = False  # whether it helped to align the tokens that it goes with

    @classmethod
    def fit(cls, phones: pd.Index, aligned: Iterable[tuple[Frames, pd.DataFrame]]) -> Self:
        """From utterances' frames, each with its tokens. A frame in no token is silence."""
        phones = phones.insert(0, SILENCE)
        counts, sums, products = np.zeros(len(phones)), np.zeros(()), np.zeros(())
        for frames, tokens in aligned:
            at = frames.times / FRAME_SECONDS
            row = np.searchsorted(tokens["start"], at, "right") - 1
            inside = (row >= 0) & (at < tokens["end"].to_numpy()[row])
            labels = np.eye(len(phones))[phones.get_indexer(tokens["phone"])[row] * inside]
            vectors = frames.vectors.astype(np.float32)
            counts, sums = counts + labels.sum(0), sums + labels.T @ vectors
            products = products + vectors.T @ vectors
        means = sums / counts[:, None]
        within = (products - means.T @ sums) / counts.sum()
        within += SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
        weights = np.linalg.solve(within, means.T)
        biases = np.log(counts / counts.sum()) - (means.T * weights).sum(0) / 2
        return cls(phones, weights.astype(np.float32), biases.astype(np.float32))

    @classmethod
    def read(cls, path: Path) -> Self:
        saved = read_arrays(path)
        return cls(
            pd.Index(saved["phones"]), saved["weights"], saved["biases"], bool(saved["aligns"])
        )

    def write(self, path: Path, **more: np.ndarray) -> None:
        write_arrays(path, **vars(self) | {"phones": self.phones.to_numpy(str)}, **more)

    def log_posteriors(self, frames: Frames, scale: float = 1) -> np.ndarray:
        """(frames, phones). The logits are too sure of themselves, and `scale` tempers them."""
        return log_softmax(scale * (frames.vectors @ self.weights + self.biases), axis=1)

    def tokens(self, frames: Frames) -> tuple[pd.DataFrame, np.ndarray]:
        """Each run of frames with the same likeliest phone: its row, and its mean frame.

        A row has the `phone`, and its `start` and `end` in Kaldi's frames.
        """
        best = self.log_posteriors(frames).argmax(1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        lengths = np.diff(starts, append=len(best))
        means = np.add.reduceat(frames.vectors, starts, dtype=np.float32) / lengths[:, None]
        hop = np.diff(frames.times).min(initial=1)
        start = (frames.times[starts] - hop / 2) / FRAME_SECONDS
        edges = np.round([start, start + lengths * hop / FRAME_SECONDS]).astype(int)
        table = {"phone": self.phones[best[starts]], "start": edges[0], "end": edges[1]}
        kept = (best[starts] > 0) & (lengths >= SHORTEST_TOKEN_FRAMES)
        return pd.DataFrame(table)[kept].reset_index(drop=True), means[kept].astype(np.float16)
