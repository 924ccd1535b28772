"""Signed differences in vowels, variants and timing, as rows of a table and as sentences."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.reference.sounds import DIRECTIONS
from accentkaldi.report.examples import Sound
from accentkaldi.report.naming import interval, listed, number, percent

Row = dict[str, Any]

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


def clear_differences(table: pd.DataFrame, sign: int = 1) -> list[Row]:
    """The rows whose intervals leave out zero, the largest against the speakers' spread first."""
    if "direction" not in table:
        return []
    clear = table.dropna(subset="direction").sort_values("size", key=abs, ascending=False)
    rows = clear.to_dict("records")
    for row in rows:
        kind, form, scale, decimals = MEASURES[row["measure"]]
        values = sign * np.array([row["difference"], row["ci_low"], row["ci_high"]])
        change, *ends = scale * (values.clip(-1, 1) if kind == "variant" else values)
        row["sound"] = kind, OF_SPEECH.get(row["measure"], row["sound"])
        row["direction"] = DIRECTIONS[row["measure"]][int(change > 0)]
        row["amount"] = form.format("+" * int(change > 0) + number(change, decimals))
        row["interval"] = interval(sorted(ends), decimals)
    return rows


def sentences(
    rows: list[Row], words: Mapping[Sound, str], most: dict[str, int]
) -> dict[Sound, str]:
    """One for each sound, up to the `most` of each kind. A variant's row has two `rates`."""
    by_sound: dict[Sound, list[Row]] = {}
    for row in sorted(rows, key=_precedence):
        by_sound.setdefault(row["sound"], []).append(row)
    return {
        sound: _sentence(by_sound[sound], words.get(sound))
        for kind, limit in most.items()
        for sound in [sound for sound in by_sound if sound[0] == kind][:limit]
    }


def variant_label(name: str) -> str:
    """Such as: /θ/ said as [s]"""
    plain = name.replace(" in listed words", " in some words")
    plain = re.sub(r"^(\S+) as (\S+)", r"/\1/ said as [\2]", plain)
    return re.sub(r"^(\S+) dropped", r"/\1/ dropped", plain)


def _precedence(row: Row) -> float:
    """Variants go by their change of rate. A vowel's length says less than its quality does."""
    return -abs(row["difference"]) if row["measure"] == "variant" else row["measure"] == "duration"


def _sentence(rows: list[Row], word: str | None) -> str:
    kind, name = rows[0]["sound"]
    changes = listed([f"{row['direction']} ({row['amount']})" for row in rows])
    example = f", as in “{word}”" if word else ""
    if kind == "timing":
        return f"The {name} is {changes}."
    if kind == "vowel":
        return f"The {name} vowel{example}{',' * bool(word)} is {changes}."
    label = variant_label(name).removesuffix(" in some words")
    happens = label.replace("/ ", "/ is ", 1) if label[0] == "/" else f"{label.capitalize()} occurs"
    often = "more" if rows[0]["direction"] == "commoner" else "less"
    ours, theirs = map(percent, rows[0]["rates"])
    return f"{happens} {often} often ({ours} of the time, against {theirs}){example}."
