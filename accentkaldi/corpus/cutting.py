"""Cut a long recording at its pauses, into pieces that a recogniser hears at once."""

from collections.abc import Iterator

import numpy as np

from accentkaldi.corpus.audio import Audio
from accentkaldi.corpus.convert import end_of, read_mono
from accentkaldi.corpus.listing import Clip

RATE, STEP = 16000, 160  # samples a second, and in each 10 ms
LONGEST, SHORTEST = 30, 10  # seconds
PAUSE_STEPS = 30  # longer than the closure of a stop


def pieces(clip: Clip, audio: Audio) -> Iterator[tuple[float, float, np.ndarray]]:
    """Each piece's start, end and samples. Only one is in memory at a time."""
    start, end = clip.start, end_of(clip, audio)
    while end - start > LONGEST:
        samples = read_mono(clip, audio, start, start + LONGEST, RATE)
        latest = min(LONGEST, end - start - SHORTEST)  # so that the last piece is no scrap
        cut = quietest(samples[: round(latest * RATE)], after=latest / 2)
        following = round(start + cut / RATE, 2)
        yield start, following, samples[:cut]
        start = following
    yield start, end, read_mono(clip, audio, start, end, RATE)[: LONGEST * RATE]


def quietest(samples: np.ndarray, after: float) -> int:
    """The sample in the middle of the quietest stretch that begins later than `after` seconds."""
    first = round(after * RATE / STEP)
    power = samples[: len(samples) // STEP * STEP].reshape(-1, STEP).var(1)[first:]
    stretches = np.convolve(power, np.hanning(PAUSE_STEPS), "valid")
    return (first + int(stretches.argmin()) + PAUSE_STEPS // 2) * STEP
