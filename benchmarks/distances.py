"""All speaker distances from neural features, against word-by-word dtw-python on the frames.

The baseline is the method of Bartelds et al., timed on a sample of pairs and scaled to them all.
Both get made-up frames of the archive's shape, on one core. Our time includes pooling the frames
and fitting. Needs `pip install dtw-python`.
"""

import argparse
import time
from itertools import pairwise

import numpy as np
from dtw import dtw
from threadpoolctl import threadpool_limits

from accentkaldi.analysis.accent_factors import AccentFactors
from accentkaldi.analysis.accent_space import AccentSpace, speaker_tempo, without_voice
from accentkaldi.analysis.tokens import Tokens
from accentkaldi.metrics.profiles import Profiles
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
    vectors, contexts = np.concatenate(pooled), np.empty((0, len(rows)), str)
    tokens = Tokens(vectors, np.concatenate(durations), rows, units, (speakers, UNITS), contexts)
    space = AccentSpace.fit(tokens, np.linspace(90, 250, speakers))
    coordinates, spoken = tokens.by_unit(space.locate(tokens)), tokens.spoken()
    tempo = speaker_tempo(coordinates, spoken)
    accents = without_voice(coordinates, space.voice, tempo[:, None])
    profiles = Profiles.of_units(accents, spoken, WORD_OF_UNIT)
    similarities = profiles.similarities(profiles)
    factors = AccentFactors.fit(similarities, profiles.mean_lengths())
    profiles = factors.emphasise(profiles, factors.scores(similarities), tempo)
    profiles.distances(profiles)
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
