"""Run a speech model over recordings of any length."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Protocol

import numpy as np
import soxr

from accentkaldi.corpus.audio.pauses import without_silence
from accentkaldi.grouping import in_batches
from accentkaldi.neural.checkpoint import Checkpoint
from accentkaldi.neural.frames import Frames, windows
from accentkaldi.neural.threads import thread_pool
from accentkaldi.neural.whisper import Whisper

CPU_BATCH_SECONDS, GPU_BATCH_SECONDS = 6, 300


class SpeechNetwork(Protocol):
    rate: int
    hop: int  # samples between frames
    reach: int  # samples that a frame is made from

    def widen(self, samples: np.ndarray) -> np.ndarray:
        """Prepare audio in which the upper half of the spectrum is empty."""

    def scale(self, speech: np.ndarray) -> np.ndarray:
        """Bring a whole recording to the level that the model expects."""

    def __call__(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each (samples,) to (frames, width), whatever the others are."""


class Encoder:
    def __init__(self, checkpoint: Checkpoint, gpu: str | None = None, threads: int = 1) -> None:
        """`gpu` is a device of PyTorch, such as cuda:1."""
        self.pool = thread_pool(threads)
        self.model: SpeechNetwork
        if checkpoint.family == "whisper":
            self.model = Whisper(checkpoint, gpu)
        else:
            from accentkaldi.neural.wav2vec2 import Wav2Vec2  # which imports transformers

            self.model = Wav2Vec2(checkpoint, gpu)
        self.batch = self.model.rate * (GPU_BATCH_SECONDS if gpu else CPU_BATCH_SECONDS)

    def __call__(self, samples: np.ndarray, rate: int) -> Frames:
        return self.together([(samples, rate)])[0]

    def together(self, recordings: Iterable[tuple[np.ndarray, int]]) -> list[Frames]:
        """The frames of each mono recording. The model's memory depends only on the batch."""
        cut = [self._cut(*recording) for recording in recordings]
        batches = in_batches((audio for _, parts in cut for audio, _ in parts), len, self.batch)
        found = chain.from_iterable(self.pool.map(self.model, batches))
        return [
            Frames(
                times, np.concatenate([next(found)[kept] for _, kept in parts], dtype=np.float16)
            )
            for times, parts in cut
        ]

    def _cut(
        self, samples: np.ndarray, rate: int
    ) -> tuple[np.ndarray, list[tuple[np.ndarray, slice]]]:
        """The times of the frames; and each window's audio, with the frames that are kept."""
        model, hop, reach = self.model, self.model.hop, self.model.reach
        samples = soxr.resample(samples.astype(np.float32), rate, model.rate)
        samples = np.pad(samples, (0, max(reach - len(samples), 0)))
        if 2 * rate == model.rate:
            samples = model.widen(samples)
        kept = np.flatnonzero(without_silence(samples, model.rate))
        speech = model.scale(samples[kept])
        count = (len(speech) - reach) // hop + 1
        return kept[np.arange(count) * hop + reach // 2] / model.rate, [
            (speech[seen.start * hop : seen[-1] * hop + reach], wanted)
            for seen, wanted in windows(count)
        ]
