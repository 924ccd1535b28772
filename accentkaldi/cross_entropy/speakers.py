"""Cross entropy between single speakers."""

import numpy as np
import pandas as pd

from accentkaldi.metrics.cross_entropy import speaker_cross_entropy
from accentkaldi.metrics.gaussians import Statistics
from accentkaldi.model.tokens.states import common_model
from accentkaldi.model.tokens.table import Tokens


def cross_entropy_of_speakers(
    tokens: Tokens, speakers: Statistics, prior_weight: float
) -> pd.DataFrame:
    """Section 2.1 of Ghorshi et al., with one MAP-adapted Gaussian for each state of each phone."""
    frequencies = tokens.table["phone"].value_counts(normalize=True).sort_index()
    of_phone = np.equal.outer(frequencies.index.to_numpy(), tokens.units["phone"].to_numpy())
    parts = vars(speakers).values()
    by_phone = Statistics(*(np.stack([p[:, units].sum(1) for units in of_phone], 1) for p in parts))
    models = by_phone.adapt(common_model(by_phone), prior_weight)
    distances = speaker_cross_entropy(models, by_phone.count.any(-1), frequencies.to_numpy())
    return pd.DataFrame(distances, tokens.speakers.index, tokens.speakers.index)
