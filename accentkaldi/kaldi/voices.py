"""Does a recording hold more than one voice?

Take from each frame the mean of the state that it was aligned to, and what is left is the voice.
It stays the same from second to second, unless someone else speaks.
"""

import numpy as np

from accentkaldi.kaldi.lang import NOISE_ID
from accentkaldi.kaldi.model import AcousticModel

STRETCH = 50  # frames of speech
FEWEST_STRETCHES = 20  # to judge by
LAGS = (1, 2, 3)  # stretches: a turn lasts this long, and a rise in pitch does not
SEVERAL = 0.6  # the spread above which there seem to be several voices


def voice_by_stretch(
    model: AcousticModel, features: np.ndarray, transition_ids: np.ndarray
) -> np.ndarray:
    """(stretches of speech, cepstra). C0 is left out, since loudness is no part of a voice."""
    speech = np.flatnonzero(model.phone_of[transition_ids] > NOISE_ID)
    stretches = speech[: len(speech) // STRETCH * STRETCH].reshape(-1, STRETCH)
    left = features - model.means[model.pdf_of[transition_ids]]
    return np.asarray(left[stretches, 1 : features.shape[1] // 3].mean(1))


def voice_spread(stretches: np.ndarray) -> float:
    """The standard deviation of the voice in the direction in which it varies most.

    Only what a stretch shares with the next few is counted, so that chance adds little.
    """
    if len(stretches) < FEWEST_STRETCHES:
        return 0.0
    voice = stretches - stretches.mean(0)
    shared = np.mean([voice[:-lag].T @ voice[lag:] / (len(voice) - lag) for lag in LAGS], 0)
    return float(np.sqrt(max(np.linalg.eigvalsh(shared + shared.T)[-1] / 2, 0)))
