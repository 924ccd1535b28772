"""Find pauses in audio: long ones that a model should not hear, and the best place to cut."""

import numpy as np

STEP_SECONDS = 0.01
MARGIN_STEPS = 20  # of silence are kept on each side of any sound
PAUSE_STEPS = 30  # longer than the closure of a stop
DIGITAL_SILENCE_DB = 50  # under the speech; what is quieter says nothing of the noise
OVER_NOISE_DB, UNDER_SPEECH_DB = 6, 20  # a sound passes either of these


def without_silence(samples: np.ndarray, rate: int) -> np.ndarray:
    """A mask of the samples to keep: all but the middle of long pauses and silent ends.

    The threshold hangs on the level of the speech and of the noise, not on how much there is of
    either. It is cautious, since to keep a pause costs only time.
    """
    step = round(rate * STEP_SECONDS)
    power = _power(samples, step)
    if len(power) <= 2 * MARGIN_STEPS:
        return np.ones(len(samples), bool)
    level = 10 * np.log10(np.maximum(np.convolve(power, np.ones(3) / 3, "same"), 1e-14))
    loud = np.sort(level)[-2 * MARGIN_STEPS]  # above all but a click or a cough
    noise = np.percentile(level[level > loud - DIGITAL_SILENCE_DB], 5)
    sound = level > min(noise + OVER_NOISE_DB, loud - UNDER_SPEECH_DB)
    keep = np.convolve(sound, np.ones(2 * MARGIN_STEPS + 1), "same") > 0
    return np.pad(keep.repeat(step), (0, len(samples) % step), "edge")


def quietest(samples: np.ndarray, rate: int) -> int:
    """The sample in the middle of the quietest stretch."""
    step = round(rate * STEP_SECONDS)
    stretches = np.convolve(_power(samples, step), np.hanning(PAUSE_STEPS), "valid")
    return (int(stretches.argmin()) + PAUSE_STEPS // 2) * step


def _power(samples: np.ndarray, step: int) -> np.ndarray:
    emphasised = np.diff(samples, prepend=samples[:1])  # hum counts less, and fricatives more
    return np.square(emphasised[: len(samples) // step * step]).reshape(-1, step).mean(1)
