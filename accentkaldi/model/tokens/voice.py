"""Signs of a voice that say little about its accent: the vocal tract's length, and the pitch."""

import numpy as np
import parselmouth
from scipy.fft import rfft, rfftfreq

WINDOW_SECONDS = 0.03
STEP = 0.02  # between the points of a spectrum, in log frequency
CENTRES = np.exp(np.arange(np.log(350), np.log(3500), STEP))  # Hz
BLUR_HZ = 130  # enough to hide the harmonics of a high voice
SHIFTS = np.array(sorted(range(-15, 16), key=abs))  # in steps; in a tie the smallest wins
ROUNDS = 4

FLOOR_HZ, CEILING_HZ, UNVOICED_HZ = 70, 400, 160
STEP_SECONDS, CANDIDATES = 0.05, 3  # a median needs few frames
SILENCE = 0.15  # of the peak. Praat's own 0.03 takes the hum in pauses for a voice.


def spectra_at(samples: np.ndarray, rate: int, times: np.ndarray) -> np.ndarray:
    """(times, CENTRES): smoothed log spectra, each with a mean of 0."""
    length = round(rate * WINDOW_SECONDS)
    starts = np.clip(np.round(times * rate).astype(int), 0, len(samples))
    frames = np.pad(samples, (length // 2, length))[starts[:, None] + np.arange(length)]
    power = np.abs(rfft(np.diff(frames, prepend=0) * np.hanning(length))) ** 2
    bells = np.exp(-(((rfftfreq(length, 1 / rate)[:, None] - CENTRES) / BLUR_HZ) ** 2) / 2)
    levels = np.log(power @ bells + 1e-12)
    return levels - levels.mean(1, keepdims=True)


def voice_sizes(spectra: np.ndarray, said: np.ndarray) -> np.ndarray:
    """As ratios to the median speaker's, from `spectra` (speakers, vowels, CENTRES).

    A speaker's mean spectrum holds their microphone, so only their vowels' departures from it
    count. These are slid along the log frequency axis until they best match everyone's.
    """
    mask = said[..., None]
    means = (spectra * mask).sum(1, keepdims=True) / np.maximum(mask.sum(1, keepdims=True), 1)
    patterns, shifts = (spectra - means) * mask, np.zeros(len(spectra), int)
    for _ in range(ROUNDS):
        usual = _slid(patterns, shifts).sum(0) / np.maximum(mask.sum(0), 1)
        versions = _slid(usual[None], -SHIFTS)
        lengths = np.sqrt(said @ (versions**2).sum(2).T + 1e-12)
        shifts = SHIFTS[(np.tensordot(patterns, versions, ((1, 2), (1, 2))) / lengths).argmax(1)]
        shifts -= round(np.median(shifts))
    return np.exp(-STEP * shifts)


def _slid(patterns: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Each of (rows, vowels, CENTRES), moved down by its shift."""
    points = np.clip(np.arange(len(CENTRES)) + shifts[:, None, None], 0, len(CENTRES) - 1)
    return np.take_along_axis(patterns, points, 2)


def median_pitch(samples: np.ndarray, rate: int) -> float:
    """In Hz, by Praat's autocorrelation. A whisper gets a pitch between men's and women's."""
    track = parselmouth.Sound(samples.astype(float), rate).to_pitch_ac(
        STEP_SECONDS, FLOOR_HZ, CANDIDATES, silence_threshold=SILENCE, pitch_ceiling=CEILING_HZ
    )
    hertz = track.selected_array["frequency"]
    return float(np.median(hertz[hertz > 0])) if hertz.any() else UNVOICED_HZ
