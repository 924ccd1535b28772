"""MFCCs, their normalisation for each speaker (CMVN), and deltas."""

import wave
from collections.abc import Container
from pathlib import Path

import numpy as np
import soxr
from _kalpy import feat

from accentkaldi.corpus.intervals import FRAME_SECONDS
from accentkaldi.files import read_json
from accentkaldi.kaldi.archives import read_matrices, to_kaldi, to_numpy
from accentkaldi.kaldi.options import read_mfcc_options

CONFIG = "exp/mfcc/mfcc.conf"  # the options that a run used
DITHER = 4.0  # of 32768: about 50 dB under the speech, so digital silence looks like a quiet room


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


def signal_to_noise(samples: np.ndarray, rate: int) -> float:
    """Decibels between the loud and the quiet frames: a rough figure for recording quality."""
    length = round(rate * FRAME_SECONDS)
    power = samples[: len(samples) // length * length].reshape(-1, length).var(1)
    quiet, loud = np.percentile(power, [5, 95])
    return float(10 * np.log10(loud / quiet))


def near_speech(mfcc: np.ndarray, reach: int = 20) -> np.ndarray:
    """Voice activity: the frames within `reach` of one that is loud, judged by C0."""
    level = mfcc[:, 0]
    loud = np.sort(level)[-min(20, len(level))]  # a click is shorter than this
    return widen(level > loud - 25, reach)  # 25 is about 23 dB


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


def read_features(
    out: Path, shard: int, only: Container[str] | None = None
) -> dict[str, np.ndarray]:
    """Each utterance of a shard as (frames, 39): normalised MFCCs, deltas and delta-deltas."""
    cmvn = read_matrices(out / f"exp/mfcc/cmvn.{shard}.ark")
    speaker = read_json(out / f"exp/mfcc/index.{shard}.json")["speaker"]
    mfccs = read_matrices(out / f"exp/mfcc/raw_mfcc.{shard}.ark")
    return {
        key: normalise(mfcc, cmvn[speaker[key]])
        for key, mfcc in mfccs.items()
        if only is None or key in only
    }
