"""How noisy, reverberant and clipped a recording is, from its samples alone."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft
from scipy.ndimage import uniform_filter1d

STEP_SECONDS = 0.01
BAND_EDGES_HZ = (250, 600, 1200, 2200, 3600)  # narrowband audio has them all
QUIETEST_DB = -45.0  # less noise than this changes nothing
SILENCE = 1e-9  # of the greatest power; below it lies the padding of an editor, and not a room
CHANGE_STEPS = 4  # over which a rise or a fall of the level is measured
DEPTH_DB = 35  # under a band's loud frames, down to which its level is followed


def band_powers(samples: np.ndarray, rate: int) -> np.ndarray:
    """(steps, bands)."""
    step = round(rate * STEP_SECONDS)
    padded = np.pad(samples, (0, max((CHANGE_STEPS + 2) * step - len(samples), 0)))
    frames = sliding_window_view(padded, 2 * step)[::step]
    power = np.abs(rfft(frames * np.hanning(2 * step).astype(np.float32))) ** 2
    edges = [round(hertz * 2 * STEP_SECONDS) for hertz in BAND_EDGES_HZ]
    return np.add.reduceat(power, edges, axis=1)[:, :-1].astype(float) + 1e-20


def noise_db(powers: np.ndarray) -> float:
    """The level of the quietest frames, from that of the loud ones."""
    total = powers.sum(1)
    total = uniform_filter1d(total[total > total.max() * SILENCE], 3)
    quiet, loud = np.percentile(total, [3, 90])
    return max(float(10 * np.log10(quiet / loud)), QUIETEST_DB)


def reverberation(powers: np.ndarray) -> float:
    """By what share the steepest falls of the level are slower than its steepest rises.

    A room lets a sound start at once, but not stop. Noise slows rises and falls alike.
    """
    levels = 10 * np.log10(powers[1:] + powers[:-1])
    levels = np.maximum(levels, np.percentile(levels, 90, axis=0) - DEPTH_DB)
    changes = levels[CHANGE_STEPS:] - levels[:-CHANGE_STEPS]
    fall, rise = np.percentile(changes, [3, 97], axis=0).mean(1)
    return float(np.clip(1 + fall / rise, 0, 1)) if rise > 0 else 0.0


def clipping(samples: np.ndarray) -> float:
    """The share of the louder samples that lie near the peak. Without clipping it is about 0.01.

    Near is enough, since resampling and codecs put ripples on a flat top.
    """
    sizes = np.abs(samples)
    peak = np.percentile(sizes, 99.9)
    return float((sizes > 0.85 * peak).sum() / max((sizes > 0.1 * peak).sum(), 1))
