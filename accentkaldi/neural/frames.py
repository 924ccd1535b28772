"""A model's frames for one utterance, and where in the audio they lie. Imports no torch."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

STEP_SECONDS = 0.01
MARGIN_STEPS = 20  # of silence are kept on each side of any sound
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


def without_silence(samples: np.ndarray, rate: int) -> np.ndarray:
    """A mask of the samples to keep: all but the middle of long pauses and silent ends.

    The threshold hangs on the level of the speech and of the noise, not on how much there is of
    either. It is cautious, since to keep a pause costs only time.
    """
    step = round(rate * STEP_SECONDS)
    emphasised = np.diff(samples, prepend=samples[:1])  # hum counts less, and fricatives more
    power = np.square(emphasised[: len(samples) // step * step]).reshape(-1, step).mean(1)
    if len(power) <= 2 * MARGIN_STEPS:
        return np.ones(len(samples), bool)
    level = 10 * np.log10(np.maximum(np.convolve(power, np.ones(3) / 3, "same"), 1e-14))
    loud = np.sort(level)[-2 * MARGIN_STEPS]  # above all but a click or a cough
    noise = np.percentile(level[level > loud - 50], 5)
    sound = level > min(noise + 6, loud - 20)
    keep = np.convolve(sound, np.ones(2 * MARGIN_STEPS + 1), "same") > 0
    return np.pad(keep.repeat(step), (0, len(samples) % step), "edge")


def windows(frames: int) -> list[tuple[range, slice]]:
    """Equal windows: the frames that the model sees, and the part of them that is kept."""
    edges = np.linspace(0, frames, -(-frames // WINDOW_FRAMES) + 1).astype(int)
    result = []
    for start, end in pairwise(edges):
        seen = range(max(start - CONTEXT_FRAMES, 0), min(end + CONTEXT_FRAMES, frames))
        result.append((seen, slice(start - seen.start, end - seen.start)))
    return result
