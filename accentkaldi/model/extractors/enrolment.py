"""Teach an extractor some accents. The shipped ones and a lab's own are taught in this one way.

A speaker is one example. To fit a PLDA, each short piece of their speech is another, so that the
variance within an accent holds the words, the length and the recording too.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import soxr

from accentkaldi.model.back_end import enrol
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.extractors.identification import Summary, points_of
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.tokens.degradation import Degradation

PIECE_SECONDS = 4
TELEPHONE_RATE = 8000
# A run places mostly its own kind of speaker. An extractor meets anyone, so it is stricter.
PARAMETERS = Parameters(members_turned_away=0.15)


def short_pieces(samples: np.ndarray, rate: int) -> list[np.ndarray]:
    return np.array_split(samples, max(round(len(samples) / rate / PIECE_SECONDS), 1))


def is_augmented(seed: int) -> bool:
    """Three pieces in ten also get a degraded copy, so that no accent stands for a microphone."""
    return seed % 10 < 3


def degraded(samples: np.ndarray, rate: int, seed: int) -> np.ndarray:
    """Through a random room, noise and codec, and half of the time in the telephone's band."""
    samples = Degradation.draw(seed)(samples, rate) / np.float32(2**15)
    if seed // 10 % 2:
        samples = soxr.resample(soxr.resample(samples, rate, TELEPHONE_RATE), TELEPHONE_RATE, rate)
    return samples


def as_points(extractor: Extractor, examples: Sequence[Summary]) -> np.ndarray:
    return points_of(extractor, examples, np.arange(len(examples)))


def enrolled(
    extractor: Extractor, points: np.ndarray, examples: pd.DataFrame, parameters: Parameters
) -> Extractor:
    """It then names the examples' accents, and no others. `BackEnd` says what examples are."""
    return replace(extractor, back_end=enrol(extractor.vectors_by, points, examples, parameters))
