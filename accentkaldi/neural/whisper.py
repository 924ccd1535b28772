"""The frames of OpenAI's Whisper, at one layer of its encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from accentkaldi.neural.checkpoint import Checkpoint
from accentkaldi.neural.kernels import CpuKernels, Kernels
from accentkaldi.neural.whisper_layers import FFT_SIZE, MEL_HOP, RATE, AudioEncoder, Weights


class Whisper:
    """Unlike Whisper's own front end, this pads no window to 30 s, which would cost most of
    the time. Each frame is normalised, since a few dimensions grow very large in some frames."""

    rate, hop, reach = RATE, 2 * MEL_HOP, FFT_SIZE

    def __init__(self, checkpoint: Checkpoint, gpu: str | None = None) -> None:
        kernels: Kernels = CpuKernels(checkpoint.eight_bits)
        if gpu:
            from accentkaldi.neural.gpu_kernels import GpuKernels

            kernels = GpuKernels(gpu)
        self.encoder = AudioEncoder(Weights(Path(checkpoint.folder), kernels), checkpoint.layer)
        ones = np.ones(checkpoint.width, np.float32)
        self.norm = kernels.norm(ones, 0 * ones)

    def widen(self, samples: np.ndarray) -> np.ndarray:
        return samples  # it learnt from telephone speech too

    def scale(self, speech: np.ndarray) -> np.ndarray:
        return speech  # it learnt from audio of any level

    def __call__(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        return self.encoder([self.encoder.embed(window) for window in windows], self.norm)
