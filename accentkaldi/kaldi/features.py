"""MFCCs, their normalisation for each speaker (CMVN), and deltas."""

import wave
from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from _kalpy import feat

from accentkaldi.errors import UserError
from accentkaldi.files import read_json
from accentkaldi.kaldi.archives import read_matrices, to_kaldi, to_numpy

FRAME_SECONDS = 0.01
CONFIG = "exp/mfcc/mfcc.conf"  # the options that a run used
DITHER = 4.0  # of 32768: about 50 dB under the speech, so digital silence looks like a quiet room
FIXED = {"sample-frequency", "frame-shift", "dither"}  # the recipe sets these
RENAMED = {
    "samp_freq": "sample-frequency",
    "frame_shift_ms": "frame-shift",
    "frame_length_ms": "frame-length",
    "preemph_coeff": "preemphasis-coefficient",
    "num_bins": "num-mel-bins",
}


def mfcc_options(config: Path, sample_rate: int, bandwidth: float) -> feat.MfccOptions:
    """Read a file of compute-mfcc-feats options. A negative high-freq counts from `bandwidth`."""
    options = feat.MfccOptions()
    lines = (
        line.partition("#")[0] for line in config.read_text("utf-8-sig", "replace").split("\n")
    )
    for line in filter(None, map(str.strip, lines)):
        name, _, value = line.removeprefix("--").replace("_", "-").partition("=")
        if name.strip() not in FIXED:
            try:
                set_option(options, name.strip(), value.strip())
            except (KeyError, ValueError):
                raise UserError(f"{config}: `{line}` is not a valid MFCC option.") from None
    options.frame_opts.samp_freq = sample_rate
    options.frame_opts.dither = 0
    high = options.mel_opts.high_freq
    options.mel_opts.high_freq = min(high, bandwidth) if high > 0 else bandwidth + high
    return options


def describe(options: feat.MfccOptions) -> str:
    """The options in full, as a file for `compute-mfcc-feats --config`."""
    lines = []
    for name, (owner, field) in _fields(options).items():
        value = getattr(owner, field)
        lines.append(
            f"--{name}={f'{value:g}' if isinstance(value, float) else str(value).lower()}\n"
        )
    return "".join(lines)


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


def set_option(options: feat.MfccOptions, name: str, text: str) -> None:
    owner, field = _fields(options)[name]
    kind = type(getattr(owner, field))
    truth = {"": True, "true": True, "false": False}
    setattr(owner, field, truth[text.lower()] if kind is bool else kind(text))


def _fields(options: feat.MfccOptions) -> dict[str, tuple[Any, str]]:
    """Where each of Kaldi's command-line options is kept."""
    return {
        RENAMED.get(field, field.replace("_", "-")): (owner, field)
        for owner in (options, options.frame_opts, options.mel_opts)
        for field in dir(owner)
        if not field.startswith("_") and field not in ("frame_opts", "mel_opts", "htk_mode")
    }
