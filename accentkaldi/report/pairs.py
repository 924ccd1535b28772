"""All that is known of each pair of groups, gathered once so that every part of the page agrees."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from accentkaldi.analysis.inference import ALPHA
from accentkaldi.report.naming import accent_pairs
from accentkaldi.report.people import group_column
from accentkaldi.report.prose.differences import Difference, clear_differences
from accentkaldi.report.prose.examples import Examples, Sound
from accentkaldi.sounds.measures import DIRECTIONS
from accentkaldi.store.results import Results

MOST_DESCRIBED = 100
KEY = ["group_a", "group_b"]
TEXT = "the text"  # as a confound


@dataclass(frozen=True)
class Pair:
    """A `group` against a `base`. Every difference is the group minus the base."""

    group: str
    base: str
    distance: dict[str, Any]  # its row of accent_distances.csv
    phones: pd.DataFrame | None = None  # most telling first; None for the last of many pairs
    differences: list[Difference] = field(default_factory=list)
    words: dict[Sound, str] = field(default_factory=dict)
    tested: frozenset[str] = frozenset()  # the sounds whose differences were tested

    @property
    def name(self) -> str:
        return " and ".join(self.distance[side] for side in KEY)

    @property
    def stem(self) -> str:
        return self.distance["stem"]

    @property
    def confound(self) -> str:
        """What else differs between the groups enough to explain their distance, if anything."""
        named = self.distance.get("confound")
        return named.replace("text", TEXT) if isinstance(named, str) else ""

    @property
    def beats_chance(self) -> bool:
        return bool(self.distance["p_corrected"] < ALPHA and self.distance["ci_low"] > 0)

    @property
    def apart(self) -> bool:
        """Whether the two may be called different accents."""
        return self.beats_chance and not self.confound

    @property
    def ratio(self) -> float:
        """The distance between the groups, as a multiple of that within them."""
        return self.distance["inter"] / (self.distance["intra"] or float("nan"))


def gather_pairs(results: Results, examples: Examples) -> list[Pair]:
    """A pair's base is the group with more reference speakers, or else the larger.

    Those with the first of all groups as their base come first; then the furthest.
    """
    rows, groups = accent_pairs(results), group_column(results)
    if not rows or groups is None:
        return []
    compared = groups[groups.isin([row[side] for row in rows for side in KEY])]
    named = compared.index.isin(results.map["reference"])
    standing = pd.Series(named, compared.index).groupby(compared).agg(["sum", "size"])
    bases = list(standing.sort_values(["sum", "size"], ascending=False, kind="stable").index)
    rows.sort(key=lambda row: bases[0] not in (row["group_a"], row["group_b"]))

    phones, signed = (_by_pair(results.table(n)) for n in ("accents/phones", "group_differences"))
    words, means = examples.contrast(compared), _means(results, compared)
    pairs: list[Pair] = []
    for row in rows:
        key = row["group_a"], row["group_b"]
        base, group = sorted(key, key=bases.index)
        if len(pairs) >= MOST_DESCRIBED:
            pairs.append(Pair(group, base, row))
            continue
        tested = signed.get(key, pd.DataFrame(columns=["sound"]))
        tested = _reversed(tested) if len(tested) and base == key[0] else tested
        found = sorted(clear_differences(tested), key=lambda d: d["sound"] in examples.narrow)
        for shown in found:
            shown["rates"] = [
                shown.get(f"mean_{side}", means.get((name, "variant", shown["sound"][1])))
                for side, name in zip("ab", (group, base), strict=True)
            ]
        ranked, sounds = phones[key].fillna({"note": ""}), frozenset(tested["sound"].fillna(""))
        pairs.append(Pair(group, base, row, ranked, found, words(*key), sounds))
    return pairs


def _reversed(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of group_differences.csv, as group_b minus group_a."""
    other = {"a": "b", "b": "a"}
    rows = rows.rename(columns=lambda name: re.sub("(?<=_)[ab]$", lambda s: other[s[0]], name))
    opposite = {a: b for both in DIRECTIONS.values() for a, b in (both, both[::-1])}
    return rows.assign(
        **-rows[["difference", "size"]],
        ci_low=-rows["ci_high"],
        ci_high=-rows["ci_low"],
        direction=rows["direction"].map(opposite),
    )


def _by_pair(table: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    return dict(list(table.groupby(KEY))) if len(table) else {}


def _means(results: Results, groups: pd.Series) -> dict[tuple[str, str, str], float]:
    """By group, measure and sound."""
    if (table := results.speaker_differences).empty:
        return {}
    return (
        table.groupby([table["speaker"].map(groups), "measure", "sound"])["value"].mean().to_dict()
    )
