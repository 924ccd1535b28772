"""A speaker's usual pitch, as a sign of their voice that says little about their accent."""

import numpy as np
from scipy.fft import irfft, rfft

LOWEST, HIGHEST = 60, 400  # Hz
WINDOW_SECONDS = 0.05


def median_pitch(samples: np.ndarray, rate: int) -> float:
    """In Hz, by autocorrelation of the loudest quarter of the audio, which is mostly vowels."""
    length = round(rate * WINDOW_SECONDS)
    frames = np.pad(samples, (0, -len(samples) % length)).reshape(-1, length)
    loud = frames[frames.std(1) >= np.percentile(frames.std(1), 75)]
    windowed = (loud - loud.mean(1, keepdims=True)) * np.hanning(length)
    # Magnitudes rather than powers, so that a strong formant does not pass for the pitch.
    correlation = irfft(np.abs(rfft(windowed, 2 * length)))
    shortest, longest = rate // HIGHEST, rate // LOWEST
    return float(rate / np.median(shortest + correlation[:, shortest:longest].argmax(1)))
