"""How much nearer to the average a few words seem than they are, and the correction for it.

The accent space takes each speaker's own mean out of their tokens. From a few words that mean
holds some of the words themselves, so without this a short clip would sound less accented.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.metrics.profiles import TINY
from accentkaldi.reference.space import AccentSpace
from accentkaldi.tokens.table import Tokens

SAMPLE_TOKENS = 8000
LENGTHS = (1, 2, 4, 8, 16, 32, 64)  # in words
LEAST_RATIO = 0.3


@dataclass(frozen=True)
class Shortfall:
    words: np.ndarray  # rising; the last is enough to need no correction
    ratios: np.ndarray  # of the tokens' lengths from so many words, to those from all

    @classmethod
    def fit(cls, space: AccentSpace, landmarks: Tokens) -> Self:
        """Cut some landmarks' speech into runs of words, and locate each as a speaker."""
        step = max(len(landmarks.table) // SAMPLE_TOKENS, 1)
        tokens = landmarks.select(landmarks.speakers.index[::step])
        enough = 0.8 * np.median(landmarks.word_counts)
        words = [length for length in LENGTHS if length < 0.7 * enough]
        whole = _mean_length(space, tokens) + TINY
        ratios = [_mean_length(space, _in_runs(tokens, length)) / whole for length in words]
        return cls(np.array([*words, enough]), np.clip([*ratios, 1], LEAST_RATIO, 1))

    def corrected(self, tokens: Tokens, points: np.ndarray) -> np.ndarray:
        ratios = np.interp(np.log(tokens.word_counts), np.log(self.words), self.ratios)
        corrected = points.copy()
        corrected[:, :-1] /= ratios[tokens.speaker, None]  # the last is duration
        return corrected


def _mean_length(space: AccentSpace, tokens: Tokens) -> float:
    return float(np.linalg.norm(space.locate(tokens)[:, :-1], axis=1).mean())


def _in_runs(tokens: Tokens, length: int) -> Tokens:
    turn = tokens.word - pd.Series(tokens.word).groupby(tokens.speaker).transform("min")
    run = tokens.table.groupby([tokens.speaker, turn.to_numpy() // length]).ngroup()
    speakers = pd.DataFrame(index=range(run.max() + 1))
    return replace(tokens, table=tokens.table.assign(speaker=run), speakers=speakers)
