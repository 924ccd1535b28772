"""PocketSphinx's US English model: frames drawn from its states, and the features that it takes."""

import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pocketsphinx import Decoder, get_model_path

FOLDER = Path(get_model_path("en-us/en-us"))
RATE, CEPSTRA, STREAMS, CODEWORDS, STATES = 16000, 13, 3, 128, 3
# Silence to put first, so that its windows of 410 samples are centred on our frames of 160.
LEAD = (410 - 160) // 2


@dataclass(frozen=True)
class SphinxModel:
    """Phonetically tied mixtures: the senones of a phone weight one codebook for each stream."""

    phones: list[str]
    senones: list[list[np.ndarray]]  # by phone and state; the first is the context-independent one
    weights: np.ndarray  # (senones, streams, codewords)
    means: np.ndarray  # (phones, streams, codewords, cepstra), as are the variances
    variances: np.ndarray

    def draw(self, phone: str, state: int, count: int, random: np.random.Generator) -> np.ndarray:
        """(count, 39) frames of this state, from each context as often as it occurs."""
        index = self.phones.index(phone)
        weights = self.weights[self.senones[index][state]]
        in_context = weights[1:] if len(weights) > 1 else weights
        chosen = random.choice(in_context, count, p=_shares(in_context, weights[0]))
        codeword = (chosen.cumsum(2) < random.random((count, STREAMS, 1))).sum(2)
        at = index, range(STREAMS), codeword.clip(max=CODEWORDS - 1)
        return random.normal(self.means[at], np.sqrt(self.variances[at])).reshape(count, -1)


def read_model() -> SphinxModel:
    phones, senones = _read_definition((FOLDER / "mdef").read_bytes())
    count = 1 + max(own.max() for states in senones for own in states)
    # The file ends with a byte for each weight: minus its logarithm to the base 1.0001, over 1024.
    packed = np.fromfile(FOLDER / "sendump", np.uint8)[-STREAMS * CODEWORDS * count :]
    weights = 1.0001 ** (-1024.0 * packed.reshape(STREAMS, CODEWORDS, count).transpose(2, 0, 1))
    shape = len(phones), STREAMS, CODEWORDS, CEPSTRA
    means, variances = (  # each file ends with its floats and a checksum
        np.fromfile(FOLDER / name, "<f4")[-1 - np.prod(shape) : -1].reshape(shape)
        for name in ("means", "variances")
    )
    return SphinxModel(phones, senones, weights / weights.sum(2, keepdims=True), means, variances)


def cepstra(samples: np.ndarray) -> np.ndarray:
    """PocketSphinx gives them out only as a file."""
    audio = np.pad(samples, (LEAD, RATE // 10)).clip(-32768, 32767).astype(np.int16)
    with TemporaryDirectory() as folder:
        decoder = Decoder(lm=None, dict=os.devnull, mfclogdir=folder, loglevel="FATAL")
        decoder.add_word("ah", "AA")
        decoder.set_align_text("ah")
        decoder.start_utt()
        decoder.process_raw(audio.tobytes(), full_utt=True)
        decoder.end_utt()
        return np.fromfile(next(Path(folder).iterdir()), ">f4")[1:].reshape(-1, CEPSTRA)


def with_deltas(static: np.ndarray) -> np.ndarray:
    """The feature type 1s_c_d_dd."""

    def at(shift: int) -> np.ndarray:
        return static.take(np.arange(len(static)) + shift, axis=0, mode="clip")

    return np.hstack([static, at(2) - at(-2), at(3) - at(-1) - at(1) + at(-3)])


def _read_definition(data: bytes) -> tuple[list[str], list[list[np.ndarray]]]:
    """The file describes its own layout."""
    start = 12 + int.from_bytes(data[8:12], "little")
    bases, triphones, *_, sequences, _, nodes, _ = np.frombuffer(data, "<i4", 10, start).tolist()
    names = data[start + 40 :].split(b"\0", bases)[:bases]
    start += 40 + -(-sum(len(name) + 1 for name in names) // 4) * 4 + 8 * nodes
    sequence, base = np.frombuffer(data, "<i4", 3 * triphones, start).reshape(-1, 3).T[:2]
    table = np.frombuffer(data, "<i2", STATES * sequences, start + 12 * triphones + 4)
    used = table.reshape(-1, STATES)[sequence].astype(int)
    senones = [[np.unique(own) for own in used[base == phone].T] for phone in range(bases)]
    return [name.decode() for name in names], senones


def _shares(parts: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The blend of these mixture weights that is most like the `whole`, by EM."""
    parts, whole = parts.reshape(len(parts), -1), whole.ravel() / STREAMS
    shares = np.full(len(parts), 1 / len(parts))
    for _ in range(30):
        shares *= parts @ (whole / (shares @ parts))
    return shares / shares.sum()
