"""Speech to words with Whisper, each word with its probability.

The signs of silence and of repetition, and a word's probability, are those of OpenAI's own
`transcribe.py` and `timing.py`.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from tokenizers import Tokenizer

from accentkaldi.corpus.audio.pauses import quietest
from accentkaldi.neural.kernels import CpuKernels, weighted_attention
from accentkaldi.neural.whisper_layers import FFT_SIZE, MEL_HOP, RATE, AudioEncoder, Block, Weights

WINDOW_SECONDS = 30
MARGIN_SECONDS, PADDING_STRIDE = 1, 32  # the padding is heard whole, and then one frame in so many
MOST_NO_SPEECH, LEAST_LOG_PROBABILITY, MOST_COMPRESSION = 0.6, -1.0, 2.4
PHRASE_SECONDS = 4  # in so little, nobody repeats themselves enough to pass MOST_COMPRESSION
UNCLEAR = ("unclear", 0.0)  # stands for speech whose words were not found
MULTILINGUAL_TOKENS = 51865
UNSPACED = ("zh", "yue", "ja", "th", "lo", "my")  # a word is then any token of whole characters

Memory = np.ndarray  # keys and values: (2, ..., heads, time, width of a head)


class Encoded(NamedTuple):
    frames: np.ndarray
    bias: np.ndarray  # the log of how many frames each stands for


@dataclass(frozen=True)
class Transcript:
    words: list[tuple[str, float]]  # with their punctuation; none, for silence
    languages: dict[str, float]  # the probability of each; none, for silence or a model of English
    repeats: bool = False


class DecoderBlock(Block):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__(weights, name)
        self.heads, audio = weights.config["decoder_attention_heads"], f"{name}.encoder_attn"
        self.audio_norm = weights.norm(f"{audio}_layer_norm")
        self.audio_query, self.audio_keys, self.audio_values, self.audio_out = (
            weights.linear(f"{audio}.{part}_proj") for part in ("q", "k", "v", "out")
        )

    def listen(self, audio: np.ndarray) -> Memory:
        both = self._by_head(np.stack([self.audio_keys(audio), self.audio_values(audio)]))
        return np.ascontiguousarray(both.swapaxes(1, 2))

    def __call__(
        self, x: np.ndarray, said: Memory | None, heard: list[Memory], biases: list[np.ndarray]
    ) -> tuple[np.ndarray, Memory]:
        """One token's step for each piece, and the memory of their tokens so far."""
        query, *new = self.queries_keys_values(x)
        latest = self._by_head(np.stack(new))[..., None, :]
        said = latest if said is None else np.concatenate([said, latest], -2)
        x = x + self.attention_out(self._recall(query, said))
        queries = self.audio_query(self.audio_norm(x))
        x = x + self.audio_out(np.stack(list(map(self._recall, queries, heard, biases))))
        return x + self.feed_forward(x), said

    def _by_head(self, x: np.ndarray) -> np.ndarray:
        return x.reshape(*x.shape[:-1], self.heads, -1)

    def _recall(self, query: np.ndarray, memory: Memory, bias: np.ndarray | int = 0) -> np.ndarray:
        keys, values = memory
        scores = np.matvec(keys, self._by_head(query) / keys.shape[-1] ** 0.5)
        return np.vecmat(softmax(scores + bias, -1), values).reshape(query.shape)


