"""Sets of speakers that differ only in their group: one size, and one balance of strata.

A stratum is a sex, or with --match a sex in one class of each matched column.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from accentkaldi.analysis.inference import SMALLEST_GROUP
from accentkaldi.errors import first_few

MOST_GROUPS = 30
MOST_SPEAKERS = 2000
FEWEST_MATCHED = 4  # of a group's speakers, where no two groups can match more


@dataclass(frozen=True)
class Design:
    """Who is compared. A cell is the speakers of one group and one stratum."""

    speakers: pd.Index
    groups: list[str]
    group: np.ndarray  # of each speaker, as an index into `groups`
    stratum: np.ndarray  # of each speaker, as an index into `quota`
    quota: dict[str, int]  # how many speakers of each stratum a set holds

    @property
    def set_size(self) -> int:
        return sum(self.quota.values())

    def cells(self) -> Iterator[tuple[int, int, np.ndarray]]:
        """Each cell's group, its quota, and its speakers."""
        for group in range(len(self.groups)):
            for stratum, quota in enumerate(self.quota.values()):
                yield (
                    group,
                    quota,
                    np.flatnonzero((self.group == group) & (self.stratum == stratum)),
                )

    def weights(self, chosen: np.ndarray | bool = True) -> np.ndarray:
        """(groups, speakers). A row averages its chosen speakers in a set's balance of strata."""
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
    group: pd.Series, stratum: pd.Series, random: np.random.Generator
) -> tuple[Design | None, dict[str, str]]:
    """The design, if two groups can be compared, and why each other group is left out.

    A group that lacks one stratum costs either that group or that stratum. The choice that keeps
    the most groups times speakers wins. Small groups seldom have the same strata, so rather than
    compare none, it uses as few as FEWEST_MATCHED of each.
    """
    counts = pd.crosstab(group, stratum)
    large = counts.sum(axis=1) >= SMALLEST_GROUP
    for fewest in (SMALLEST_GROUP, FEWEST_MATCHED):
        choices = [_filling(counts.loc[large, s], fewest) for s in _choices_of_strata(counts)]
        kept = max(choices, key=lambda c: (len(c) > 1, len(c) * c.to_numpy().sum()))
        if len(kept) > 1:
            break
    else:
        kept = kept[:0]
    left_out = {
        name: _reason(counts.loc[name], kept, fewest, others=large.sum() > 1)
        for name in counts.index.drop(kept.index)
    }
    if kept.empty:
        return None, left_out

    table = pd.DataFrame({"group": group, "stratum": stratum})
    table = _thinned(table[group.isin(kept.index) & stratum.isin(kept.columns)], random)
    quota = pd.crosstab(table["group"], table["stratum"])[kept.columns].min() // 2
    design = Design(
        table.index,
        kept.index.to_list(),
        kept.index.get_indexer(table["group"]),
        kept.columns.get_indexer(table["stratum"]),
        quota.to_dict(),
    )
    return design, left_out


def _choices_of_strata(counts: pd.DataFrame) -> np.ndarray:
    """Masks, fullest first: the strata that any two groups can fill, and those that most can."""
    filled = counts.loc[counts.sum(axis=1).nlargest(2 * MOST_GROUPS).index].to_numpy() >= 2
    by_two = (filled[:, None] & filled).reshape(-1, filled.shape[1])
    by_most = filled.sum(0) >= np.unique(filled.sum(0))[:, None]
    masks = np.unique(np.vstack([by_two, by_most]), axis=0)[::-1]
    return masks[np.argsort(-masks.sum(1), kind="stable")]


def _filling(counts: pd.DataFrame, fewest: int) -> pd.DataFrame:
    """The groups that can give each of these strata to two sets, and so many speakers in all."""
    sizes = counts[(counts >= 2).all(axis=1)].sum(axis=1)
    return counts.loc[sizes[sizes >= fewest].nlargest(MOST_GROUPS).index].sort_index()


def _reason(counts: pd.Series, kept: pd.DataFrame, fewest: int, others: bool) -> str:
    """Why a group with these `counts` of each stratum is not `kept`, and what it would need."""
    if (size := counts.sum()) < SMALLEST_GROUP:
        return f"it needs {SMALLEST_GROUP} speakers whose recordings can be used, and has {size}"
    if not others:
        return f"no other group has {SMALLEST_GROUP} speakers who can be used"
    kinds = first_few(f"{number} {name}" for name, number in counts[counts > 0].items())
    if kept.empty:
        return (
            f"its speakers ({kinds}) are unlike every other group's. Two groups each need {fewest} "
            "speakers of the same kinds, with at least 2 of each kind"
        )
    matched = counts[kept.columns]
    if len(kept) == MOST_GROUPS and matched.sum() <= kept.sum(axis=1).min():
        return f"only the {MOST_GROUPS} largest groups are compared"
    lacking = (2 - matched).clip(lower=0)
    needs = [f"{number} more {name}" for name, number in lacking[lacking > 0].items()]
    if (more := fewest - matched.sum() - lacking.sum()) > 0:
        needs.append(f"{more} more {' or '.join(kept.columns)}")
    return f"its speakers are {kinds}, and to match the other groups it needs {first_few(needs)}"


def _thinned(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """At most MOST_SPEAKERS: the largest cells lose speakers at random."""
    turn = table.sample(frac=1, random_state=random).groupby(["group", "stratum"]).cumcount()
    return table[table.index.isin(turn.sort_values(kind="stable").index[:MOST_SPEAKERS])]
