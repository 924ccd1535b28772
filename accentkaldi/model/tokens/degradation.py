"""Play speech through a random room, microphone and codec, in a voice of another size."""

import io
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy
import soundfile
import soxr
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq

from accentkaldi.corpus.audio.signal import normalise, speech_level

CODECS = (("WAV", "GSM610"), ("OGG", "VORBIS"), ("OGG", "OPUS"))


@dataclass(frozen=True)
class Degradation:
    """The same for all of a speaker's recordings, as a real room and a real voice would be."""

    seed: int
    speed: float  # above 1, the voice is smaller

    @classmethod
    def draw(cls, seed: int) -> Self:
        random = np.random.default_rng([seed, len(STEPS)])
        return cls(seed, float(np.exp(random.uniform(-0.18, 0.18) * (random.random() < 0.4))))

    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray:
        """A sound that was at t seconds is at t / speed. The result is like prepared audio."""
        samples = soxr.resample(samples, rate * self.speed, rate)
        for number, (step, chance) in enumerate(STEPS):
            random = np.random.default_rng([self.seed, number])
            if random.random() < chance:
                samples = step(samples, rate, random)
        return normalise(samples, rate)


def reverberate(samples: np.ndarray, rate: int, random: np.random.Generator) -> np.ndarray:
    """The direct sound, and after a gap a tail of noise that dies away."""
    decay, gap = random.uniform(0.2, 1.2), random.uniform(0.003, 0.04)  # seconds; 60 dB in `decay`
    times = np.arange(round(decay * rate)) / rate
    tail = _coloured(random.standard_normal(len(times)), rate, random, slope=random.uniform(-3, 0))
    tail *= 10 ** (-3 * times / decay) * (times > gap)
    response = tail / np.linalg.norm(tail) * _gain(random.uniform(-10, 4))
    response[0] = 1
    return scipy.signal.oaconvolve(samples, response.astype(np.float32))[: len(samples)]


def add_noise(samples: np.ndarray, rate: int, random: np.random.Generator) -> np.ndarray:
    """From hiss to rumble, and steady or in bursts about as long as a syllable."""
    slope, ratio, unsteady = random.uniform(-6, 1), random.uniform(8, 28), random.random() < 0.5
    draws = np.random.default_rng(len(samples))  # a speaker's recordings do not share one noise
    noise, syllables = np.zeros(len(samples)), np.arange(len(samples)) * 6 / rate
    for seconds in (1.3, 1.7, 2.3):  # short loops are quick to make
        loop = _coloured(draws.standard_normal(round(seconds * rate)), rate, random, slope)
        swell = _gain(draws.normal(0, 7 * unsteady, 2 + int(syllables[-1])))
        noise += np.resize(loop, len(samples)) * np.interp(syllables, range(len(swell)), swell)
    return samples + noise * speech_level(samples, rate) / noise.std() / _gain(ratio)


def filter_band(samples: np.ndarray, rate: int, random: np.random.Generator) -> np.ndarray:
    """A microphone with an uneven response, which may lose the bass or the treble."""
    low, high = random.uniform(20, 400), random.uniform(0.6, 1.4) * rate / 2
    return _coloured(samples, rate, random, random.uniform(-3, 3), (low, high))


def clip(samples: np.ndarray, rate: int, random: np.random.Generator) -> np.ndarray:
    limit = speech_level(samples, rate) * random.uniform(0.6, 2.5)
    return np.clip(samples, -limit, limit)


def compress(samples: np.ndarray, rate: int, random: np.random.Generator) -> np.ndarray:
    """Through a lossy codec at its lowest quality."""
    container, codec = CODECS[random.integers(len(CODECS))]
    level, file = None if codec == "GSM610" else 1.0, io.BytesIO()
    scaled = samples / (2 * np.abs(samples).max() or 1)
    soundfile.write(file, scaled, rate, codec, format=container, compression_level=level)
    file.seek(0)
    return soundfile.read(file, len(samples))[0]


# In the order in which they befall a sound, each with its chance.
STEPS = ((reverberate, 0.45), (add_noise, 0.55), (filter_band, 0.4), (clip, 0.2), (compress, 0.25))


def _coloured(
    samples: np.ndarray,
    rate: int,
    random: np.random.Generator,
    slope: float,
    band: tuple[float, float] = (60, np.inf),
) -> np.ndarray:
    """Tilted by `slope` dB an octave, with random bumps, and with no delay."""
    size = next_fast_len(len(samples) + rate // 10, real=True)
    hertz = np.maximum(rfftfreq(size, 1 / rate), 1)
    octaves = np.log2(np.maximum(hertz, 125) / 125)
    decibels = slope * octaves + np.interp(octaves, np.linspace(0, 6, 13), random.normal(0, 3, 13))
    gains = _gain(decibels) / np.sqrt((1 + (band[0] / hertz) ** 6) * (1 + (hertz / band[1]) ** 16))
    return irfft(rfft(samples, size) * gains, size)[: len(samples)]


def _gain(decibels: Any) -> Any:
    return 10 ** (decibels / 20)
