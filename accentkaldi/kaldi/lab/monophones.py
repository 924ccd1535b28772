"""A lab's monophone system as plain mixtures, for comparing with another."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from _kalpy.matrix import FloatVector

from accentkaldi.errors import UserError
from accentkaldi.kaldi.archives import to_numpy
from accentkaldi.kaldi.lab import directory as lab
from accentkaldi.kaldi.lab.features import read_recorded_options
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.kaldi.options import describe, read_mfcc_options
from accentkaldi.metrics.cross_entropy import Mixtures
from accentkaldi.phonetics.arpabet import plain_phones


@dataclass(frozen=True)
class Monophones:
    phones: dict[str, Mixtures]  # (states, components); no silence, noise or untrained phone
    frames: dict[str, float] | None  # the frames that trained each, if that is on record
    features: set[str] | None  # the options that made them, if those are on record


def read_monophones(directory: Path) -> Monophones:
    """A phone's variants for position and stress become one, weighted by their frames."""
    model = lab.read_model(directory)
    if model.tree.ContextWidth() > 1 or (directory / "final.mat").exists():
        raise UserError(
            f"{directory} holds a system with context-dependent phones or LDA, whose states and "
            "features are its own. Give a monophone system, such as exp/mono."
        )
    symbols, frames = lab.read_phones(directory, model), _read_occupancy(directory, model)
    plain = plain_phones(symbols)
    names = {number: plain[symbol] for symbol, number in symbols.items()}
    silent = [lab.phone_named([name], symbols) for name in (*lab.PAUSES, *lab.NOISES)]
    left_out = {names[number] for number in silent if number}

    pdfs: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for phone, state, pdf in np.stack([model.phone_of, model.state_of, model.pdf_of], 1)[
        1:
    ].tolist():
        if names[phone] not in left_out:
            pdfs[names[phone]][state].add(pdf)
    weights = np.ones(model.densities.NumPdfs()) if frames is None else frames
    phones, totals = {}, {}
    for phone, states in pdfs.items():
        members = [sorted(states[state]) for state in sorted(states)]
        if all(weights[shared].sum() > 0 for shared in members):
            phones[phone] = Mixtures.stack(
                [_pooled(model, shared, weights[shared]) for shared in members]
            )
            totals[phone] = sum(weights[shared].sum() for shared in members)
    return Monophones(phones, None if frames is None else totals, _feature_options(directory))


def _pooled(model: AcousticModel, pdfs: list[int], frames: np.ndarray) -> Mixtures:
    weights, means, variances = zip(*map(model.mixture, pdfs), strict=True)
    shares = [w * share for w, share in zip(weights, frames / frames.sum(), strict=True)]
    return Mixtures(*map(np.concatenate, (shares, means, variances)))


def _read_occupancy(directory: Path, model: AcousticModel) -> np.ndarray | None:
    """The frames that trained each pdf."""
    if not (path := directory / "final.occs").exists():
        return None
    lab.read_kaldi(path, "vector", b"", frames := FloatVector())
    if frames.Dim() != model.densities.NumPdfs():
        raise UserError(f"{path} and the final.mdl beside it are from different systems.")
    return to_numpy(frames)


def _feature_options(directory: Path) -> set[str] | None:
    config = lab.find_mfcc_config(directory)
    if config is None or not (directory / "cmvn_opts").exists():
        return None
    recorded = (f"--{k}={v}".lower() for k, v in read_recorded_options(directory).items())
    options = {*describe(read_mfcc_options(config)).split(), *recorded}
    return {option for option in options if not option.startswith(("--dither", "--snip-edges"))}
