"""Keep a model near where it was, when it is re-estimated on few speakers."""

from _kalpy import gmm

from accentkaldi.kaldi.model import Model
from accentkaldi.kaldi.training import Accumulator

PRIOR_FRAMES = 50.0


def smooth(statistics: Accumulator, prior: Model) -> None:
    """Kaldi's I-smoothing: add some frames' worth of each of the prior's Gaussians."""
    gmm.IsmoothStatsAmDiagGmmFromModel(prior.densities, PRIOR_FRAMES, statistics.densities)
