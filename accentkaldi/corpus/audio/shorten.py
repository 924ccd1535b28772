"""Expand mu-law SPHERE files that shorten compressed, as those of Fisher and CallHome are.

FFmpeg reads only shorten's linear samples. The format is Robinson's, "SHORTEN: Simple lossless and
near-lossless waveform compression": blocks of predicted samples, with their errors in Rice codes.
"""

import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import cycle

import numpy as np

from accentkaldi.corpus.audio.problems import NOT_AUDIO, Unusable
from accentkaldi.corpus.audio.sources import Excerpt

HEADER = re.compile(rb"NIST_1A\n *(\d+)\n")
CODING = re.compile(rb"sample_coding -s\d+ \S+law,embedded-shorten\S*")
MAGIC = b"ajkg\2"
ONE_ZERO, TWO_ZEROS = 0, 8  # the types of sample; the second keeps mu-law's negative zero
QUIT, BLOCK_SIZE, SHIFT, LPC, ZEROS, VERBATIM = range(4, 10)  # 0 to 3 are orders of difference
LPC_BITS = 5
LARGEST_HEADER_VALUE = 2**16
OTHER_SHORTEN = "this kind of shorten cannot be read; convert it with sph2pipe"


def expanded(file: Excerpt, longest: float) -> Excerpt:
    """Up to `longest` seconds as plain SPHERE; or the file itself, if it is of any other kind."""
    start = HEADER.match(file.at(0, 16))
    if not start or not CODING.search(header := file.at(0, int(start[1]))):
        return file
    if file.at(len(header), len(MAGIC)) != MAGIC:
        raise Unusable(OTHER_SHORTEN)
    if not (rate := re.search(rb"sample_rate -[ir] (\d+)", header)):
        raise Unusable(NOT_AUDIO)
    plain, count = io.BytesIO(), 0
    plain.write(CODING.sub(b"sample_coding -s4 ulaw", header).ljust(len(header)))
    with suppress(EOFError):  # the header's count of samples then shows that it is truncated
        for block in _blocks(_Bits(file.at(len(header) + len(MAGIC), file.size))):
            plain.write(block.tobytes())
            if (count := count + len(block)) > longest * int(rate[1]):
                break
    return Excerpt(plain)


class _Bits:
    """A Rice code is its high part as so many zeros, then a one, then `width` low bits."""

    def __init__(self, data: bytes) -> None:
        self.bits = (np.unpackbits(np.frombuffer(data, np.uint8)) + ord("0")).tobytes()
        self.position = 0

    def unsigned(self, width: int, count: int = 1) -> list[int]:
        code = b"0*+1.{%d}" % width
        if not (found := re.compile(b"(?:%s){%d}" % (code, count)).match(self.bits, self.position)):
            raise EOFError
        self.position = found.end()
        return [int(c, 2) + ((len(c) - width - 2) << width) for c in re.findall(code, found[0])]

    def small(self, width: int) -> int:
        if (value := self.unsigned(width)[0]) > LARGEST_HEADER_VALUE:
            raise Unusable(NOT_AUDIO)
        return value

    def long(self) -> int:
        return self.small(self.small(2))

    def signed(self, width: int, count: int) -> np.ndarray:
        if width > 16:
            raise Unusable(NOT_AUDIO)
        folded = np.array(self.unsigned(width + 1, count), np.int64)
        return (folded >> 1) ^ -(folded & 1)


def _blocks(bits: _Bits) -> Iterator[np.ndarray]:
    """Mu-law bytes, (samples, channels)."""
    kind, channels, size, order, means, skipped = (bits.long() for _ in range(6))
    if kind not in (ONE_ZERO, TWO_ZEROS) or skipped or not channels:
        raise Unusable(OTHER_SHORTEN)
    predictors = cycle([_Predictor(max(order, 3), means) for _ in range(channels)])
    shift, ready = 0, list[np.ndarray]()
    while (command := bits.small(2)) != QUIT:
        if command == BLOCK_SIZE and not ready:
            size = bits.long()
        elif command == SHIFT:
            shift = bits.small(2)
        elif command == VERBATIM:
            bits.unsigned(8, bits.small(5))
        elif command in (*range(4), LPC, ZEROS) and size and shift < 13:
            values = next(predictors).decode(command, bits, size, shift)
            negative = values < 0
            ranks = abs(values) - (negative & (kind == TWO_ZEROS))
            ready.append(255 - 128 * negative - _steps(shift).take(ranks, mode="wrap"))
            if len(ready) == channels:
                yield np.stack(ready, 1).astype(np.uint8)
                ready = []
        else:
            raise Unusable(NOT_AUDIO)


class _Predictor:
    """One channel's latest samples, and the means of its latest blocks."""

    def __init__(self, order: int, means: int) -> None:
        self.past, self.means = np.zeros(order, np.int64), deque([0] * means, means)

    def decode(self, command: int, bits: _Bits, size: int, shift: int) -> np.ndarray:
        mean = _rounded(sum(self.means), len(self.means) or 1) >> shift
        if command == ZEROS:
            values = np.zeros(size, np.int64)
        elif command == LPC:
            width, weights = bits.small(3), bits.signed(LPC_BITS, bits.small(2))
            values = self._filtered(bits.signed(width, size), weights.tolist(), mean)
        else:
            values = bits.signed(bits.small(3), size) + (0 if command else mean)
            for order in reversed(range(command)):
                values = np.diff(self.past, order)[-1] + values.cumsum()
        self.means.append(_rounded(int(values.sum()), size) << shift)
        self.past = np.concatenate([self.past, values])[-len(self.past) :]
        return values

    def _filtered(self, errors: np.ndarray, weights: list[int], mean: int) -> np.ndarray:
        values = (self.past - mean).tolist()
        for error in errors.tolist():
            total = sum(w * v for w, v in zip(weights, reversed(values), strict=False))
            values.append(min(max(error + 1 + (total >> LPC_BITS), -(2**16)), 2**16))
        return np.array(values[len(self.past) :]) + mean


def _rounded(total: int, count: int) -> int:
    """As shorten's C has it, which divides towards zero."""
    return int((total + count // 2) / count)


@cache
def _steps(shift: int) -> np.ndarray:
    """Which of mu-law's 128 magnitudes a sample can have, if its lowest `shift` bits are zero."""
    biased = np.minimum(np.arange(0, 2**13 + 1, 2 << shift) + 33, 2**13 - 1)
    exponent = np.log2(biased).astype(int) - 5
    return np.unique(16 * exponent + (biased >> (exponent + 1)) - 16)
