"""Measurements of samples: which channel, how loud, and how wide a band."""

import numpy as np

SPEECH_LEVEL = 10 ** (-26 / 20)  # the RMS of active speech, of a full scale of 1
WINDOW_SECONDS = 0.032
NARROW_BELOW_HZ = 6500  # a recording that ends below this is narrowband


def to_mono(channels: np.ndarray) -> np.ndarray:
    """The mean of (samples, channels), or the loudest where others are silent or cancel it."""
    if channels.shape[1] == 1:
        return channels[:, 0]
    mean, variances = channels.mean(1), [channel.var() for channel in channels.T]
    return mean if mean.var() > 0.4 * max(variances) else channels[:, np.argmax(variances)]


def speech_level(samples: np.ndarray, rate: int) -> float:
    """The RMS of the frames within 16 dB of that RMS, as in ITU-T P.56.

    The search starts from the loudest frames, so that silence and a few clicks do not count.
    """
    powers = np.sort(_frames(samples, rate).var(1, dtype=np.float64))[::-1]
    powers = powers[powers > 0]
    if not len(powers):
        return 0.0
    level = powers[min(8, len(powers) // 4)]
    powers = np.minimum(powers, 4 * level)
    for _ in range(10):
        level = powers[powers > level / 40].mean()
    return float(np.sqrt(level))


def normalise(samples: np.ndarray, rate: int) -> np.ndarray:
    """16-bit samples with the speech at `SPEECH_LEVEL`."""
    gain = SPEECH_LEVEL / (speech_level(samples, rate) or 1)
    return np.clip(np.rint(samples * (32768 * gain)), -32768, 32767).astype("<i2")


def cliff_depth(samples: np.ndarray, rate: int) -> float:
    """The steepest lasting fall of the spectrum below `NARROW_BELOW_HZ`, in dB.

    Resamplers and codecs end a spectrum in a cliff. A muffled recording only slopes.
    """
    frames = _frames(samples, rate)
    frames = frames[:: 1 + len(frames) // 1000]
    power = (np.abs(np.fft.rfft(frames * np.blackman(frames.shape[1]))) ** 2).mean(0)
    bands = power[:-1].reshape(-1, 8).mean(1)  # of 250 Hz each
    levels = 10 * np.log10(bands + 1e-20)
    edges = range(3000 // 250, NARROW_BELOW_HZ // 250)
    return float(max(levels[edge - 2] - levels[edge + 2 :].max() for edge in edges))


def _frames(samples: np.ndarray, rate: int) -> np.ndarray:
    size = round(WINDOW_SECONDS * rate)
    return samples[: len(samples) // size * size].reshape(-1, size)
