"""Whether speakers say r after a vowel, judged by their third formant alone."""

import numpy as np
import pandas as pd

from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.tokens.table import Tokens

LEAST_LOWERING = 0.03  # of log F3; a tap or a trill may lower it less, and then tells nothing


def share_without_r(tokens: Tokens, rows: np.ndarray) -> float:
    """The share of speakers whose r lowers F3 more before a vowel than at the tokens `rows`."""
    table = tokens.table
    if "f3" not in table:
        return 0
    english = table["phone"].map(Inventory.of(table["phone"].unique()).english)
    logs = np.log(table[["f3_20", "f3", "f3_80"]])
    lowering = -logs.sub(logs["f3"].groupby(tokens.speaker).transform("median"), axis="index")
    # An r is too short to measure, so it is judged by the edge of the vowel beside it.
    middle = lowering[["f3", "f3_80"]].max(axis="columns")
    after = middle.where(english == "ER", lowering["f3_80"].shift()).iloc[rows]
    onset = (english.shift() == "R") & (table["position"].diff() == 0)
    before = lowering["f3_20"][onset].groupby(tokens.speaker[onset]).mean()
    both = pd.DataFrame({"before": before, "after": after.groupby(tokens.speaker[rows]).mean()})
    drops = (both["before"] > LEAST_LOWERING) & (both["after"] < both["before"])
    return float(drops[both.notna().all(axis="columns")].mean()) if len(both.dropna()) else 0
