"""Does a recording hold more than one voice?

Take from each frame the mean of the state that it was aligned to, and what is left is the voice.
It stays the same from second to second, unless someone else speaks.
"""

from pathlib import Path

import numpy as np

from accentkaldi.corpus.utterances import FRAME_SECONDS
from accentkaldi.kaldi.features import read_samples
from accentkaldi.kaldi.lang import NOISE_ID
from accentkaldi.kaldi.model import Model
from accentkaldi.metrics.pitch import median_pitch

STRETCH = 50  # frames of speech
FEWEST_SECONDS = 10  # of speech, to judge by
OCTAVE = 2.0  # counts as this many standard deviations of a cepstrum
SEVERAL = 0.85  # the spread above which there seem to be several voices


def voice_by_second(
    model: Model, features: np.ndarray, transition_ids: np.ndarray, wav: Path
) -> np.ndarray:
    """(seconds of speech, 2 halves, dimensions): the cepstra that are left, and the pitch."""
    speech = np.flatnonzero(model.phone_of[transition_ids] > NOISE_ID)
    stretches = speech[: len(speech) // (2 * STRETCH) * 2 * STRETCH].reshape(-1, STRETCH)
    cepstra = features.shape[1] // 3
    left = (features - model.means[model.pdf_of[transition_ids]])[:, :cepstra]
    voice = left[stretches].mean(1)
    samples, rate = read_samples(wav)
    step = round(rate * FRAME_SECONDS)
    frames = np.resize(samples, (len(features), step))
    # Loudness is no part of a voice, so the pitch takes the place of C0.
    voice[:, 0] = [OCTAVE * np.log2(median_pitch(frames[own].ravel(), rate)) for own in stretches]
    return voice.reshape(-1, 2, cepstra)


def voice_spread(seconds: np.ndarray) -> float:
    """The standard deviation of the voice in the direction in which it varies most.

    Only what both halves of a second share is counted, so that chance adds little.
    """
    if len(seconds) < FEWEST_SECONDS:
        return 0.0
    first, second = (seconds - seconds.mean(0)).transpose(1, 0, 2)
    shared = (first.T @ second + second.T @ first) / (2 * len(seconds))
    return float(np.sqrt(max(np.linalg.eigvalsh(shared)[-1], 0)))
