"""The features that a lab's system was trained on, as its recipe's scripts make them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import soxr
from _kalpy import feat
from _kalpy.matrix import FloatMatrix

from accentkaldi.errors import UserError
from accentkaldi.kaldi.archives import to_kaldi, to_numpy
from accentkaldi.kaldi.lab.directory import check_feature_kind, find_mfcc_config, read_kaldi
from accentkaldi.kaldi.options import TRUTH, read_mfcc_options, read_options

# Kaldi's defaults, by the file in which a recipe records its changes to them.
DEFAULTS: dict[str, dict[str, Any]] = {
    "cmvn_opts": {"norm-means": True, "norm-vars": False},
    "splice_opts": {"left-context": 4, "right-context": 4},
    "delta_opts": {"delta-order": 2, "delta-window": 2},
}


@dataclass(frozen=True)
class FeaturePipeline:
    mfcc: feat.MfccOptions
    dither: float
    options: dict[str, Any]  # those of DEFAULTS
    lda: np.ndarray | None  # LDA and MLLT, which replace the deltas

    @classmethod
    def read(cls, directory: Path, dimensions: int) -> Self:
        check_feature_kind(directory)
        config = find_mfcc_config(directory)
        if config is None:
            raise UserError(
                f"{directory} has no mfcc.conf, nor has conf/ of its recipe. "
                "Copy the one that the system was trained with into it."
            )
        mfcc, lda = read_mfcc_options(config), None
        dither, mfcc.frame_opts.dither = mfcc.frame_opts.dither, 0
        if (path := directory / "final.mat").exists() or path.is_symlink():
            read_kaldi(path, "matrix", b"", matrix := FloatMatrix())
            lda = to_numpy(matrix)
        found = cls(mfcc, dither, read_recorded_options(directory), lda)
        try:
            probe = found.mfccs(np.zeros(16000, np.float32), 16000)
            fits = found.features([probe])[0].shape[1] == dimensions
        except (ValueError, RuntimeError):
            fits = False
        if not fits:
            raise UserError(
                f"The features that {config} and the files of {directory} describe are not the "
                f"{dimensions} that final.mdl takes. Is final.mat, splice_opts or delta_opts "
                "missing? Systems trained on pitch, PLP or filterbank features cannot be used."
            )
        return found

    @property
    def rate(self) -> float:
        return float(self.mfcc.frame_opts.samp_freq)

    def seconds(self, frames: np.ndarray) -> np.ndarray:
        """The time between each of these frames and the one before it."""
        framing = self.mfcc.frame_opts
        lead = (framing.frame_length_ms - framing.frame_shift_ms) / 2 * framing.snip_edges
        return (frames * framing.frame_shift_ms + lead) / 1000

    def mfccs(self, samples: np.ndarray, rate: int) -> np.ndarray:
        """Dither is added here, not by Kaldi, so that it is the same every time."""
        samples = soxr.resample(samples.astype(np.float32), rate, self.rate)
        window = round(self.mfcc.frame_opts.frame_length_ms * self.rate / 1000)
        samples = np.pad(samples, (0, max(window - len(samples), 0)))
        noise = np.random.default_rng(len(samples)).standard_normal(len(samples), np.float32)
        return to_numpy(feat.Mfcc(self.mfcc).compute(samples + self.dither * noise))

    def features(self, mfccs: list[np.ndarray]) -> list[np.ndarray]:
        """From the MFCCs of all the utterances of one speaker."""
        frames = np.concatenate(mfccs, dtype=np.float64)
        mean = frames.mean(0) if self.options["norm-means"] else 0
        deviation = np.maximum(frames.std(0), 1e-10) if self.options["norm-vars"] else 1
        return [self._with_context(to_kaldi((mfcc - mean) / deviation)) for mfcc in mfccs]

    def _with_context(self, frames: FloatMatrix) -> np.ndarray:
        if self.lda is None:
            deltas = feat.DeltaFeaturesOptions()
            deltas.order, deltas.window = self.options["delta-order"], self.options["delta-window"]
            return to_numpy(feat.compute_deltas(deltas, frames))
        context = self.options["left-context"], self.options["right-context"]
        spliced = to_numpy(feat.splice_frames(frames, *context))
        if self.lda.shape[1] == spliced.shape[1] + 1:
            spliced = np.pad(spliced, ((0, 0), (0, 1)), constant_values=1)
        return spliced @ self.lda.T


def read_recorded_options(directory: Path) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for file, defaults in DEFAULTS.items():
        options |= defaults
        for name, value in read_options(directory / file).items():
            try:
                is_switch = isinstance(defaults[name], bool)
                options[name] = TRUTH[value.lower()] if is_switch else int(value)
            except (KeyError, ValueError):
                raise UserError(
                    f"{directory / file}: --{name}={value} cannot be used. "
                    f"The options that can are --{' and --'.join(defaults)}."
                ) from None
    return options
