"""The vowels and variants of a run, as the page and its figures show them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.grouping import grouped
from accentkaldi.report.naming import listed
from accentkaldi.report.page.playback import Playback
from accentkaldi.report.people import (
    NO_GROUP,
    explored,
    group_column,
    group_sizes,
    native_norm,
    sound_yardstick,
    subjects,
)
from accentkaldi.report.prose.differences import MEASURES, OF_SPEECH, sentences, worded
from accentkaldi.report.prose.examples import Examples, Sound
from accentkaldi.store.results import Results

FORMANTS = ["f1_normalised", "f2_normalised"]
MOST_VOWELS, MOST_VARIANTS, MOST_GROUPS = 30, 12, 9
LEAST_RATE = 0.01
DISCOUNT = 0.8  # of the rate that all groups share, when variants are ranked
TOLD = {"variant": 5, "vowel": 5, "timing": 2}  # of one speaker
KINDS = {"vowel": "vowels", "variant": "variants", "timing": "timing"}
TEST = ["speaker", "measure", "sound", "p_corrected", "size", "direction"]
MOST_UNCLEAR, LEAST_SIZE = 3, 2  # differences that are told all the same; in standard deviations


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
        clear = self._clear["sound"].value_counts()
        interest += clear.reindex(interest.index, fill_value=0) / max(len(self.tested), 1)
        return list(interest[highest >= LEAST_RATE].nlargest(MOST_VARIANTS).index)

    @cached_property
    def usual(self) -> pd.DataFrame:
        """The reference speakers' `mean` and `sd`, by measure and sound."""
        table = self.results.reference_means
        table = table.reindex(columns=["measure", "sound", "mean", "sd"]).fillna({"sound": ""})
        return table.set_index(["measure", "sound"])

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
        return self._told(self._clear)

    @cached_property
    def unclear(self) -> dict[str, dict[Sound, str]]:
        """The same for the largest differences in the other sounds."""
        sound = [self._tests["speaker"], self._tests["sound"].fillna(self._tests["measure"])]
        rows = self._tests[self._tests["direction"].groupby(sound).transform("count") == 0]
        rows = rows[rows["size"].abs() >= LEAST_SIZE].sort_values("size", key=abs)
        return self._told(rows.groupby("speaker").tail(MOST_UNCLEAR))

    @cached_property
    def tested(self) -> dict[str, set[str]]:
        """By speaker, the KINDS of sound that were compared with anyone's."""
        kinds = self._tests["measure"].map(lambda measure: MEASURES[measure][0])
        return kinds.groupby(self._tests["speaker"]).agg(set).to_dict()

    def verdict(self, name: str) -> str:
        """A test that was not made has not found nothing."""
        if name not in self.tested:
            return "Their vowels, variants and timing were not compared with anyone's."
        outside = f"clearly outside the range of the {sound_yardstick(self.results)}."
        if name in self.unusual:
            return f"These lie {outside}"
        kinds = listed([word for kind, word in KINDS.items() if kind in self.tested[name]])
        return f"Nothing in their {kinds} lies {outside}"

    def untested(self, name: str) -> str:
        """What was left out for a speaker of whom the rest was tested."""
        left = [word for kind, word in KINDS.items() if kind not in self.tested.get(name, KINDS)]
        if "vowel" in self.tested.get(name, ()) and (alone := self._untested_vowels.get(name)):
            left.insert(0, f"rarer vowels ({alone} of those on the chart)")
        return f"No test was made of their {listed(left)}." if left else ""

    def for_page(self, playback: Playback) -> dict[str, Any] | None:
        """The numbers of each speaker on the page's map, and what is usual.

        That is one number for reference speakers. By a norm, it depends on the speaker's words.
        """
        if self.vowels.empty:
            return None
        names, usual = explored(self.results).index, self.usual.to_dict()
        table = self._measures.fillna({"sound": ""}).set_index(["measure", "sound", "speaker"])
        table = table.reindex(columns=["value", "tokens", "expected", "direction"])
        table["direction"] = table["direction"].notna().astype(float)
        wide = {c: column.unstack().reindex(columns=names).T for c, column in table.items()}
        by_norm = bool(native_norm(self.results))

        def whole(numbers: Iterable[float], scale: float = 1) -> list[int | None]:
            return [None if isnan(number) else round(scale * number) for number in numbers]

        def row(*key: str, scale: float = 1) -> dict[str, Any]:
            mean, sd = whole((usual[name].get(key, np.nan) for name in ("mean", "sd")), scale)
            return {
                "values": whole(wide["value"].get(key, ()), scale),
                "usual": whole(wide["expected"].get(key, ()), scale) if by_norm else mean,
                "sd": sd,
                "clear": np.flatnonzero(np.equal(wide["direction"].get(key, ()), 1)).tolist(),
            }

        def told(found: dict[str, dict[Sound, str]]) -> list[list[Any]]:
            return [
                [[text, playback.example(who, s)] for s, text in found.get(who, {}).items()]
                for who in names
            ]

        return {
            "vowels": [
                {"name": name, "ipa": ipa, "f1": row("f1", name), "f2": row("f2", name)}
                | {"tokens": whole(wide["tokens"].get(("f1", name), ()))}
                for name, ipa in self.symbols.items()
            ],
            "variants": [
                {"name": self.examples.label(("variant", name)), **row("variant", name, scale=100)}
                | {"tokens": whole(wide["tokens"].get(("variant", name), ()))}
                | {"clips": [playback.example(who, ("variant", name)) for who in names]}
                for name in self.variants
            ],
            "rate": row("speech_rate", "", scale=10),
            "npvi": row("npvi", ""),
            "yardstick": sound_yardstick(self.results) if len(self.usual) else None,
            "verdicts": [f"{self.untested(who)} {self.verdict(who)}".strip() for who in names],
            "unusual": told(self.unusual),
            "unclear": told(self.unclear),
        }

    def _told(self, table: pd.DataFrame) -> dict[str, dict[Sound, str]]:
        rows = worded(table)
        for row in rows:
            row["rates"] = row["value"], row["value"] - row["difference"]

        def words(name: str) -> dict[Sound, str]:
            return {s: said.word for s, said in self.examples.of_speakers.get(name, {}).items()}

        return {
            name: sentences(theirs, words(name), self.examples.narrow, TOLD)
            for name, theirs in grouped(rows, lambda row: row["speaker"]).items()
        }

    @cached_property
    def _untested_vowels(self) -> pd.Series:
        """By speaker, how many are drawn and had no test, most often for lack of tokens."""
        drawn = self.vowels.set_index(["speaker", "vowel"]).index
        tested = self._tests[self._tests["measure"] == "f1"].set_index(["speaker", "sound"]).index
        return drawn[~drawn.isin(tested)].get_level_values("speaker").value_counts()

    @cached_property
    def _clear(self) -> pd.DataFrame:
        return self._tests.dropna(subset="direction")

    @cached_property
    def _tests(self) -> pd.DataFrame:
        table = self._measures.reindex(columns=self._measures.columns.union(TEST, sort=False))
        return table.dropna(subset="p_corrected")

    @cached_property
    def _measures(self) -> pd.DataFrame:
        """The rows of speaker_differences.csv for the speakers whom the page can show."""
        table = self.results.speaker_differences
        shown = explored(self.results).index.intersection(subjects(self.results).index)
        return table[table["speaker"].isin(shown)] if len(table) else table
