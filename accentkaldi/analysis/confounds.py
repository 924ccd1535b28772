"""Whether something other than accent differs between two groups enough to explain their distance.

The degraded copies show how many bits a change in noise, say, is worth. The speakers' own
recordings show how far the groups differ in noise.
"""

import numpy as np
import pandas as pd

from accentkaldi.analysis.accent_distances import Phones
from accentkaldi.analysis.speaker_sets import Design

# The least difference between two groups' means that matters, on the scales of `scaled`.
QUALITY = "sound quality"  # the wear that the speech model hears, whatever its cause
LEAST = pd.Series(
    {"noise": 6.0, "reverberation": 0.1, "clipping": 0.03, "voice size": 0.05, QUALITY: 0.08}
)
STANDARD_ERRORS = 2.5  # by which the means must differ too
EXPLAINED = 1 / 3  # of the distance; the copies are not the real room, so their bits run low
NAMED = 0.2  # of what is explained, for a condition to be named


def scaled(speakers: pd.DataFrame) -> pd.DataFrame:
    """The conditions, on scales along which they move speech about evenly."""
    columns = [speakers[name] for name in ("noise_db", "reverberation", "clipping")]
    return pd.concat(
        [*columns, np.log(speakers["voice_size"]), speakers["wear"]],
        axis="columns",
        keys=LEAST.index,
    )


def sensitivities(
    phones: Phones, probabilities: pd.Series, changes: pd.DataFrame, set_size: int
) -> pd.Series:
    """For each condition, the bits between two groups that differ in it by 1.

    The speakers of the `phones` are the originals and then their copies, and `changes` holds
    how each copy's conditions differ from its original's. It is a least-squares fit. Poor quality
    has many causes and so no one direction: it goes by how far each copy moved by itself.
    """
    causes, wear = (changes - changes.mean()).drop(columns=QUALITY), changes[QUALITY].to_numpy()
    alone = np.eye(len(wear)) / np.sqrt(wear @ wear + 1e-9)
    slopes = np.vstack([np.linalg.pinv(causes.to_numpy(), rcond=1e-6), alone])
    contrasts, bits = np.hstack([-slopes, slopes]), np.zeros(len(slopes))
    for phone in probabilities.index.intersection(list(phones)):
        products = np.sum([state.similarities(set_size) for state in phones[phone]], 0)
        bits += probabilities[phone] * (contrasts @ products * contrasts).sum(1)
    count = causes.shape[1]
    return pd.Series([*bits[:count], bits[count:].sum()], changes.columns)


def confound(
    conditions: pd.DataFrame, bits: pd.Series, design: Design, a: int, b: int, distance: float
) -> str:
    """Names the conditions that would alone put the groups about so far apart, or is empty."""
    values, weights = conditions.loc[design.speakers].to_numpy(), design.weights()
    cells = pd.DataFrame(values).groupby([design.group, design.stratum])
    gaps = np.abs((weights[a] - weights[b]) @ values)
    errors = np.sqrt((weights[a] + weights[b]) ** 2 @ cells.transform("var").to_numpy())
    explained = bits * gaps**2 * (gaps >= np.maximum(LEAST, STANDARD_ERRORS * errors))
    causes = explained.drop(QUALITY)
    if not explained.any() or max(causes.sum(), explained[QUALITY]) < EXPLAINED * distance:
        return ""
    named = causes[causes > NAMED * causes.sum()].sort_values(ascending=False)
    return ", ".join(named.index) or QUALITY