class Recogniser:
    def __init__(self, folder: Path, language: str, eight_bits: bool = True) -> None:
        weights = Weights(folder, CpuKernels(eight_bits))
        self.encoder = AudioEncoder(weights, weights.config["encoder_layers"])
        layers = range(weights.config["decoder_layers"])
        self.blocks = [DecoderBlock(weights, f"decoder.layers.{number}") for number in layers]
        self.encoder_norm = weights.norm("encoder.layer_norm")
        self.decoder_norm = weights.norm("decoder.layer_norm")
        self.embeddings = weights["decoder.embed_tokens.weight"]
        self.positions = weights["decoder.embed_positions.weight"]
        self.logits = weights.linear("decoder.embed_tokens")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        token = self.tokenizer.token_to_id
        names = ["startoftranscript", language, "transcribe", "notimestamps"]
        self.prompt = [token(f"<|{name}|>") for name in names]
        self.language_tokens = range(token("<|en|>"), token("<|translate|>"))
        if weights.config["vocab_size"] < MULTILINGUAL_TOKENS:  # it knows one language and one task
            self.prompt, self.language_tokens = [self.prompt[0], self.prompt[-1]], range(0)
        self.spaced = language not in UNSPACED
        self.end = token("<|endoftext|>")
        self.no_speech = self.prompt[-1] - 1  # its name differs between models; its place does not

    def __call__(
        self, pieces: Sequence[np.ndarray], stride: int = PADDING_STRIDE
    ) -> list[Transcript]:
        """Of pieces of up to `WINDOW_SECONDS`. They are decoded side by side, so that the weights
        are read once for all, and each takes up to 40 MB. None affects another's words."""
        transcripts = self._decode([self._encode(samples, stride) for samples in pieces])
        return [
            self._by_phrases(samples, heard, stride) if heard.repeats else heard
            for samples, heard in zip(pieces, transcripts, strict=True)
        ]

    def languages(self, pieces: Sequence[np.ndarray]) -> list[dict[str, float]]:
        """The probability of each in each piece, by the decoder's first step; none for silence."""
        audio = [self._encode(samples, PADDING_STRIDE) for samples in pieces]
        x = self.embeddings[[self.prompt[0]] * len(audio)] + self.positions[0]
        for block in self.blocks:
            heard = [block.listen(piece.frames) for piece in audio]
            x, _ = block(x, None, heard, [piece.bias for piece in audio])
        return [
            {} if first[self.no_speech] > MOST_NO_SPEECH else self._languages(first)
            for first in softmax(self.logits(self.decoder_norm(x)), 1)
        ]

    def _by_phrases(self, samples: np.ndarray, whole: Transcript, stride: int) -> Transcript:
        """A text repeats itself where the decoder is stuck, or where the speaker does, as in
        "Say hid again. Say head again." Shorter pieces mend both, while sampling drops phrases."""
        if len(phrases := _phrases(samples)) == 1:
            return whole
        words = [word for phrase in self(phrases, stride) for word in phrase.words]
        return Transcript(words, whole.languages)

    def _encode(self, samples: np.ndarray, stride: int) -> Encoded:
        """The model learnt from whole windows, and without their padding it repeats itself.

        The frames of padding differ only in their positions, so a few can stand for all.
        """
        positions, hop = self.encoder.positions, 2 * MEL_HOP
        count = min((len(samples) + MARGIN_SECONDS * RATE) // hop, len(positions))
        window = np.pad(samples, (0, count * hop - len(samples)))
        x = self.encoder.embed(np.pad(window, FFT_SIZE // 2, "reflect")[:-MEL_HOP])
        # The last frame sees the window's edge, so it stays the last. The one before is padding.
        firsts = np.arange(count - 1, len(positions) - 1, stride)
        counts = np.diff(firsts, append=len(positions) - 1)
        padding = x[-2] - positions[count - 2] + positions[firsts + counts // 2]
        x = np.vstack([x[:-1], padding, x[-1] - positions[count - 1] + positions[-1]])
        bias = np.pad(np.log(counts, dtype=np.float32), (count - 1, 1))
        attend = partial(weighted_attention, bias=bias) if bias.any() else None
        return Encoded(self.encoder([x], self.encoder_norm, attend)[0], bias)

    def _decode(self, audio: list[Encoded]) -> list[Transcript]:
        """A piece leaves the batch when it ends or repeats itself."""
        heard = [[block.listen(piece.frames) for piece in audio] for block in self.blocks]
        said: list[Any] = [None] * len(self.blocks)
        tokens: list[list[int]] = [[] for _ in audio]
        probabilities: list[list[float]] = [[] for _ in audio]
        rows, latest = np.arange(len(audio)), np.zeros(len(audio), int)
        for position, embedding in enumerate(self.positions):
            if position < len(self.prompt):
                latest[:] = self.prompt[position]
            x, biases = self.embeddings[latest] + embedding, [audio[row].bias for row in rows]
            for n, block in enumerate(self.blocks):
                x, said[n] = block(x, said[n], [heard[n][row] for row in rows], biases)
            if position == 0:
                first = softmax(self.logits(self.decoder_norm(x)), 1)
            if position < len(self.prompt) - 1:
                continue
            logits = self.logits(self.decoder_norm(x))[:, : self.end + 1]
            latest = logits.argmax(1)
            for row, token, chances in zip(rows, latest, softmax(logits, 1), strict=True):
                tokens[row].append(int(token))
                probabilities[row].append(float(chances[token]))
            going = (latest != self.end) & [not self._repeats(tokens[row]) for row in rows]
            if not going.any():
                break
            if not going.all():
                rows, latest = rows[going], latest[going]
                said = [memory[:, going] for memory in said]
        return list(map(self._transcript, tokens, probabilities, first))

    def _repeats(self, tokens: list[int]) -> bool:
        """By a byte for each letter: in UTF-8, scripts such as Georgian compress too well."""
        letters = bytes(ord(letter) % 256 for letter in self.tokenizer.decode(tokens))
        return len(letters) > MOST_COMPRESSION * len(zlib.compress(letters))

    def _transcript(
        self, tokens: list[int], probabilities: list[float], first: np.ndarray
    ) -> Transcript:
        """`first` has the probabilities of the token after the start, where a language goes."""
        unlikely = np.log(probabilities).mean() < LEAST_LOG_PROBABILITY
        if unlikely and first[self.no_speech] > MOST_NO_SPEECH:
            return Transcript([], {})
        languages = self._languages(first)
        if tokens[-1] != self.end:
            return Transcript([UNCLEAR], languages, repeats=True)
        words: list[list[tuple[int, float]]] = []
        for token, probability in zip(tokens[:-1], probabilities, strict=False):
            if not words or self._begins_a_word(token, words[-1]):
                words.append([])
            words[-1].append((token, probability))
        return Transcript([self._word(pieces) for pieces in words], languages)

    def _languages(self, first: np.ndarray) -> dict[str, float]:
        total, name = first[self.language_tokens].sum(), self.tokenizer.id_to_token
        return {name(token)[2:-2]: float(first[token] / total) for token in self.language_tokens}

    def _begins_a_word(self, token: int, last: list[tuple[int, float]]) -> bool:
        if self.spaced:
            return bool(self.tokenizer.decode([token]).startswith(" "))
        return "\N{REPLACEMENT CHARACTER}" not in self.tokenizer.decode([t for t, _ in last])

    def _word(self, pieces: list[tuple[int, float]]) -> tuple[str, float]:
        """The mean over its tokens. Doubt about punctuation is no doubt about the word."""
        text = self.tokenizer.decode([token for token, _ in pieces]).strip()
        letters = [p for token, p in pieces if self.tokenizer.decode([token]).strip(' ,.!?"')]
        return text, float(np.mean(letters or [0]))


def _phrases(samples: np.ndarray) -> list[np.ndarray]:
    """Cut at pauses, until no part is longer than `PHRASE_SECONDS`."""
    if len(samples) <= PHRASE_SECONDS * RATE:
        return [samples]
    cut = RATE + quietest(samples[RATE:-RATE], RATE)
    return _phrases(samples[:cut]) + _phrases(samples[cut:])
