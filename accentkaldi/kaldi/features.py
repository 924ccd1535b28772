"""MFCCs, their normalisation for each speaker (CMVN), and deltas."""

import wave
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from _kalpy import feat

from accentkaldi.corpus.audio.quality import band_powers, noise_db
from accentkaldi.corpus.utterances import (
    FRAME_SECONDS,
    Utterance,
    by_speaker,
    into_shards,
    wav_file,
)
from accentkaldi.files import read_json, write_json
from accentkaldi.kaldi.archives import (
    matrix_offsets,
    read_matrices,
    to_kaldi,
    to_numpy,
    write_matrices,
)
from accentkaldi.kaldi.options import read_mfcc_options

DITHER = 4.0  # of 32768: about 50 dB under the speech, so digital silence looks like a quiet room
CLICK_FRAMES, QUIET_C0 = 20, 25  # what is quieter than speech by so much, about 23 dB, is a pause


def mfcc_options(config: Path, sample_rate: int, bandwidth: float) -> feat.MfccOptions:
    """A file's options, but for those that we set. A negative high-freq counts from `bandwidth`."""
    options = read_mfcc_options(config)
    options.frame_opts.samp_freq = sample_rate
    options.frame_opts.frame_shift_ms = 1000 * FRAME_SECONDS
    options.frame_opts.dither = 0
    high = options.mel_opts.high_freq
    options.mel_opts.high_freq = min(high, bandwidth) if high > 0 else bandwidth + high
    return options


def read_samples(wav: Path) -> tuple[np.ndarray, int]:
    """Prepared audio with dither, and its rate. The audio seeds its own dither, so copies agree."""
    with wave.open(str(wav)) as audio:
        samples = np.frombuffer(audio.readframes(audio.getnframes()), np.int16)
        rate = audio.getframerate()
    random = np.random.default_rng(int(np.abs(samples, dtype=np.int64).sum()))
    return samples + DITHER * random.standard_normal(len(samples), np.float32), rate


def compute_mfcc(
    samples: np.ndarray, options: feat.MfccOptions, rate: int | None = None
) -> np.ndarray:
    """`rate` is that of the samples, if it is not the one in `options`."""
    if rate and rate != options.frame_opts.samp_freq:
        samples = soxr.resample(samples, rate, options.frame_opts.samp_freq)
    return to_numpy(feat.Mfcc(options).compute(samples))


def near_speech(mfcc: np.ndarray, reach: int = 20) -> np.ndarray:
    """Voice activity: the frames within `reach` of one that is loud, judged by C0."""
    level = mfcc[:, 0]
    loud = np.sort(level)[-min(CLICK_FRAMES, len(level))]
    return widen(level > loud - QUIET_C0, reach)


def widen(mask: np.ndarray, reach: int) -> np.ndarray:
    return np.convolve(mask, np.ones(2 * reach + 1))[reach:-reach] > 0


def cmvn_statistics(utterances: list[np.ndarray]) -> np.ndarray:
    """Kaldi's 2 x (dimensions + 1) statistics. Pauses are left out: their length is no accent."""
    frames = np.concatenate([mfcc[near_speech(mfcc)] for mfcc in utterances], dtype=np.float64)
    return np.array([[*frames.sum(0), len(frames)], [*(frames**2).sum(0), 0]])


def normalise(mfcc: np.ndarray, cmvn: np.ndarray) -> np.ndarray:
    """What `apply-cmvn --norm-vars=true | add-deltas` gives."""
    mean, square = cmvn[:, :-1].astype(np.float64) / cmvn[0, -1]
    scaled = (mfcc - mean) / np.sqrt(np.maximum(square - mean**2, 1e-10))
    return to_numpy(feat.compute_deltas(feat.DeltaFeaturesOptions(), to_kaldi(scaled)))


def compute_features(
    utterances: Iterable[Utterance], audio: Path, options: feat.MfccOptions
) -> dict[str, np.ndarray]:
    """As `read_features` gives them, for a model whose `options` may not be the run's."""
    features: dict[str, np.ndarray] = {}
    for said in by_speaker(utterances).values():
        read = ((u.id, *read_samples(wav_file(audio, u.id))) for u in said)
        mfccs = {key: compute_mfcc(samples, options, rate) for key, samples, rate in read}
        cmvn = cmvn_statistics(list(mfccs.values()))
        features |= {key: normalise(mfcc, cmvn) for key, mfcc in mfccs.items()}
    return features


def write_features(
    folder: Path,
    shard: int,
    utterances: Sequence[Utterance],
    audio: Path,
    options: feat.MfccOptions,
) -> None:
    """Write a shard's raw MFCCs, its speakers' CMVN statistics, and an index of both."""
    mfccs, snr = {}, {}
    for utterance in utterances:
        samples, rate = read_samples(wav_file(audio, utterance.id))
        mfccs[utterance.id] = compute_mfcc(samples, options)
        snr[utterance.id] = -noise_db(band_powers(samples, rate))
    speakers = by_speaker(utterances).values()
    cmvn = {said[0].speaker_id: cmvn_statistics([mfccs[u.id] for u in said]) for said in speakers}
    index: dict[str, object] = {"speaker": {u.id: u.speaker_id for u in utterances}, "snr_db": snr}
    for name, matrices in (("raw_mfcc", mfccs), ("cmvn", cmvn)):
        write_matrices(folder / f"{name}.{shard}.ark", matrices)
        index[name] = matrix_offsets(matrices)
    write_json(folder / f"index.{shard}.json", index)


def read_index(folder: Path, shard: int) -> Mapping[str, dict[str, Any]]:
    return dict(read_json(folder / f"index.{shard}.json"))


def locations(folder: Path, name: str, shards: Sequence[int]) -> dict[str, str]:
    """The entries of an scp file for the archives `raw_mfcc` or `cmvn`."""
    return {
        key: f"{folder}/{name}.{shard}.ark:{offset}"
        for shard in shards
        for key, offset in read_index(folder, shard)[name].items()
    }


def read_mfccs(folder: Path, shard: int) -> dict[str, np.ndarray]:
    return read_matrices(folder / f"raw_mfcc.{shard}.ark")


def read_features(
    folder: Path, shard: int, only: Container[str] | None = None
) -> dict[str, np.ndarray]:
    """Each utterance of a shard as (frames, 39): normalised MFCCs, deltas and delta-deltas."""
    cmvn, speaker = (
        read_matrices(folder / f"cmvn.{shard}.ark"),
        read_index(folder, shard)["speaker"],
    )
    return {
        key: normalise(mfcc, cmvn[speaker[key]])
        for key, mfcc in read_mfccs(folder, shard).items()
        if only is None or key in only
    }


def stream_features(
    folder: Path, utterances: Iterable[Utterance]
) -> Iterator[tuple[str, np.ndarray]]:
    """The id and the features of each utterance, with one shard in memory at a time."""
    for shard, ids in into_shards(utterances):
        yield from read_features(folder, shard, set(ids)).items()
