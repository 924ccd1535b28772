"""The two published models that tell voices apart, on mono audio at 16 kHz."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from accentkaldi.analysis.profiles import directions
from accentkaldi.neural.kernels import compile_graph, open_graph
from accentkaldi.neural.voice_files import read_voice_weights
from accentkaldi.neural.whisper_layers import FFT_SIZE, RATE, mel_filters, mel_power

HOP, REACH = 270, 991  # samples between the segmentation's frames, and that each is made from
FRAME_SECONDS = HOP / RATE
WINDOW = 10 * RATE
LEVEL = 10 ** (-30 / 20)  # the RMS that the encoder learnt from
LSTM = """
lstm (float[T, B, I] x) => (float[T, B, H] y) <int64[1] direction = {1}> {
    states = LSTM<hidden_size=256>(x, weight, recurrence, bias)
    y = Squeeze(states, direction)
}"""

# Its first frame, and (frames, 7): the chances of nobody, of speakers 1 to 3, and of their pairs.
Window = tuple[int, np.ndarray]


class Segmentation:
    """pyannote's: Plaquet and Bredin, "Powerset multi-class cross entropy loss for neural speaker
    diarization". A speaker's number holds only within a window."""

    def __init__(self, file: Path) -> None:
        self.model = open_graph(file.read_bytes())

    def __call__(self, samples: np.ndarray) -> list[Window]:
        """Windows that overlap by half or more. Frame n is centred on row n of `by_frame`."""
        spare, windows = max(len(samples) - WINDOW, 0), []
        for first in np.linspace(0, spare // HOP, 1 + -(-2 * spare // WINDOW), dtype=int):
            window = samples[first * HOP :][:WINDOW]
            padded = np.pad(window, ((REACH - HOP) // 2, WINDOW + REACH // 2 - len(window)))
            chances = np.exp(self.model(padded.astype(np.float32)[None, None])[0])
            windows.append((first, chances[: len(window) // HOP]))
        return windows


class VoiceEncoder:
    """Resemblyzer's: Wan et al., "Generalized End-to-End Loss for Speaker Verification"."""

    def __init__(self, file: Path) -> None:
        weights = read_voice_weights(file)

        def gates(name: str) -> np.ndarray:
            entry, forget, cell, output = np.split(weights[f"lstm.{name}"], 4)
            return np.concatenate([entry, output, forget, cell])[None]  # in the order of ONNX

        self.layers = [
            compile_graph(
                LSTM,
                weight=gates(f"weight_ih_l{n}"),
                recurrence=gates(f"weight_hh_l{n}"),
                bias=np.hstack([gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")]),
            )
            for n in range(3)
        ]
        self.weight, self.bias = weights["linear.weight"], weights["linear.bias"]
        self.filters = mel_filters(40)

    def __call__(self, chunks: Sequence[np.ndarray]) -> np.ndarray:
        """A vector of length 1 for each chunk of up to 1.6 s. None depends on the others."""
        levelled = (np.pad(c * LEVEL / max(c.std(), 1e-9), FFT_SIZE // 2) for c in chunks)
        spectra = [mel_power(samples, self.filters).astype(np.float32) for samples in levelled]
        steps = np.array([len(spectrum) for spectrum in spectra])
        x = np.stack([np.pad(s, ((0, steps.max() - len(s)), (0, 0))) for s in spectra], axis=1)
        for layer in self.layers:
            x = layer(x)
        return directions((x[steps - 1, range(len(steps))] @ self.weight.T + self.bias).clip(0))


def by_frame(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
