"""A model's frames for one utterance, and where in the audio they lie. Imports no torch."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

WINDOW_FRAMES = 600
CONTEXT_FRAMES = 25


@dataclass(frozen=True)
class Frames:
    times: np.ndarray  # (frames,) seconds at the middle of each, with gaps where there is silence
    vectors: np.ndarray  # (frames, width)

    def pool(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The mean frame of each interval, or the nearest frame if it holds none."""
        first, last = np.searchsorted(self.times, [starts, ends])
        nearest = np.searchsorted((self.times[1:] + self.times[:-1]) / 2, (starts + ends) / 2)
        first, last = np.where(last > first, [first, last], [nearest, nearest + 1])
        spans = zip(first, last, strict=True)
        return np.array([self.vectors[a:b].mean(0, dtype=np.float32) for a, b in spans])


def windows(frames: int) -> list[tuple[range, slice]]:
    """Equal windows: the frames that the model sees, and the part of them that is kept."""
    edges = np.linspace(0, frames, -(-frames // WINDOW_FRAMES) + 1).astype(int)
    result = []
    for start, end in pairwise(edges):
        seen = range(max(start - CONTEXT_FRAMES, 0), min(end + CONTEXT_FRAMES, frames))
        result.append((seen, slice(start - seen.start, end - seen.start)))
    return result
