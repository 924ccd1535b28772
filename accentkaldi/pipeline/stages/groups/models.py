"""Train monophone models on chosen speakers, as parallel jobs."""

from pathlib import Path

import numpy as np

from accentkaldi.corpus.listing import some
from accentkaldi.errors import UserError
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.kaldi.group_models import FEWEST_FRAMES, Examples, train_model
from accentkaldi.pipeline.stages.groups.speech import Speech

MOST_FRAMES = 1500  # of one state: 75 for each of 20 components


def write_examples(
    directory: Path, speech: Speech, weights: np.ndarray, set_size: int | None = None
) -> None:
    """Sample each state's frames, so that each speaker counts by their weight.

    With `set_size`, the model has every phone, and mixtures that so many speakers can estimate.
    Otherwise it has the phones that these speakers say often enough.
    """
    weights = weights * speech.equal_say
    phones, samples, support = [], [], []
    for phone, states in speech.frames_of.items():
        states = [frames[weights[speech.speaker[frames]] > 0] for frames in states]
        sizes = np.array([len(frames) for frames in states])
        if set_size or sizes.min() >= FEWEST_FRAMES:
            phones.append(phone)
            samples += [_sample(frames, weights[speech.speaker[frames]]) for frames in states]
            support.append(sizes * set_size // np.count_nonzero(weights) if set_size else sizes)
    if not phones:
        raise UserError(
            f"{some(speech.speakers[weights > 0])} say too little to train a model of their group. "
            "Add recordings, or empty their cells in the --group-by column."
        )
    chosen = np.concatenate(samples)
    state = np.arange(len(samples)).repeat([len(sample) for sample in samples])
    examples = Examples(
        np.array(phones), speech.features[chosen], state, speech.entering[chosen], np.array(support)
    )
    write_arrays(directory / "examples.npz", **vars(examples))


def train_job(directory: str, seed: int) -> None:
    examples = Path(directory, "examples.npz")
    train_model(Examples(**read_arrays(examples)), Path(directory), seed)
    examples.unlink()


def _sample(frames: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Evenly spaced in cumulative weight."""
    size = min(len(frames), MOST_FRAMES)
    return frames[np.searchsorted(weights.cumsum(), (np.arange(size) + 0.5) * weights.sum() / size)]
