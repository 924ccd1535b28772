"""A monophone GMM-HMM, stored as Kaldi's final.mdl and tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
from _kalpy import gmm, hmm, tree

from accentkaldi.kaldi.archives import read_objects, to_kaldi, to_numpy, write_objects
from accentkaldi.kaldi.lang import topology

DYNAMIC_RANGE = 80.0  # nats: as far as exp goes in single precision
FRAMES_AT_ONCE = 256

Mixture = tuple[np.ndarray, np.ndarray, np.ndarray]  # weights, means and variances


@dataclass
class AcousticModel:
    transitions: hmm.TransitionModel
    densities: gmm.AmDiagGmm
    tree: tree.ContextDependency

    @classmethod
    def flat(cls, phones: int, features: np.ndarray) -> Self:
        """Every state is one Gaussian with the mean and variance of these frames."""
        with TemporaryDirectory() as scratch:
            Path(scratch, "topo").write_text(topology(phones))
            read_objects(Path(scratch, "topo"), hmms := hmm.HmmTopology(), binary=False)
            sets = [[phone] for phone in hmms.GetPhones()]
            frames = [to_kaldi(features)]
            gmm.gmm_init_mono(hmms, frames, sets, f"{scratch}/0.mdl", f"{scratch}/tree")
            return cls.read(Path(scratch, "0.mdl"))

    def select(self, phones: Sequence[int]) -> Self:
        """A model whose phones are copies of those with these ids."""
        model, pdfs = self.flat(len(phones), np.eye(2)), self.pdfs[np.subtract(phones, 1)].ravel()
        model.densities = gmm.AmDiagGmm()
        for pdf in pdfs[model.pdfs.ravel().argsort()].tolist():
            model.densities.AddPdf(self.densities.GetPdf(pdf))
        return model

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a model, and the tree beside it."""
        model = cls(hmm.TransitionModel(), gmm.AmDiagGmm(), tree.ContextDependency())
        read_objects(path, model.transitions, model.densities)
        read_objects(path.with_name("tree"), model.tree)
        return model

    def write(self, path: Path) -> None:
        write_objects(path.with_name("tree"), self.tree)
        write_objects(path, self.transitions, self.densities)

    @cached_property
    def pdf_of(self) -> np.ndarray:
        """Indexed by transition id, as are `phone_of` and `state_of`."""
        return self._by_transition("TransitionIdToPdf")

    @cached_property
    def phone_of(self) -> np.ndarray:
        return self._by_transition("TransitionIdToPhone")

    @cached_property
    def state_of(self) -> np.ndarray:
        return self._by_transition("TransitionIdToHmmState")

    @cached_property
    def is_loop(self) -> np.ndarray:
        return self._by_transition("IsSelfLoop").astype(bool)

    @cached_property
    def pdfs(self) -> np.ndarray:
        """pdfs[phone id - 1, state]."""
        table = np.zeros((self.phone_of.max(), self.state_of.max() + 1), int)
        table[self.phone_of[1:] - 1, self.state_of[1:]] = self.pdf_of[1:]
        return table

    def mixture(self, pdf: int) -> Mixture:
        """Weights (components), means and variances (components, dimensions)."""
        density = self.densities.GetPdf(pdf)
        variances = 1 / to_numpy(density.inv_vars())
        means = to_numpy(density.means_invvars()) * variances
        return to_numpy(density.weights()), means, variances

    @cached_property
    def means(self) -> np.ndarray:
        """(pdfs, dimensions)."""
        mixtures = map(self.mixture, range(self.densities.NumPdfs()))
        return np.array([weights @ means for weights, means, _ in mixtures])

    def log_likelihoods(self, features: np.ndarray) -> np.ndarray:
        """(frames, pdfs), by matrix products: many times faster than Kaldi's frame by frame.

        No component counts as worse than the frame's best by more than DYNAMIC_RANGE.
        """
        coefficients, first_components = self._coefficients
        terms = np.hstack([features, features**2, np.ones((len(features), 1))], dtype=np.float32)
        result = np.empty((len(features), len(first_components)), np.float32)
        for start in range(0, len(features), FRAMES_AT_ONCE):
            rows = slice(start, start + FRAMES_AT_ONCE)
            components = terms[rows] @ coefficients
            best = components.max(1, keepdims=True)
            if components.shape[1] == len(first_components):  # single Gaussians: nothing to sum
                np.maximum(components, best - DYNAMIC_RANGE, out=result[rows])
                continue
            components -= best
            np.exp(components.clip(-DYNAMIC_RANGE, 0, out=components), out=components)
            result[rows] = best + np.log(np.add.reduceat(components, first_components, axis=1))
        return result

    @cached_property
    def _coefficients(self) -> tuple[np.ndarray, np.ndarray]:
        """A column for each component, and the column at which each pdf starts."""
        densities = map(self.densities.GetPdf, range(self.densities.NumPdfs()))
        blocks = [
            np.column_stack(
                [to_numpy(d.means_invvars()), -0.5 * to_numpy(d.inv_vars()), to_numpy(d.gconsts())]
            )
            for d in densities
        ]
        return np.vstack(blocks).T.copy(), np.cumsum([0, *map(len, blocks[:-1])])

    def _by_transition(self, method: str) -> np.ndarray:
        ids = range(1, self.transitions.NumTransitionIds() + 1)
        return np.array([0, *map(getattr(self.transitions, method), ids)])
