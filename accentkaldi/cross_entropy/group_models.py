"""Monophone models trained on frames whose states are known, so that a state keeps its meaning."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.kaldi.lang import NOISE_ID, Lang
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.kaldi.training import FRAMES_PER_GAUSSIAN, Accumulator, update
from accentkaldi.metrics.cross_entropy import Mixtures

MOST_COMPONENTS = 20
FEWEST_FRAMES = 11  # Kaldi does not update a Gaussian from fewer
GROWTH = (2, 4, 8, 14, MOST_COMPONENTS, 0, 0, 0, 0)  # the size to split to after each iteration
PERTURBATION = 0.2


@dataclass(frozen=True)
class TrainingFrames:
    phones: np.ndarray  # names
    features: np.ndarray  # (frames, dimensions)
    state: np.ndarray  # of each frame: 3 * an index into `phones`, plus 0, 1 or 2
    entering: np.ndarray  # whether each frame is the first of a visit to its state
    support: np.ndarray  # (phones, 3): the number of frames that sizes each mixture

    def write(self, directory: Path) -> None:
        write_arrays(directory / "frames.npz", **vars(self))


def train_in_folder(directory: str, seed: int) -> None:
    """A job: turn the frames that were written to a folder into a model there."""
    file = Path(directory, "frames.npz")
    train_model(TrainingFrames(**read_arrays(file)), Path(directory), seed)
    file.unlink()


def train_model(frames: TrainingFrames, directory: Path, seed: int) -> None:
    """Write final.mdl, tree and phones.txt. The silence and noise phones stay untrained."""
    lang = Lang.of({}, frames.phones.tolist())
    lang.write(directory)
    model = AcousticModel.flat(len(lang.phones), frames.features)
    rows = np.array([lang.phone_id[phone] - 1 for phone in frames.phones])
    pdfs = model.pdfs[rows].ravel()
    transition_id = np.zeros((model.pdfs.size, 2), int)
    transition_id[model.pdf_of[1:], (~model.is_loop[1:]).astype(int)] = range(1, len(model.pdf_of))
    alignment = transition_id[pdfs[frames.state], frames.entering.astype(int)]
    allowed = frames.support.ravel() // FRAMES_PER_GAUSSIAN

    for size in GROWTH:
        statistics = Accumulator.empty(model)
        statistics.add(model, frames.features, alignment)
        model = update(model, statistics, 0, seed)
        for pdf, target in zip(pdfs.tolist(), np.minimum(allowed, size).tolist(), strict=True):
            if target > model.densities.NumGaussInPdf(pdf):
                model.densities.SplitPdf(pdf, target, PERTURBATION)
    model.write(directory / "final.mdl")


def read_mixtures(directory: Path) -> dict[str, Mixtures]:
    """The three mixtures of each phone that `train_model` trained."""
    model, phones = AcousticModel.read(directory / "final.mdl"), Lang.read(directory).phones
    return {
        phone: Mixtures.stack([Mixtures(*model.mixture(pdf)) for pdf in pdfs.tolist()])
        for phone, pdfs in zip(phones[NOISE_ID:], model.pdfs[NOISE_ID:], strict=True)
    }
