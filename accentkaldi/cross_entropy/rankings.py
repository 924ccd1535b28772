"""Tables of what each phone and each feature dimension adds to the accent distances."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from accentkaldi.cross_entropy.distances import Comparison

RHOTIC = {"R", "ER", "r", "ɹ", "ɻ", "ɚ", "ɝ"}
DROPPED_R = (
    "These groups share a lexicon, so an /r/ that one of them drops shows as a difference here."
)


def rank_phones(comparison: Comparison, examples: pd.Series, own_lexicon: set[str]) -> pd.DataFrame:
    """`own_lexicon` names the groups whose phones come from one."""
    phones, by_phone, tables = comparison.probabilities.index, comparison.by_draw.mean(1), []
    for a, b in comparison.pairs:
        pair, weights = _names(comparison, a, b), comparison.weights(a, b)
        inter, intra_a, intra_b = by_phone[:, [a, a, b], [b, a, b]].T
        adjusted = inter - (intra_a + intra_b) / 2
        one_lexicon = own_lexicon.isdisjoint(pair.values())
        columns = {
            "phone": phones,
            "example": examples[phones].to_numpy(),
            "probability": weights,
            "inter": inter,
            "intra_a": intra_a,
            "intra_b": intra_b,
            "adjusted": adjusted,
            "contribution": adjusted * weights,
            "note": np.where(phones.isin(RHOTIC) & one_lexicon, DROPPED_R, ""),
        }
        table = pd.DataFrame(pair | columns)[weights > 0]
        tables.append(table.sort_values("contribution", ascending=False))
    return pd.concat(tables)


def rank_dimensions(comparison: Comparison, names: Sequence[str]) -> pd.DataFrame:
    tables = []
    for a, b in comparison.pairs:
        inter, intra_a, intra_b = comparison.mean(comparison.by_dimension, a, b)
        intra = (intra_a + intra_b) / 2
        columns = {"dimension": names, "inter": inter, "intra": intra}
        table = pd.DataFrame(_names(comparison, a, b) | columns).assign(contribution=inter - intra)
        tables.append(table.sort_values("contribution", ascending=False))
    return pd.concat(tables)


def _names(comparison: Comparison, a: int, b: int) -> dict[str, str]:
    return {"group_a": comparison.design.groups[a], "group_b": comparison.design.groups[b]}
