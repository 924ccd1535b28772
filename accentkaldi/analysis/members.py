"""Which speakers are in which group, and what to tell the user about it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.speaker_sets import MOST_SPEAKERS, Design, plan_sets
from accentkaldi.errors import first_few

UNKNOWN_SEX = "of unknown sex"
ANY_SEX = "of any sex"


@dataclass(frozen=True)
class Members:
    """The aligned speakers who have a group."""

    group: pd.Series
    sex: pd.Series
    by_sex: bool  # whether the groups are the sexes, which then cannot be matched

    @classmethod
    def of(cls, speaker_table: pd.DataFrame, column: str, speakers: pd.Index) -> Self:
        table = speaker_table.assign(speaker=speaker_table.index)
        table = table.reindex(speakers).dropna(subset=column)
        sex = table["sex"] if "sex" in table else pd.Series(index=table.index, dtype=str)
        return cls(table[column], sex.fillna(UNKNOWN_SEX), column == "sex")

    @property
    def matched_on(self) -> pd.Series:
        return pd.Series(ANY_SEX, self.sex.index) if self.by_sex else self.sex

    def plan(self, random: np.random.Generator) -> tuple[Design | None, dict[str, str]]:
        return plan_sets(self.group, self.matched_on, random) if len(self.group) else (None, {})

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
        if design is None:
            return [*notes, "Accent distances need two groups that can be measured."]
        in_groups = self.matched_on[self.group.isin(design.groups)]
        for sex, names in in_groups.groupby(in_groups).groups.items():
            if sex not in design.quota:
                notes.append(
                    f"Some groups have too few speakers who are {sex}, so the accent distances "
                    f"leave out all {len(names)} such speakers: {first_few(names)}."
                )
        if in_groups.isin(list(design.quota)).sum() > len(design.speakers):
            notes.append(
                f"Accent distances use {MOST_SPEAKERS} speakers; large groups are sampled."
            )
        if UNKNOWN_SEX in design.quota:
            notes.append(
                "Speakers of unknown sex cannot be matched by sex, so a difference in the balance "
                "of the sexes may pass for accent. Give their sex in the speaker table."
            )
        return notes
