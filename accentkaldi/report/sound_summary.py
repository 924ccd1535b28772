"""The vowels and variants of a run, as the page and its figures show them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.grouping import grouped
from accentkaldi.report.naming import file_stem
from accentkaldi.report.page.playback import Playback
from accentkaldi.report.people import (
    NO_GROUP,
    explored,
    group_column,
    group_sizes,
    subjects,
    yardstick,
)
from accentkaldi.report.prose.differences import OF_SPEECH, clear_differences, sentences
from accentkaldi.report.prose.examples import Examples, Sound
from accentkaldi.store.results import Results

FORMANTS = ["f1_normalised", "f2_normalised"]
MOST_SPEAKERS = 8  # who get figures of their own; the page draws anyone's
MOST_VOWELS, MOST_VARIANTS, MOST_GROUPS = 30, 12, 9
LEAST_RATE = 0.01
DISCOUNT = 0.8  # of the rate that all groups share, when variants are ranked
TOLD = {"variant": 5, "vowel": 5, "timing": 2}  # of one speaker


@dataclass(frozen=True)
class SoundSummary:
    results: Results
    examples: Examples

    @cached_property
    def vowels(self) -> pd.DataFrame:
        """The rows of vowels.csv that can be drawn."""
        if (table := self.results.vowels).empty:
            return table
        table = table.dropna(subset=FORMANTS)
        return table[table["vowel"].isin(table["vowel"].value_counts().index[:MOST_VOWELS])]

    @cached_property
    def symbols(self) -> pd.Series:
        return self.vowels.groupby("vowel")["ipa"].agg(lambda ipa: ipa.value_counts().index[0])

    @cached_property
    def groups(self) -> pd.Series:
        """Each speaker's, if it is among the largest. Those with none are shown as one more."""
        groups = None if self.results.base else group_column(self.results)
        if groups is None:
            return pd.Series("all speakers", self.results.speakers.index)
        largest = [name for name, _ in group_sizes(groups)[:MOST_GROUPS]]
        return groups.fillna(NO_GROUP).where(lambda names: names.isin(largest))

    @cached_property
    def variants(self) -> list[str]:
        """Those worth showing: they part the groups or the reference speakers, or are common."""
        if (table := self.results.variants).empty:
            return []
        rates = table.groupby(["variant", table["speaker"].map(self.groups)])["rate"].mean()
        rates, means = rates.unstack(), self.usual["mean"].to_dict()
        rates[None] = [means.get(("variant", name), np.nan) for name in rates.index]
        highest = rates.max(axis="columns")
        interest = highest - DISCOUNT * rates.min(axis="columns")
        narrow = [("variant", name) in self.examples.narrow for name in interest.index]
        interest -= np.array(narrow)  # so that the general ones come first
        return list(interest[highest >= LEAST_RATE].nlargest(MOST_VARIANTS).index)

    @cached_property
    def usual(self) -> pd.DataFrame:
        """The reference speakers' `mean` and `sd`, by measure and sound."""
        table = self.results.table("reference_means")
        table = table.reindex(columns=["measure", "sound", "mean", "sd"]).fillna({"sound": ""})
        return table.set_index(["measure", "sound"])

    @cached_property
    def featured(self) -> dict[str, str]:
        """The stem of each speaker who has a figure: those who were placed, or all of a few."""
        names = self.vowels["speaker"].unique() if len(self.vowels) else []
        if len(names) > MOST_SPEAKERS and not self.results.base:
            return {}
        return {
            name: file_stem("speaker", n, name) for n, name in enumerate(names[:MOST_SPEAKERS], 1)
        }

    @cached_property
    def timing(self) -> pd.DataFrame:
        """The mean speech rate and nPVI of each group."""
        if (table := self.results.speaker_differences).empty:
            return table
        rows = table[table["measure"].isin(list(OF_SPEECH))]
        means = rows.groupby([rows["speaker"].map(self.groups), "measure"])["value"].mean()
        return means.unstack().reindex(columns=list(OF_SPEECH))

    @cached_property
    def unusual(self) -> dict[str, dict[Sound, str]]:
        """By speaker, sentences on what lies clearly outside the reference speakers' range."""
        rows = clear_differences(self._measures)
        for row in rows:
            row["rates"] = row["value"], row["value"] - row["difference"]

        def words(name: str) -> dict[Sound, str]:
            return {s: said.word for s, said in self.examples.of_speakers.get(name, {}).items()}

        return {
            name: sentences(theirs, words(name), self.examples.narrow, TOLD)
            for name, theirs in grouped(rows, lambda row: row["speaker"]).items()
        }

    @cached_property
    def tested(self) -> set[str]:
        """The speakers whose sounds were compared with anyone's."""
        table = self._measures
        return set(table["speaker"][table["p_corrected"].notna()] if "p_corrected" in table else ())

    def verdict(self, name: str) -> str:
        """A test that was not made has not found nothing."""
        if name not in self.tested:
            return "Their vowels, variants and timing were not compared with anyone's."
        lying = "These lie" if name in self.unusual else "No vowel or variant lies"
        return f"{lying} clearly outside the range of the {yardstick(self.results)[0]}."

    def for_page(self, playback: Playback) -> dict[str, Any] | None:
        """The numbers of each speaker on the page's map, and the reference speakers' means."""
        if self.vowels.empty:
            return None
        names, means = explored(self.results).index, self.usual["mean"].to_dict()
        table = self._measures.fillna({"sound": ""}).set_index(["measure", "sound", "speaker"])
        values, tokens = (table[c].unstack().reindex(columns=names).T for c in ("value", "tokens"))

        def whole(numbers: Iterable[float], scale: float = 1) -> list[int | None]:
            return [None if isnan(number) else round(scale * number) for number in numbers]

        def row(measure: str, sound: str, scale: float = 1) -> dict[str, Any]:
            (usual,) = whole([means.get((measure, sound), np.nan)], scale)
            return {"usual": usual, "values": whole(values.get((measure, sound), ()), scale)}

        return {
            "vowels": [
                {"name": name, "ipa": ipa, "f1": row("f1", name), "f2": row("f2", name)}
                | {"tokens": whole(tokens.get(("f1", name), ()))}
                for name, ipa in self.symbols.items()
            ],
            "variants": [
                {"name": self.examples.label(("variant", name)), **row("variant", name, 100)}
                | {"tokens": whole(tokens.get(("variant", name), ()))}
                | {"clips": [playback.example(who, ("variant", name)) for who in names]}
                for name in self.variants
            ],
            "rate": row("speech_rate", "", 10),
            "npvi": row("npvi", ""),
            "hasNorms": bool(means),
            "verdicts": [self.verdict(who) for who in names],
            "unusual": [
                [[text, playback.example(who, s)] for s, text in self.unusual.get(who, {}).items()]
                for who in names
            ],
        }

    @cached_property
    def _measures(self) -> pd.DataFrame:
        """The rows of speaker_differences.csv for the speakers whom the page can show."""
        table = self.results.speaker_differences
        shown = explored(self.results).index.intersection(subjects(self.results).index)
        return table[table["speaker"].isin(shown)] if len(table) else table
