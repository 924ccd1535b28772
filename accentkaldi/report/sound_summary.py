"""The vowels, variants and signed differences of a run, as the page and its figures show them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.reference.sounds import DIRECTIONS
from accentkaldi.report.colours import group_column
from accentkaldi.report.naming import file_stem, interval, listed, number
from accentkaldi.store.results import Results

FORMANTS = ["f1_normalised", "f2_normalised"]
MOST_PAIRS, MOST_CHARTS = 45, 6  # that get a table in the page, and a chart
MOST_SPEAKERS = 8  # who get figures of their own; the page draws anyone's
MOST_VOWELS, MOST_VARIANTS = 30, 12
LEAST_RATE = 0.01
PAIRS_TOLD = 3  # in the findings, each with up to this many differences of each kind:
TOLD = {("variant",): 2, ("f1", "f2"): 5, ("duration",): 1, ("speech_rate", "npvi"): 1}
UNITS = {
    **{"f1": "Hz in F1", "f2": "Hz in F2", "duration": "ms", "variant": "percentage points"},
    **{"speech_rate": "syllables a second", "npvi": "in nPVI"},
}
OF_SPEECH = {"speech_rate": "speech", "npvi": "rhythm"}


@dataclass(frozen=True)
class SoundSummary:
    results: Results

    @cached_property
    def vowels(self) -> pd.DataFrame:
        """The rows of vowels.csv that can be drawn."""
        if (table := self.results.vowels).empty:
            return table
        table = table.dropna(subset=FORMANTS)
        return table[table["vowel"].isin(table["vowel"].value_counts().index[:MOST_VOWELS])]

    @cached_property
    def variants(self) -> pd.DataFrame:
        """The `example` of each variant that is worth showing, commonest in any group first."""
        if (table := self.results.variants).empty:
            return table
        group = table["speaker"].map(self.groups) if self.pairs else np.zeros(len(table))
        rates = table.groupby(["variant", group])["rate"].mean().groupby("variant").max()
        shown = rates[rates >= LEAST_RATE].nlargest(MOST_VARIANTS).index
        return table.groupby("variant")[["example"]].first().loc[shown]

    @cached_property
    def reliability(self) -> float:
        """The mean probability of the labels that name a variant."""
        table = self.results.variants
        total = table["count"].sum() if len(table) else 0
        return (table["count"] * table["probability"]).sum() / total if total else np.nan

    @cached_property
    def groups(self) -> pd.Series | None:
        return None if self.results.base else group_column(self.results)

    @cached_property
    def usual(self) -> pd.DataFrame:
        """The reference speakers' `mean` and `sd`, by measure and sound."""
        table = self.results.table("reference_means")
        table = table.reindex(columns=["measure", "sound", "mean", "sd"]).fillna({"sound": ""})
        return table.set_index(["measure", "sound"])

    @cached_property
    def pairs(self) -> list[dict[str, Any]]:
        """Each pair as a `group` against a `base`, the larger. The largest base comes first."""
        table = self.results.group_differences
        if table.empty or self.groups is None:
            return []
        sizes, pairs = self.groups.value_counts(), []
        for (a, b), rows in table.groupby(["group_a", "group_b"]):
            group, base = (a, b) if sizes[a] < sizes[b] else (b, a)
            clear = self._clear(rows, 1 if group == a else -1)
            pairs.append({"group": group, "base": base, "differences": clear})
        pairs.sort(key=lambda pair: (-sizes[pair["base"]], -len(pair["differences"])))
        return [
            pair | {"stem": file_stem("vowels", place, pair["base"], pair["group"])}
            for place, pair in enumerate(pairs[:MOST_PAIRS], 1)
        ]

    @cached_property
    def featured(self) -> dict[str, str]:
        """The stem of each speaker who has figures: those who were placed, or all of a few."""
        names = self.vowels["speaker"].unique() if len(self.vowels) else []
        if len(names) > MOST_SPEAKERS and not self.results.base:
            return {}
        return {
            name: file_stem("speaker", n, name) for n, name in enumerate(names[:MOST_SPEAKERS], 1)
        }

    @cached_property
    def timing(self) -> pd.DataFrame:
        """The mean speech rate and nPVI of each group."""
        table = self.results.speaker_differences
        if table.empty or self.groups is None:
            return pd.DataFrame()
        own = table[table["measure"].isin(list(OF_SPEECH))]
        means = own.groupby([own["speaker"].map(self.groups), "measure"])["value"].mean()
        return means.unstack().head(MOST_PAIRS)

    def findings(self) -> list[tuple[str, str]]:
        """A claim and its evidence, for each of the first pairs that differ."""
        found = []
        for pair in [pair for pair in self.pairs if pair["differences"]][:PAIRS_TOLD]:
            rows = pair["differences"]
            told = [
                [row for row in rows if row["measure"] in measures][:most]
                for measures, most in TOLD.items()
            ]
            first, *rest = chain(*told)
            claim = (
                f"Among {pair['group']} speakers, beside {pair['base']} ones, {_in_prose(first)}."
            )
            found.append((claim, f"Also, {listed(list(map(_in_prose, rest)))}." if rest else ""))
        return found

    def of_speakers(self) -> dict[str, Any] | None:
        """For the page's script: the numbers of each speaker, and the reference speakers' means."""
        if self.vowels.empty:
            return None
        names, table = self.results.speakers.index, self.results.speaker_differences
        values = table.fillna({"sound": ""}).set_index(["measure", "sound", "speaker"])["value"]
        values = values.unstack().reindex(columns=names)

        def row(measure: str, sound: str, scale: float = 1) -> dict[str, Any]:
            own = values.reindex([(measure, sound)]).iloc[0]
            usual = self.usual["mean"].get((measure, sound), np.nan)
            whole = [None if np.isnan(x) else round(scale * x) for x in (usual, *own)]
            return {"usual": whole[0], "values": whole[1:]}

        symbols = self.vowels.groupby("vowel")["ipa"].first()
        clear = self._clear(table, 1) if "direction" in table else []
        sentences: list[list[str]] = [[] for _ in names]
        for own in clear:
            sentences[names.get_loc(own["speaker"])].append(_in_prose(own))
        return {
            "vowels": [
                {"name": name, "ipa": ipa, "f1": row("f1", name), "f2": row("f2", name)}
                for name, ipa in symbols.items()
            ],
            "variants": [
                {"name": name, **row("variant", name, 100)} for name in self.variants.index
            ],
            "rate": row("speech_rate", "", 10),
            "npvi": row("npvi", ""),
            "clear": [own[:MOST_VARIANTS] for own in sentences] if len(self.usual) else None,
        }

    @cached_property
    def _examples(self) -> dict[str, str]:
        tables = {"vowel": self.results.vowels, "variant": self.results.variants}
        return {
            name: word
            for key, table in tables.items()
            if len(table)
            for name, word in table.groupby(key)["example"].first().items()
        }

    def _clear(self, table: pd.DataFrame, sign: int) -> list[dict[str, Any]]:
        """The differences whose intervals leave out zero, largest first, and in words."""
        clear = table.dropna(subset="direction").sort_values("size", key=abs, ascending=False)
        rows = clear.to_dict("records")
        for row in rows:
            scale = 100 if row["measure"] == "variant" else 1
            decimals = 2 if row["measure"] == "speech_rate" else 0
            bounds = sorted(scale * abs(row[end]) for end in ("ci_low", "ci_high"))
            row["name"] = OF_SPEECH.get(row["measure"], row["sound"])
            row["example"] = self._examples.get(row["sound"], "")
            row["direction"] = DIRECTIONS[row["measure"]][sign * row["difference"] > 0]
            row["amount"] = (
                f"{number(scale * abs(row['difference']), decimals)} {UNITS[row['measure']]}"
            )
            row["interval"] = interval(bounds, decimals)
        return rows


def _in_prose(row: dict[str, Any]) -> str:
    """Such as: BATH (“ask”) is backer by 310 Hz in F2"""
    example = f" (“{row['example']}”)" if row["example"] else ""
    return f"{row['name']}{example} is {row['direction']} by {row['amount']}"
