"""Phone recognition with no language model: any phone may follow any other."""

import math
from pathlib import Path

import numpy as np
import pywrapfst as fst

from accentkaldi.kaldi.alignment import best_path
from accentkaldi.kaldi.graphs import expand_phones
from accentkaldi.kaldi.lang import NOISE_ID, Lang
from accentkaldi.kaldi.model import AcousticModel

LOOP_WEIGHT = 0.25  # of a phone's log probability, against log likelihoods scaled by 0.1
BEAM = 10.0


class PhoneLoop:
    def __init__(self, directory: Path) -> None:
        self.model = AcousticModel.read(directory / "final.mdl")
        self.phones = Lang.read(directory).phones
        spoken = range(NOISE_ID + 1, len(self.phones) + 1)
        loop = fst.VectorFst()
        state = loop.add_state()
        loop.set_start(state).set_final(state)
        for phone in spoken:
            loop.add_arc(state, fst.Arc(phone, phone, LOOP_WEIGHT * math.log(len(spoken)), state))
        self.graph = expand_phones(self.model, loop)

    def decode(self, features: np.ndarray) -> tuple[list[str], float]:
        """The best phones for at least three frames, and their acoustic log likelihood."""
        scores = self.model.log_likelihoods(features)
        paths = (best_path(self.model, self.graph, scores, beam) for beam in (BEAM, math.inf))
        transition_ids, labels = next(filter(None, paths))
        likelihood = scores[np.arange(len(scores)), self.model.pdf_of[transition_ids]].sum()
        return [self.phones[label - 1] for label in labels], float(likelihood)
