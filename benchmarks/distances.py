"""All speaker distances from neural features, against word-by-word dtw-python on the frames.

The baseline is the method of Bartelds et al., timed on a sample of pairs and scaled to them all.
Both get made-up frames of the archive's shape, on one core. Our time includes pooling the frames
and fitting. Needs `pip install dtw-python`.
"""

import argparse
import time
from itertools import pairwise

import numpy as np
import pandas as pd
from dtw import dtw
from threadpoolctl import threadpool_limits

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.distance import Metric
from accentkaldi.model.parameters import DEFAULTS
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.neural.frames import Frames

WORDS, UNITS, WIDTH = 69, 220, 768
WORD_OF_UNIT = np.arange(UNITS) * WORDS // UNITS


def made_up_speaker(number: int) -> tuple[np.ndarray, np.ndarray]:
    """Frames, and the bounds of the phones in them: 90 ms each, on average."""
    random = np.random.default_rng(number)
    bounds = np.append(0, random.integers(2, 8, UNITS).cumsum())
    return random.random((bounds[-1], WIDTH), np.float32), bounds


def our_seconds(speakers: int) -> float:
    seconds, pooled, durations = 0.0, [], []
    for frames, bounds in map(made_up_speaker, range(speakers)):
        began = time.process_time()
        pooled.append(Frames(np.arange(len(frames)), frames).pool(bounds[:-1], bounds[1:]))
        durations.append(np.diff(bounds))
        seconds += time.process_time() - began
    began = time.process_time()
    rows, units = np.indices((speakers, UNITS)).reshape(2, -1)
    table = {"speaker": rows, "unit": units, "start": 0, "end": np.concatenate(durations)}
    table |= {"utterance": rows, "position": WORD_OF_UNIT[units]}
    names = {"word": WORD_OF_UNIT.astype(str), "phone": (np.arange(UNITS) % 39).astype(str)}
    table |= {name: values[units] for name, values in names.items()}
    tokens = Tokens(
        pd.DataFrame(table),
        pd.DataFrame({"slot": WORD_OF_UNIT, **names}),
        pd.DataFrame({"pitch": np.linspace(90, 250, speakers)}),
        np.concatenate(pooled),
    )
    accents = AccentModel.fit(tokens, DEFAULTS).measure(tokens)[1]
    Metric.fit(accents, 1, None, DEFAULTS, Evaluation()).compare(accents, known={})
    return seconds + time.process_time() - began


def dtw_seconds_a_pair(pairs: int) -> float:
    firsts = np.searchsorted(WORD_OF_UNIT, np.arange(1, WORDS))
    speakers = map(made_up_speaker, range(pairs + 1))
    words = [np.split(frames.astype(float), bounds[firsts]) for frames, bounds in speakers]
    began = time.process_time()
    for one, other in pairwise(words):
        for a, b in zip(one, other, strict=True):
            dtw(a, b, distance_only=True)
    return (time.process_time() - began) / pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speakers", type=int, default=409, help="40 or more")
    parser.add_argument("--pairs", type=int, default=100, help="the baseline's sample")
    arguments = parser.parse_args()
    pairs = arguments.speakers * (arguments.speakers - 1) // 2
    with threadpool_limits(1):
        ours, theirs = our_seconds(arguments.speakers), dtw_seconds_a_pair(arguments.pairs) * pairs
    print(f"{arguments.speakers:,} speakers, {pairs:,} pairs")
    print(f"dtw-python {theirs:.0f} CPU s (from {arguments.pairs} pairs), accentkaldi {ours:.1f}")
    print(f"{theirs / ours:.0f} times faster")


if __name__ == "__main__":
    main()
