"""Work on samples: resampling, which channel, how loud, and how wide a band."""

import math
from collections.abc import Iterable

import numpy as np
from scipy import fft
from scipy.special import erfc

SPEECH_LEVEL = 10 ** (-26 / 20)  # the RMS of active speech, of a full scale of 1
WINDOW_SECONDS = 0.032
NARROW_BELOW_HZ = 6500  # a recording that ends below this is narrowband
# The resampler's edge, as shares of the Nyquist frequency. It is that of sox's `rate -h -b 98`,
# through which the audio went that the shipped models learnt from.
EDGE, EDGE_WIDTH = 0.9827, 0.007
RINGING_SECONDS = 0.05  # for which that filter's response lasts
DEEPEST_DB, FLOOR = 24, 1e-9  # of modulation and of power; beyond lies only digital silence


def resample(samples: np.ndarray, rate: int, new_rate: int) -> np.ndarray:
    """Along the first axis. Unlike soxr, this is flat up to the highest mel filter."""
    if rate == new_rate:
        return samples
    unit = rate // math.gcd(rate, new_rate)  # the fewest samples that make a whole number of new
    size = unit * fft.next_fast_len(math.ceil((len(samples) + RINGING_SECONDS * rate) / unit), True)
    new_size = size * new_rate // rate
    nyquist = min(size, new_size) / 2
    spectrum = fft.rfft(samples, size, axis=0)[: int(nyquist) + 1]
    gain = erfc((np.arange(len(spectrum)) / nyquist - EDGE) / EDGE_WIDTH) / 2 * new_size / size
    filtered = (spectrum.T * gain.astype(np.float32)).T
    return fft.irfft(filtered, new_size, axis=0)[: round(len(samples) * new_rate / rate)]


def modulation(seconds: Iterable[np.ndarray], rate: int) -> np.ndarray:
    """By how many dB each channel rises and falls within a second, in its loud seconds.

    Syllables make that about 20 dB, or 10 in a noisy room. Noise, hum and time code have next to
    none, and most music has little. Each second is (samples, channels).
    """
    powers = np.array([[_loud_and_quiet(one, rate) for one in second.T] for second in seconds])
    loud, quiet = powers[..., 0], powers[..., 1]
    return np.average(np.minimum(10 * np.log10(loud / quiet), DEEPEST_DB), 0, loud)


def like_speech(modulations: np.ndarray) -> np.ndarray:
    """A mask of all but those that are far steadier than one which is clearly speech."""
    return (modulations >= modulations.max() / 3) | (modulations.max() < DEEPEST_DB / 2)


def to_mono(channels: np.ndarray) -> np.ndarray:
    """The mean of (samples, channels), or the loudest where they cancel each other."""
    if channels.shape[1] == 1:
        return channels[:, 0]
    mean, variances = channels.mean(1), [channel.var() for channel in channels.T]
    if_unrelated = sum(variances) / len(variances) ** 2
    return mean if mean.var() > 0.8 * if_unrelated else channels[:, np.argmax(variances)]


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


def _loud_and_quiet(samples: np.ndarray, rate: int) -> np.ndarray:
    powers = _frames(samples, rate).var(1, dtype=np.float64) + FLOOR
    return np.percentile(powers if len(powers) else FLOOR, [90, 10])


def _frames(samples: np.ndarray, rate: int) -> np.ndarray:
    size = max(round(WINDOW_SECONDS * rate), 1)
    return samples[: len(samples) // size * size].reshape(-1, size)
