"""Run a speech model over a recording of any length."""

from typing import Protocol

import numpy as np
import soxr
import torch

from accentkaldi.corpus.pauses import without_silence
from accentkaldi.neural.checkpoint import Checkpoint
from accentkaldi.neural.frames import Frames, windows
from accentkaldi.neural.wav2vec2 import Wav2Vec2
from accentkaldi.neural.whisper import Whisper


class Model(Protocol):
    rate: int
    hop: int  # samples between frames
    reach: int  # samples that a frame is made from

    def widen(self, samples: np.ndarray) -> np.ndarray:
        """Prepare audio in which the upper half of the spectrum is empty."""

    def scale(self, speech: np.ndarray) -> np.ndarray:
        """Bring a whole recording to the level that the model expects."""

    def __call__(self, window: torch.Tensor) -> torch.Tensor:
        """(samples,) to (frames, width)."""


class Encoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        family = Whisper if checkpoint.family == "whisper" else Wav2Vec2
        self.model: Model = family(checkpoint, on_cpu=self.device == "cpu").to(self.device)

    @torch.inference_mode()
    def __call__(self, samples: np.ndarray, rate: int) -> Frames:
        """The frames of mono audio. Memory depends on the window, not on the recording."""
        model, hop, reach = self.model, self.model.hop, self.model.reach
        samples = soxr.resample(samples.astype(np.float32), rate, model.rate)
        samples = np.pad(samples, (0, max(reach - len(samples), 0)))
        if 2 * rate == model.rate:
            samples = model.widen(samples)
        kept = np.flatnonzero(without_silence(samples, model.rate))
        speech = model.scale(samples[kept])
        count = (len(speech) - reach) // hop + 1
        parts = []
        for seen, wanted in windows(count):
            window = torch.from_numpy(speech[seen.start * hop : seen[-1] * hop + reach])
            parts.append(model(window.to(self.device))[wanted].half().cpu().numpy())
        middles = kept[np.arange(count) * hop + reach // 2]
        return Frames(middles / model.rate, np.concatenate(parts))
