"""A speaker's usual pitch, as a sign of their voice that says little about their accent."""

import numpy as np
import parselmouth

FLOOR_HZ, CEILING_HZ, UNVOICED_HZ = 70, 400, 160
STEP_SECONDS, CANDIDATES = 0.05, 3  # a median needs few frames
SILENCE = 0.15  # of the peak. Praat's own 0.03 takes the hum in pauses for a voice.


def median_pitch(samples: np.ndarray, rate: int) -> float:
    """In Hz, by Praat's autocorrelation. A whisper gets a pitch between men's and women's."""
    track = parselmouth.Sound(samples.astype(float), rate).to_pitch_ac(
        STEP_SECONDS, FLOOR_HZ, CANDIDATES, silence_threshold=SILENCE, pitch_ceiling=CEILING_HZ
    )
    hertz = track.selected_array["frequency"]
    return float(np.median(hertz[hertz > 0])) if hertz.any() else UNVOICED_HZ
