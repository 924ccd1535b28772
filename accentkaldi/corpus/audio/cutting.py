"""Cut a long recording at its pauses, into pieces that a recogniser hears at once."""

from collections.abc import Callable, Iterator

import numpy as np

from accentkaldi.corpus.audio.convert import end_of, read_mono
from accentkaldi.corpus.audio.decoding import Audio
from accentkaldi.corpus.audio.pauses import quietest
from accentkaldi.corpus.listing import Clip

RATE = 16000
LONGEST_SECONDS, SHORTEST_SECONDS = 30, 10

Piece = tuple[float, float, np.ndarray]  # its start, end and samples


def pieces(clip: Clip, audio: Audio) -> Iterator[Piece]:
    """Only one is in memory at a time."""
    return _cut(clip.start, end_of(clip, audio), lambda a, b: read_mono(clip, audio, a, b, RATE))


def pieces_of(samples: np.ndarray, offset: float, start: float, end: float) -> Iterator[Piece]:
    """The same, of a stretch of samples that begin `offset` seconds into their recording."""

    def read(a: float, b: float) -> np.ndarray:
        return samples[max(round((a - offset) * RATE), 0) : round((b - offset) * RATE)]

    return _cut(start, end, read)


def _cut(start: float, end: float, read: Callable[[float, float], np.ndarray]) -> Iterator[Piece]:
    while end - start > LONGEST_SECONDS:
        samples = read(start, start + LONGEST_SECONDS)
        # The last piece must be no scrap.
        latest = min(LONGEST_SECONDS, end - start - SHORTEST_SECONDS)
        first = round(round(latest / 2, 2) * RATE)
        cut = first + quietest(samples[first : 2 * first], RATE)
        following = round(start + cut / RATE, 2)
        yield start, following, samples[:cut]
        start = following
    yield start, end, read(start, end)[: LONGEST_SECONDS * RATE]
