"""Take the size of a speaker's vocal tract out of their formants.

This is Nearey's log-mean method, with a scale for each formant. It is fitted by regression, so a
speaker may lack some vowels: see Barreda and Nearey, "A regression approach to vowel normalization
for missing and unbalanced data". The same method takes a speaker's tempo out of durations.
"""

import numpy as np
import pandas as pd

METHOD = "Nearey log-mean for each formant"
ROUNDS = 20


def vowel_effects(means: pd.DataFrame) -> pd.DataFrame:
    """The log of each vowel's values for a speaker of average size.

    `means` is indexed by speaker and vowel, and has a column for each formant.
    """
    logs, scales = np.log(means), pd.DataFrame(0.0, means.index.unique("speaker"), means.columns)
    for _ in range(ROUNDS):
        effects = logs.sub(scales, level="speaker").groupby("vowel").mean()
        scales = np.log(speaker_scales(means, effects))
        scales -= scales.mean()
    return effects


def speaker_scales(means: pd.DataFrame, effects: pd.DataFrame) -> pd.DataFrame:
    """What to divide each speaker's values by. Each vowel counts once, however often it is said."""
    usual = effects.reindex(means.index.get_level_values("vowel")).to_numpy(float)
    return np.exp((np.log(means) - usual).groupby("speaker").mean())
