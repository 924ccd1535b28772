"""Whisper's layers, as both the frames and the recogniser use them.

Radford et al., "Robust Speech Recognition via Large-Scale Weak Supervision". They are written
out, since to import them from transformers takes longer than to encode two minutes of speech.
"""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from accentkaldi.errors import UserError
from accentkaldi.files import read_json
from accentkaldi.neural.checkpoint import REMEDY, tensors
from accentkaldi.neural.kernels import Kernels, Layer

RATE, FFT_SIZE, MEL_HOP = 16000, 400, 160
MEL_RANGE = 8.0  # powers of ten below the window's peak, at which the spectrum is floored


class Weights:
    """A model's files. A tensor is read only when it is asked for."""

    def __init__(self, folder: Path, kernels: Kernels) -> None:
        self.folder, self.kernels, self.config = folder, kernels, read_json(folder / "config.json")
        self.tensors = {name.removeprefix("model."): t for name, t in tensors(folder).items()}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self.tensors:
            raise UserError(f"The model in {self.folder} lacks the weights {name}. {REMEDY}")
        return self.tensors[name].astype(np.float32, copy=False)

    def norm(self, name: str) -> Layer:
        return self.kernels.norm(self[f"{name}.weight"], self[f"{name}.bias"])

    def linear(self, *names: str) -> Layer:
        """Several layers with the same input become one, with their outputs side by side."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [
            np.zeros(len(weight), np.float32)
            if name.endswith(("k_proj", "embed_tokens"))
            else self[f"{name}.bias"]
            for name, weight in zip(names, weights, strict=True)
        ]
        weight = np.concatenate(weights) if len(weights) > 1 else weights[0]
        return self.kernels.linear(weight, np.concatenate(biases))


class Block:
    """The parts that a layer of the encoder and one of the decoder have in common."""

    def __init__(self, weights: Weights, name: str) -> None:
        self.kernels = weights.kernels
        self.attention_norm = weights.norm(f"{name}.self_attn_layer_norm")
        self.projections = weights.linear(*(f"{name}.self_attn.{x}_proj" for x in "qkv"))
        self.attention_out = weights.linear(f"{name}.self_attn.out_proj")
        self.final_norm = weights.norm(f"{name}.final_layer_norm")
        self.widen, self.narrow = (weights.linear(f"{name}.{part}") for part in ("fc1", "fc2"))

    def queries_keys_values(self, x: Any) -> list[Any]:
        together, width = self.projections(self.attention_norm(x)), x.shape[1]
        return [together[:, part * width : (part + 1) * width] for part in range(3)]

    def feed_forward(self, x: Any) -> Any:
        return self.narrow(self.kernels.gelu(self.widen(self.final_norm(x))))


class AudioEncoder:
    def __init__(self, weights: Weights, layers: int) -> None:
        self.kernels, self.heads = weights.kernels, weights.config["encoder_attention_heads"]
        self.filters = mel_filters(weights.config["num_mel_bins"])
        self.convolutions = []
        for name in ("encoder.conv1", "encoder.conv2"):
            weight, bias = weights[f"{name}.weight"].transpose(0, 2, 1), weights[f"{name}.bias"]
            self.convolutions.append(self.kernels.linear(weight.reshape(len(bias), -1), bias, True))
        self.positions = self.kernels.array(weights["encoder.embed_positions.weight"])
        self.blocks = [Block(weights, f"encoder.layers.{number}") for number in range(layers)]

    def __call__(
        self, parts: list[Any], norm: Layer, attend: Layer | None = None
    ) -> list[np.ndarray]:
        """The frames of each embedded window, after the last layer and `norm`.

        The windows' frames are stacked, so that the weights are read once for all. Each window
        attends only to itself, and nothing is padded.
        """
        kernels, attend = self.kernels, attend or self.kernels.attend
        rows = [slice(*edges) for edges in pairwise(np.cumsum([0, *map(len, parts)]))]
        x = kernels.join(parts)
        for block in self.blocks:
            queries, keys, values = block.queries_keys_values(x)
            found = [attend(queries[r], keys[r], values[r], self.heads) for r in rows]
            x += block.attention_out(kernels.join(found))
            x += block.feed_forward(x)
        frames = kernels.numpy(norm(x))
        return [frames[r] for r in rows]

    def embed(self, window: np.ndarray) -> Any:
        """The input of the first layer."""
        kernels, x = self.kernels, self.kernels.array(log_mel(window, self.filters))
        for stride, product in enumerate(self.convolutions, 1):
            padded = kernels.join([0 * x[:1], x, 0 * x[:1]])
            neighbours = [padded[tap : tap + len(x) : stride] for tap in range(3)]
            x = kernels.gelu(product(kernels.join(neighbours, 1)))
        return x + self.positions[: len(x)]


def mel_power(window: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """(steps, bands)."""
    steps = np.lib.stride_tricks.sliding_window_view(window, FFT_SIZE)[::MEL_HOP]
    return np.abs(np.fft.rfft(steps * np.hanning(FFT_SIZE + 1)[:-1])) ** 2 @ filters.T


def log_mel(window: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """On the scale that the model learnt from."""
    levels = np.log10(mel_power(window, filters).clip(1e-10))
    return ((levels.clip(levels.max() - MEL_RANGE) + 4) / 4).astype(np.float32)


def mel_filters(bands: int) -> np.ndarray:
    """Slaney's triangles of equal area: evenly spaced up to 1 kHz, and by ratio above."""
    ratio = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / ratio, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(ratio * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
    triples = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, x, [0, 2 / (x[2] - x[0]), 0]) for x in triples])
