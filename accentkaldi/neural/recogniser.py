"""Speech to words with Whisper, each word with its probability."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.special import softmax
from tokenizers import Tokenizer

from accentkaldi.neural.kernels import CpuKernels
from accentkaldi.neural.whisper_layers import (
    FFT_SIZE,
    MEL_HOP,
    RATE,
    AudioEncoder,
    Block,
    Weights,
)

WINDOW_SECONDS = 30
MOST_NO_SPEECH = 0.6  # as in the paper
TOKENS_A_SECOND = 12  # faster than anyone speaks: past this, the decoder is repeating itself
MULTILINGUAL_TOKENS = 51865
UNSPACED = ("zh", "yue", "ja", "th", "lo", "my")  # a word is then any token of whole characters

Memory = np.ndarray  # keys and values: (2, heads, time, width of a head)


class DecoderBlock(Block):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__(weights, name)
        self.heads, audio = weights.config["decoder_attention_heads"], f"{name}.encoder_attn"
        self.audio_norm = weights.norm(f"{audio}_layer_norm")
        self.audio_query, self.audio_keys, self.audio_values, self.audio_out = (
            weights.linear(f"{audio}.{part}_proj") for part in ("q", "k", "v", "out")
        )

    def listen(self, audio: np.ndarray) -> Memory:
        return self._by_head(self.audio_keys(audio), self.audio_values(audio))

    def __call__(self, x: np.ndarray, said: Memory, heard: Memory) -> tuple[np.ndarray, Memory]:
        """One token's step, and the memory of the tokens so far."""
        query, key, value = self.queries_keys_values(x)
        said = np.concatenate([said, self._by_head(key, value)], 2)
        x = x + self.attention_out(self._recall(query, said))
        x = x + self.audio_out(self._recall(self.audio_query(self.audio_norm(x)), heard))
        return x + self.feed_forward(x), said

    def _by_head(self, keys: np.ndarray, values: np.ndarray) -> Memory:
        split = np.stack([keys, values]).reshape(2, len(keys), self.heads, -1)
        return np.ascontiguousarray(split.transpose(0, 2, 1, 3))

    def _recall(self, query: np.ndarray, memory: Memory) -> np.ndarray:
        keys, values = memory
        scores = np.matvec(keys, query.reshape(self.heads, -1)) / keys.shape[2] ** 0.5
        return np.vecmat(softmax(scores, 1), values).reshape(query.shape)


class Recogniser:
    def __init__(self, folder: Path, language: str, eight_bits: bool = True) -> None:
        weights = Weights(folder, CpuKernels(eight_bits))
        self.config = weights.config
        self.encoder = AudioEncoder(weights, self.config["encoder_layers"])
        layers = range(self.config["decoder_layers"])
        self.blocks = [DecoderBlock(weights, f"decoder.layers.{number}") for number in layers]
        self.encoder_norm = weights.norm("encoder.layer_norm")
        self.decoder_norm = weights.norm("decoder.layer_norm")
        self.embeddings = weights["decoder.embed_tokens.weight"]
        self.positions = weights["decoder.embed_positions.weight"]
        self.logits = weights.linear("decoder.embed_tokens")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        token = self.tokenizer.token_to_id
        names = ["startoftranscript", language, "transcribe", "notimestamps"]
        if self.config["vocab_size"] < MULTILINGUAL_TOKENS:  # it knows only English, and one task
            names = [names[0], names[-1]]
        self.prompt = [token(f"<|{name}|>") for name in names]
        self.spaced = language not in UNSPACED
        self.end = token("<|endoftext|>")
        self.no_speech = self.prompt[-1] - 1  # its name differs between models; its place does not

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

    def _encode(self, samples: np.ndarray) -> np.ndarray:
        """Padded to a whole window, with each step centred on its time, as the model learnt."""
        window = np.pad(samples, (0, WINDOW_SECONDS * RATE - len(samples)))
        centred = np.pad(window, FFT_SIZE // 2, "reflect")[:-MEL_HOP]
        return self.encoder([centred], self.encoder_norm)[0]

    def _decode(self, audio: np.ndarray, most: int) -> Iterator[tuple[int, float]]:
        """Greedy decoding. Nothing, if the model hears no speech."""
        heard = [block.listen(audio) for block in self.blocks]
        said = [memory[:, :, :0] for memory in heard]
        tokens = list(self.prompt)
        for position in range(most):
            x = self.embeddings[tokens[position], None] + self.positions[position]
            for number, block in enumerate(self.blocks):
                x, said[number] = block(x, said[number], heard[number])
            logits = self.logits(self.decoder_norm(x))[0]
            if position == 0 and softmax(logits)[self.no_speech] > MOST_NO_SPEECH:
                return
            if position + 1 == len(tokens):
                probabilities = softmax(logits[: self.end + 1])
                if (best := int(probabilities.argmax())) == self.end:
                    return
                tokens.append(best)
                yield best, float(probabilities[best])
