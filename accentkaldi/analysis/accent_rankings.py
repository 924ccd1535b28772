"""Tables of what each phone and each feature dimension adds to the accent distances."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from accentkaldi.analysis.accent_distances import Comparison

RHOTIC = {"R", "ER", "r", "ɹ", "ɻ", "ɚ", "ɝ"}
DROPPED_R = (
    "These groups share a lexicon, so an /r/ that one of them drops shows as a difference here."
)


def rank_phones(
    comparison: Comparison, probabilities: pd.Series, examples: pd.Series, own_lexicon: set[str]
) -> pd.DataFrame:
    """`own_lexicon` names the groups that have one."""
    phones, tables = probabilities.index, []
    for pair, inter, intra_a, intra_b in _pairs(comparison, comparison.by_phone):
        adjusted = inter - (intra_a + intra_b) / 2
        one_lexicon = own_lexicon.isdisjoint(pair.values())
        columns = {
            "phone": phones,
            "example": examples[phones].to_numpy(),
            "probability": probabilities.to_numpy(),
            "inter": inter,
            "intra_a": intra_a,
            "intra_b": intra_b,
            "adjusted": adjusted,
            "contribution": adjusted * probabilities.to_numpy(),
            "note": np.where(phones.isin(RHOTIC) & one_lexicon, DROPPED_R, ""),
        }
        tables.append(pd.DataFrame(pair | columns).sort_values("contribution", ascending=False))
    return pd.concat(tables)


def rank_dimensions(comparison: Comparison) -> pd.DataFrame:
    cepstra = range(len(comparison.by_dimension) // 3)
    names = [f"{kind}c{number}" for kind in ("", "delta ", "delta-delta ") for number in cepstra]
    tables = []
    for pair, inter, intra_a, intra_b in _pairs(comparison, comparison.by_dimension):
        intra = (intra_a + intra_b) / 2
        columns = {
            "dimension": names,
            "inter": inter,
            "intra": intra,
            "contribution": inter - intra,
        }
        tables.append(pd.DataFrame(pair | columns).sort_values("contribution", ascending=False))
    return pd.concat(tables)


def _pairs(
    comparison: Comparison, tables: np.ndarray
) -> Iterator[tuple[dict[str, str], np.ndarray, np.ndarray, np.ndarray]]:
    """Each pair's names, its inter-accent distances, and its two intra-accent distances."""
    for (a, name_a), (b, name_b) in combinations(enumerate(comparison.design.groups), 2):
        yield (
            {"group_a": name_a, "group_b": name_b},
            tables[:, a, b],
            tables[:, a, a],
            tables[:, b, b],
        )
