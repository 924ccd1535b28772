"""All that is known of each pair of groups, gathered once so that every part of the page agrees."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from accentkaldi.report.differences import Row, clear_differences
from accentkaldi.report.examples import Examples, Sound
from accentkaldi.report.naming import accent_pairs
from accentkaldi.report.people import group_column
from accentkaldi.store.results import Results

SIGNIFICANT = 0.05
MOST_DESCRIBED = 100
KEY = ["group_a", "group_b"]


@dataclass(frozen=True)
class Pair:
    """A `group` against a `base`: the one with the reference speakers, or else the larger."""

    group: str
    base: str
    distance: dict[str, Any]  # its row of accent_distances.csv
    phones: pd.DataFrame | None = None  # most telling first; None for the last of many pairs
    differences: list[Row] = field(default_factory=list)
    words: dict[Sound, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.group} and {self.base}"

    @property
    def stem(self) -> str:
        return self.distance["stem"]

    @property
    def confound(self) -> str:
        """What else differs between the groups enough to explain their distance, if anything."""
        named = self.distance.get("confound")
        return named if isinstance(named, str) else ""

    @property
    def apart(self) -> bool:
        """Whether the two may be called different accents."""
        return beats_chance(self.distance) and not self.confound

    @property
    def ratio(self) -> float:
        """The distance between the groups, as a multiple of that within them."""
        return self.distance["inter"] / (self.distance["intra"] or float("nan"))


def beats_chance(distance: dict[str, Any]) -> bool:
    return bool(distance["p_corrected"] < SIGNIFICANT and distance["ci_low"] > 0)


def gather_pairs(results: Results, examples: Examples) -> list[Pair]:
    """Those with the main group come first, since it is the usual yardstick; then the furthest."""
    rows, groups = accent_pairs(results), group_column(results)
    if not rows or groups is None:
        return []
    compared = groups[groups.isin([row[side] for row in rows for side in KEY])]
    named = compared.index.isin(results.map["reference"])
    standing = pd.Series(named, compared.index).groupby(compared).agg(["sum", "size"])
    order = list(standing.sort_values(["sum", "size"], ascending=False, kind="stable").index)
    rows.sort(key=lambda row: order[0] not in (row["group_a"], row["group_b"]))

    phones, signed = (_by_pair(results.table(n)) for n in ("accents/phones", "group_differences"))
    words, rates = examples.contrast(compared), _variant_rates(results, compared)
    pairs: list[Pair] = []
    for row in rows:
        key = row["group_a"], row["group_b"]
        base, group = sorted(key, key=order.index)
        if len(pairs) >= MOST_DESCRIBED:
            pairs.append(Pair(group, base, row))
            continue
        found = clear_differences(signed.get(key, pd.DataFrame()), 1 if group == key[0] else -1)
        for own in found:
            own["rates"] = [rates.get((side, own["sound"][1])) for side in (group, base)]
        pairs.append(Pair(group, base, row, phones[key].fillna({"note": ""}), found, words(*key)))
    return pairs


def _by_pair(table: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    return dict(list(table.groupby(KEY))) if len(table) else {}


def _variant_rates(results: Results, groups: pd.Series) -> dict[tuple[str, str], float]:
    if (table := results.variants).empty:
        return {}
    return table.groupby([table["speaker"].map(groups), "variant"])["rate"].mean().to_dict()
