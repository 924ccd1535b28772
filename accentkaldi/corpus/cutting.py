"""Cut a long recording at its pauses, into pieces that a recogniser hears at once."""

from collections.abc import Iterator

import numpy as np

from accentkaldi.corpus.audio import Audio
from accentkaldi.corpus.convert import end_of, read_mono
from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.pauses import quietest

RATE = 16000
LONGEST, SHORTEST = 30, 10  # seconds


def pieces(clip: Clip, audio: Audio) -> Iterator[tuple[float, float, np.ndarray]]:
    """Each piece's start, end and samples. Only one is in memory at a time."""
    start, end = clip.start, end_of(clip, audio)
    while end - start > LONGEST:
        samples = read_mono(clip, audio, start, start + LONGEST, RATE)
        latest = min(LONGEST, end - start - SHORTEST)  # so that the last piece is no scrap
        first = round(round(latest / 2, 2) * RATE)
        cut = first + quietest(samples[first : 2 * first], RATE)
        following = round(start + cut / RATE, 2)
        yield start, following, samples[:cut]
        start = following
    yield start, end, read_mono(clip, audio, start, end, RATE)[: LONGEST * RATE]
