"""Signed differences in vowels, variants and timing, as rows of a table and as sentences."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.grouping import grouped
from accentkaldi.report.naming import interval, listed, number, percent
from accentkaldi.report.prose.examples import Sound
from accentkaldi.report.prose.scope import Scope, variant_clause
from accentkaldi.sounds.measures import DIRECTIONS

Difference = dict[str, Any]

# For each measure: the kind of sound that it is of, how to write a change, its scale and decimals
MEASURES = {
    "variant": ("variant", "{} points", 100, 0),
    "f2": ("vowel", "F2\xa0{}\xa0Hz", 1, 0),
    "f1": ("vowel", "F1\xa0{}\xa0Hz", 1, 0),
    "duration": ("vowel", "{}\xa0ms", 1, 0),
    "speech_rate": ("timing", "{} syllables a second", 1, 2),
    "npvi": ("timing", "nPVI {}", 1, 0),
}
OF_SPEECH = {"speech_rate": "speech", "npvi": "rhythm"}


def clear_differences(table: pd.DataFrame) -> list[Difference]:
    """The rows whose intervals leave out zero, the largest against the speakers' spread first."""
    return worded(table.dropna(subset="direction")) if "direction" in table else []


def worded(table: pd.DataFrame) -> list[Difference]:
    """Any rows that were tested, in the same order."""
    rows = table.sort_values("size", key=abs, ascending=False).to_dict("records")
    for row in rows:
        row["direction"] = DIRECTIONS[row["measure"]][row["difference"] > 0]
        kind, form, scale, decimals = MEASURES[row["measure"]]
        values = np.array([row["difference"], row["ci_low"], row["ci_high"]])
        change, *ends = scale * (values.clip(-1, 1) if kind == "variant" else values)
        row["sound"] = kind, OF_SPEECH.get(row["measure"], row["sound"])
        row["amount"] = form.format(("+" if change > 0 else "") + number(change, decimals))
        row["interval"] = interval(ends, decimals)
    return rows


def sentences(
    rows: list[Difference],
    words: Mapping[Sound, str],
    narrow: Mapping[Sound, Scope],
    most: dict[str, int],
) -> dict[Sound, str]:
    """One for each sound, up to the `most` of each kind. A variant's row has two `rates`."""

    def precedence(row: Difference) -> tuple[bool, float]:
        """General sounds come first. Variants go by their change of rate; length says least."""
        order = (
            -abs(row["difference"])
            if row["sound"][0] == "variant"
            else row["measure"] == "duration"
        )
        return row["sound"] in narrow, order

    by_sound = grouped(sorted(rows, key=precedence), lambda row: row["sound"])
    told = [
        s for kind, limit in most.items() for s in [s for s in by_sound if s[0] == kind][:limit]
    ]
    told.sort(key=narrow.__contains__)
    return {
        sound: _sentence(by_sound[sound], words.get(sound), narrow.get(sound)) for sound in told
    }


def _sentence(rows: list[Difference], word: str | None, scope: Scope | None) -> str:
    kind, name = rows[0]["sound"]
    changes = listed([f"{row['direction']} ({row['amount']})" for row in rows])
    example = f", as in “{word}”" if word and not scope else ""
    if scope and scope.mostly:
        example, scope = f", mostly in {scope}", None
    if kind == "timing":
        return f"The {name} is {changes}."
    if kind == "vowel":
        where = f" of {scope}" if scope else example and f"{example},"
        return f"The {name} vowel{where} is {changes}."
    often = "more" if rows[0]["direction"] == "commoner" else "less"
    ours, theirs = map(percent, rows[0]["rates"])
    rates = f"{ours} of the time, against {theirs}"
    return f"{variant_clause(name, scope)} {often} often ({rates}){example}."
