"""Sort speakers into classes by a column that the compared sets must be matched on."""

import numpy as np
import pandas as pd

from accentkaldi.analysis.inference import SMALLEST_GROUP

BINS = (2, 5)  # the fewest and the most
SPEAKERS_A_BIN = 8  # of a typical group
MOSTLY = 0.8  # a column is numbers if so many of its cells are; the others count as unknown


def classes(column: pd.Series, group: pd.Series) -> pd.Series:
    """Such as "age 18 to 24" or "town Leeds". Numbers go into bins that are about equally full.

    A number outside the range of every other group has no counterpart, and gets no class.
    """
    numbers = pd.to_numeric(column.str.replace(",", "."), errors="coerce")
    numbers = numbers.where(np.isfinite(numbers))
    if numbers.count() <= MOSTLY * column.count():
        return f"{column.name} " + column.fillna("unknown")
    ranges = numbers.groupby(group).agg(["min", "max", "size"])
    ranges = ranges[ranges["size"] >= SMALLEST_GROUP]
    shared = pd.Series(False, column.index)
    for name, (low, high, _) in ranges.iterrows():
        shared |= numbers.between(low, high) & (group != name)
    labels = pd.Series(f"{column.name} unknown", column.index).where(numbers.isna())
    if shared.any():
        count = int(np.clip(group[shared].value_counts().median() // SPEAKERS_A_BIN, *BINS))
        bins = numbers[shared].groupby(np.ceil(count * numbers[shared].rank(pct=True)))
        for _, values in bins:
            bounds = dict.fromkeys(f"{bound:g}" for bound in (values.min(), values.max()))
            labels[values.index] = f"{column.name} {' to '.join(bounds)}"
    return labels
