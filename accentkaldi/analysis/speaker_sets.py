"""Sets of speakers that differ only in their group: one size, and one balance of the sexes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

SMALLEST_GROUP = 6  # with fewer, there are too few permutations for a test
MOST_GROUPS = 30
MOST_SPEAKERS = 2000


@dataclass(frozen=True)
class Design:
    """Who is compared. A cell is the speakers of one group and one sex."""

    speakers: pd.Index
    groups: list[str]
    group: np.ndarray  # of each speaker, as an index into `groups`
    sex: np.ndarray  # of each speaker, as an index into `quota`
    quota: dict[str, int]  # how many speakers of each sex a set holds

    @property
    def set_size(self) -> int:
        return sum(self.quota.values())

    def cells(self) -> Iterator[tuple[int, int, np.ndarray]]:
        """Each cell's group, its quota, and its speakers."""
        for group in range(len(self.groups)):
            for sex, quota in enumerate(self.quota.values()):
                yield group, quota, np.flatnonzero((self.group == group) & (self.sex == sex))

    def weights(self, chosen: np.ndarray | bool = True) -> np.ndarray:
        """(groups, speakers). A row averages its chosen speakers in a set's balance of sexes."""
        weights = np.zeros((len(self.groups), len(self.speakers)))
        chosen = np.broadcast_to(chosen, len(self.speakers))
        for group, quota, members in self.cells():
            weights[group, members] = chosen[members] / chosen[members].sum() * quota
        return weights / self.set_size

    def draw_sets(self, draws: int, random: np.random.Generator) -> np.ndarray:
        """Two disjoint sets from each group, as a mask (draws, groups, 2, speakers)."""
        sets = np.zeros((draws, len(self.groups), 2, len(self.speakers)), bool)
        for draw in sets:
            for group, quota, members in self.cells():
                first, second = random.choice(members, (2, quota), replace=False)
                draw[group, 0, first] = draw[group, 1, second] = True
        return sets

    def draw_halves(self, random: np.random.Generator, at_least: int = 1) -> np.ndarray:
        """Split every cell in two, as a mask (2, speakers). Only `at_least` makes them overlap."""
        halves = np.zeros((2, len(self.speakers)), bool)
        for _, _, members in self.cells():
            order, size = random.permutation(members), max(len(members) // 2, at_least)
            halves[0, order[:size]] = halves[1, order[-size:]] = True
        return halves


def plan_sets(
    group: pd.Series, sex: pd.Series, random: np.random.Generator
) -> tuple[Design | None, dict[str, str]]:
    """The design, if two groups can be compared, and why each other group is left out.

    A group that lacks one sex costs either that group or that sex. The choice that keeps the most
    groups times speakers wins.
    """
    counts = pd.crosstab(group, sex)
    choices = [
        _large_enough(counts[list(sexes)])
        for number in range(len(counts.columns), 0, -1)
        for sexes in combinations(counts.columns, number)
    ]
    kept = max(choices, key=lambda c: (len(c) > 1, len(c) * c.to_numpy().sum()))
    left_out = {name: _reason(counts.loc[name], kept) for name in counts.index.drop(kept.index)}
    if len(kept) < 2:
        return None, left_out | dict.fromkeys(kept.index, "no other group can be matched with it")

    table = pd.DataFrame({"group": group, "sex": sex})
    table = _thinned(table[group.isin(kept.index) & sex.isin(kept.columns)], random)
    quota = pd.crosstab(table["group"], table["sex"])[kept.columns].min() // 2
    design = Design(
        table.index,
        kept.index.to_list(),
        kept.index.get_indexer(table["group"]),
        kept.columns.get_indexer(table["sex"]),
        quota.to_dict(),
    )
    return design, left_out


def _large_enough(counts: pd.DataFrame) -> pd.DataFrame:
    """The groups that can give each of these sexes to two sets."""
    sizes = counts[(counts >= 2).all(axis=1)].sum(axis=1)
    return counts.loc[sizes[sizes >= SMALLEST_GROUP].nlargest(MOST_GROUPS).index].sort_index()


def _reason(counts: pd.Series, kept: pd.DataFrame) -> str:
    if counts.sum() < SMALLEST_GROUP:
        return f"it has {counts.sum()} of the {SMALLEST_GROUP} speakers that are needed"
    if len(kept) == MOST_GROUPS and counts[kept.columns].sum() <= kept.sum(axis=1).min():
        return f"only the {MOST_GROUPS} largest groups are compared"
    sexes = ", ".join(f"{number} {sex}" for sex, number in counts.items())
    return f"its speakers ({sexes}) cannot fill two sets with the other groups' balance of sexes"


def _thinned(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """At most MOST_SPEAKERS: the largest cells lose speakers at random."""
    turn = table.sample(frac=1, random_state=random).groupby(["group", "sex"]).cumcount()
    return table[table.index.isin(turn.sort_values(kind="stable").index[:MOST_SPEAKERS])]
