"""Which speakers are in which group, and what to tell the user about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.inference import SMALLEST_GROUP
from accentkaldi.analysis.speaker_sets import MOST_SPEAKERS, Design, plan_sets
from accentkaldi.errors import first_few

UNKNOWN_SEX = "of unknown sex"
ANY_SEX = "of any sex"
NO_COUNTERPART = "its values for --match lie outside every other group's range"

BINS = (2, 5)  # the fewest and the most
SPEAKERS_A_BIN = 8  # of a typical group
MOSTLY = 0.8  # a column is numbers if so many of its cells are; the others count as unknown


@dataclass(frozen=True)
class Members:
    """The aligned speakers who have a group."""

    group: pd.Series
    sex: pd.Series
    stratum: pd.Series  # what sets are matched on; missing for a speaker who has no counterpart
    by_sex: bool  # whether the groups are the sexes, which then cannot be matched
    # By group: the speakers who were given but do not count, each with the reason
    unused: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, speaker_table: pd.DataFrame, column: str, speakers: pd.Index, match: Sequence[str] = ()
    ) -> Self:
        table = speaker_table.assign(speaker=speaker_table.index)
        table = table.reindex(speakers).dropna(subset=column)
        sex = table["sex"] if "sex" in table else pd.Series(index=table.index, dtype=str)
        sex = sex.fillna(UNKNOWN_SEX)
        stratum = pd.Series(ANY_SEX, sex.index) if column == "sex" else sex
        for name in dict.fromkeys(name for name in match if name != "sex"):
            stratum = stratum + " with " + classes(table[name], table[column])
        return cls(table[column], sex, stratum, column == "sex")

    def plan(self, random: np.random.Generator) -> tuple[Design | None, dict[str, str]]:
        known = self.stratum.notna()
        design, left_out = None, dict[str, str]()
        if known.any():
            design, left_out = plan_sets(self.group[known], self.stratum[known], random)
        for name, reason in left_out.items():
            unmatched = self.group.index[~known & (self.group == name)]
            lost = [*self.unused.get(name, []), *(f"{s} has no match" for s in unmatched)]
            left_out[name] = f"{reason} ({first_few(lost)})" if lost else reason
        alone = dict.fromkeys(sorted(set(self.group) - set(self.group[known])), NO_COUNTERPART)
        return design, left_out | alone

    def summary(self, design: Design | None, left_out: dict[str, str]) -> pd.DataFrame:
        """A row for each group."""
        speakers = pd.DataFrame(
            {
                "speakers": 1,
                "female": self.sex == "female",
                "male": self.sex == "male",
                "used": self.group.index.isin(design.speakers if design else []),
            }
        )
        table = speakers.groupby(self.group.rename("group")).sum()
        return table.assign(intra=np.nan, left_out=pd.Series(left_out, dtype=str))

    def notes(self, design: Design | None, left_out: dict[str, str]) -> list[str]:
        reasons = pd.Series(left_out, dtype=str)
        notes = [
            f"Each of the groups {first_few(names)} is left out of the accent distances: {reason}."
            if len(names) > 1
            else f"The group {names[0]} is left out of the accent distances: {reason}."
            for reason, names in reasons.groupby(reasons).groups.items()
        ]
        if len(names := self.stratum.index[self.stratum.isna()]):
            notes.append(
                f"The accent distances leave out {len(names)} speakers whose values for --match "
                f"lie outside every other group's range: {first_few(names)}."
            )
        if design is None:
            return [*notes, "No accent distance is given, since that needs two groups."]
        in_groups = self.stratum[self.group.isin(design.groups)]
        for stratum, names in in_groups.groupby(in_groups).groups.items():
            if stratum not in design.quota:
                notes.append(
                    f"Some groups have too few speakers who are {stratum}, so the accent distances "
                    f"leave out all {len(names)} such speakers: {first_few(names)}."
                )
        if in_groups.isin(list(design.quota)).sum() > len(design.speakers):
            notes.append(
                f"Accent distances use {MOST_SPEAKERS} speakers; large groups are sampled."
            )
        if (self.sex[design.speakers] == UNKNOWN_SEX).any():
            notes.append(
                "Speakers of unknown sex cannot be matched by sex. The groups are only checked for "
                "a difference in voice size. Give their sex in the speaker table."
            )
        return notes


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
