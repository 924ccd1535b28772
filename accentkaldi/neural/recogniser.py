"""Speech to words with Whisper, each word with its probability.

Radford et al., "Robust Speech Recognition via Large-Scale Weak Supervision". The network is
written out, since to import it from transformers takes as long as to transcribe half a minute.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from accentkaldi.files import read_json
from accentkaldi.neural import fast

RATE, WINDOW_SECONDS = 16000, 30
FFT, HOP = 400, 160
MOST_NO_SPEECH = 0.6  # as in the paper
TOKENS_A_SECOND = 12  # faster than anyone speaks: past this, the decoder is repeating itself
MULTILINGUAL_TOKENS = 51865
UNSPACED = ("zh", "yue", "ja", "th", "lo", "my")  # a word is then any token of whole characters

Memory = tuple[Tensor, Tensor]  # keys and values: (1, heads, time, width of a head)


class Recogniser:
    def __init__(self, folder: Path, language: str) -> None:
        self.config = read_json(folder / "config.json")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        stored = load_file(folder / "model.safetensors")
        self.weights = {name.removeprefix("model."): w.float() for name, w in stored.items()}
        self.products: dict[str, Callable[[Tensor], Tensor]] = {}
        self.filters = torch.from_numpy(mel_filters(self.config["num_mel_bins"]))
        token = self.tokenizer.token_to_id
        names = ["startoftranscript", language, "transcribe", "notimestamps"]
        if self.config["vocab_size"] < MULTILINGUAL_TOKENS:  # it knows only English, and one task
            names = [names[0], names[-1]]
        self.prompt = [token(f"<|{name}|>") for name in names]
        self.spaced = language not in UNSPACED
        self.end = token("<|endoftext|>")
        self.no_speech = self.prompt[-1] - 1  # its name differs between models; its place does not

    @torch.inference_mode()
    def __call__(self, samples: np.ndarray) -> list[tuple[str, float]]:
        """The words in up to `WINDOW_SECONDS` of audio, with their punctuation."""
        most = min(round(TOKENS_A_SECOND * (1 + len(samples) / RATE)), 440)
        words: list[list[tuple[int, float]]] = []
        for token, probability in self._decode(self._encode(samples), most):
            if not words or self._begins_a_word(token, words[-1]):
                words.append([])
            words[-1].append((token, probability))
        ended = sum(map(len, words)) <= most - len(self.prompt)
        return [self._word(pieces) for pieces in words] if ended else []

    def _begins_a_word(self, token: int, last: list[tuple[int, float]]) -> bool:
        if self.spaced:
            return bool(self.tokenizer.decode([token]).startswith(" "))
        return "\N{REPLACEMENT CHARACTER}" not in self.tokenizer.decode([t for t, _ in last])

    def _word(self, pieces: list[tuple[int, float]]) -> tuple[str, float]:
        """Doubt about punctuation is no doubt about the word."""
        text = self.tokenizer.decode([token for token, _ in pieces]).strip()
        letters = [p for token, p in pieces if self.tokenizer.decode([token]).strip(' ,.!?"')]
        return text, float(np.prod(letters))

    def _encode(self, samples: np.ndarray) -> Tensor:
        x = log_mel(samples, self.filters)[None]
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            x = functional.gelu(functional.conv1d(x, *self._parameters(name), stride, 1))
        x = x[0].T + self.weights["encoder.embed_positions.weight"]
        for layer in self._layers("encoder"):
            x = x + self._attend(f"{layer}.self_attn", x)[0]
            x = x + self._feed_forward(layer, x)
        return self._norm("encoder.layer_norm", x)

    def _decode(self, audio: Tensor, most: int) -> Iterator[tuple[int, float]]:
        """Greedy decoding. Nothing, if the model hears no speech."""
        layers = self._layers("decoder")
        heard = {layer: self._memory(f"{layer}.encoder_attn", audio) for layer in layers}
        said: dict[str, Memory] = {}
        tokens = list(self.prompt)
        for position in range(most):
            x = self.weights["decoder.embed_tokens.weight"][tokens[position], None]
            x = x + self.weights["decoder.embed_positions.weight"][position]
            for layer in layers:
                change, said[layer] = self._attend(f"{layer}.self_attn", x, said.get(layer))
                x = x + change
                name = f"{layer}.encoder_attn"
                x = x + self._recall(name, self._norm(f"{name}_layer_norm", x), heard[layer])
                x = x + self._feed_forward(layer, x)
            logits = self._linear("decoder.embed_tokens", self._norm("decoder.layer_norm", x))[0]
            if position == 0 and logits.softmax(0)[self.no_speech] > MOST_NO_SPEECH:
                return
            if position + 1 == len(tokens):
                probability, best = logits[: self.end + 1].softmax(0).max(0)
                if best == self.end:
                    return
                tokens.append(int(best))
                yield tokens[-1], float(probability)

    def _attend(self, name: str, x: Tensor, past: Memory | None = None) -> tuple[Tensor, Memory]:
        x = self._norm(f"{name}_layer_norm", x)
        keys, values = self._memory(name, x)
        if past:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        return self._recall(name, x, (keys, values)), (keys, values)

    def _memory(self, name: str, x: Tensor) -> Memory:
        return self._heads(f"{name}.k_proj", x), self._heads(f"{name}.v_proj", x)

    def _recall(self, name: str, x: Tensor, memory: Memory) -> Tensor:
        found = functional.scaled_dot_product_attention(self._heads(f"{name}.q_proj", x), *memory)
        return self._linear(f"{name}.out_proj", found[0].transpose(0, 1).flatten(1))

    def _heads(self, name: str, x: Tensor) -> Tensor:
        heads = self.config["decoder_attention_heads"]
        return self._linear(name, x).unflatten(1, (heads, -1)).transpose(0, 1).contiguous()[None]

    def _feed_forward(self, layer: str, x: Tensor) -> Tensor:
        inner = self._linear(f"{layer}.fc1", self._norm(f"{layer}.final_layer_norm", x))
        return self._linear(f"{layer}.fc2", functional.gelu(inner))

    def _linear(self, name: str, x: Tensor) -> Tensor:
        if name not in self.products:
            self.products[name] = _product(*self._parameters(name), rows=len(x))
        return self.products[name](x)

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], *self._parameters(name))

    def _parameters(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")

    def _layers(self, part: str) -> list[str]:
        return [f"{part}.layers.{number}" for number in range(self.config[f"{part}_layers"])]


def _product(weight: Tensor, bias: Tensor | None, rows: int) -> Callable[[Tensor], Tensor]:
    """The quickest form of a linear layer. For one row, the time goes in reading the weights."""
    if not fast.has_eight_bits():
        return partial(functional.linear, weight=weight, bias=bias)
    if rows > 1:
        return fast.Linear8(weight, bias)
    scale = (torch.maximum(weight.amax(1), -weight.amin(1)) / 127).clamp(min=1e-12).bfloat16()
    integers = (weight / scale[:, None]).round_().clamp_(-127, 127).to(torch.int8)
    offset = torch.zeros(len(weight)) if bias is None else bias
    return lambda x: offset + torch._weight_int8pack_mm(x.bfloat16(), integers, scale)


def log_mel(samples: np.ndarray, filters: Tensor) -> Tensor:
    """(bands, frames) of a whole window, scaled as the model was trained."""
    padded = torch.from_numpy(np.pad(samples, (0, WINDOW_SECONDS * RATE - len(samples)))).float()
    spectra = torch.stft(padded, FFT, HOP, window=torch.hann_window(FFT), return_complex=True)
    levels = (filters @ spectra[:, :-1].abs() ** 2).clamp(min=1e-10).log10()
    return (levels.clamp(min=levels.max() - 8) + 4) / 4


def mel_filters(bands: int) -> np.ndarray:
    """Slaney's triangles of equal area: evenly spaced up to 1 kHz, and by ratio above."""
    ratio = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / ratio, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(ratio * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT, 1 / RATE)
    triples = np.lib.stride_tricks.sliding_window_view(edges, 3)
    rows = [np.interp(hertz, three, [0, 2 / (three[2] - three[0]), 0]) for three in triples]
    return np.array(rows, np.float32)
