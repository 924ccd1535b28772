"""The opening of the page of `place`: where new speakers stand among the earlier ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.errors import first_few
from accentkaldi.model.tokens.flags import GROUP_SECONDS, LITTLE_SPEECH
from accentkaldi.report.naming import (
    NO_STRENGTH,
    Statement,
    count,
    interval,
    number,
    percent,
    probability,
)
from accentkaldi.report.people import (
    NO_GROUP,
    group_column,
    group_sizes,
    standard_speakers,
    subjects,
    training_speakers,
)
from accentkaldi.report.sound_summary import SoundSummary
from accentkaldi.store.results import Results

MOST_LISTED, MOST_POINTS = 200, 4
USUAL_RANGE = [0.05, 0.95]


def earlier_speakers(results: Results) -> str:
    """Such as: 32 earlier speakers: american (24), no group (8)"""
    return count(len(names := training_speakers(results).index), "earlier speaker") + _groups(
        results, names
    )


def new_speakers(results: Results) -> list[dict[str, Any]]:
    """Each one's row, with their `nearest` speakers and their rank in strength among the old."""
    speakers, old = (
        subjects(results).head(MOST_LISTED),
        training_speakers(results)["strength"].dropna(),
    )
    near = results.neighbours[results.neighbours["speaker"].isin(speakers.index)]
    texts = dict.fromkeys(("words", "phones", "flags", "predicted_group"), "")
    rows = speakers.astype(object).fillna(texts).reset_index().to_dict("records")
    for row in rows:
        row["nearest"] = near[near["speaker"] == row["speaker"]].to_dict("records")
        row["stronger_than"] = (old < row["strength"]).mean()
        row["says_little"] = LITTLE_SPEECH in row.get("flags", "")
    return rows


def standing(results: Results, row: dict[str, Any], sounds: SoundSummary) -> list[Statement]:
    """Of one of the `new_speakers`."""
    return [*_group(results, row), *_strength(results, row), *_sounds(row["speaker"], sounds)]


def of_several(results: Results) -> Iterator[Statement]:
    """What `standing` says around one newcomer's figures, for the table of several."""
    if len(new := subjects(results)) < 2:
        return
    if new["strength"].notna().any():
        yield Statement("Strength is a distance.", _scale(results))
    if new["strength"].isna().any():
        yield Statement("Some strengths are empty.", NO_STRENGTH)
    if "predicted_group" in new:
        yield Statement("The likeliest group may not be the true one.", _choice(results))


def _groups(results: Results, names: pd.Index) -> str:
    if (groups := group_column(results)) is None:
        return ""
    sizes = sorted(group_sizes(groups[names]), key=lambda row: row[0] == NO_GROUP)
    return ": " + first_few(f"{name} ({size:,})" for name, size in sizes)


def _group(results: Results, row: dict[str, Any]) -> Iterator[Statement]:
    if "predicted_group" not in row:
        return
    if group := row["predicted_group"]:
        evidence = f"Its probability is {probability(row['group_probability'])}. {_choice(results)}"
        yield Statement(f"The likeliest group is {group}.", evidence)
    elif row["says_little"] and row["seconds"] < GROUP_SECONDS:
        yield Statement("There is too little speech to name a group.")
    else:
        yield Statement("None of the groups clearly fits.", _choice(results))


def _choice(results: Results) -> str:
    known = results.table("map/group_probabilities").columns[1:]
    return f"The choice was among {first_few(known)}. Another accent may pass for one of these."


def _strength(results: Results, row: dict[str, Any]) -> Iterator[Statement]:
    if pd.isna(row["strength"]):
        yield Statement("There is no figure for strength.", NO_STRENGTH)
        return
    bounds = interval([row.get(f"strength_{end}", np.nan) for end in ("low", "high")])
    claim = f"Strength is {number(row['strength'], 2)}" + (bounds and f" (95% interval {bounds})")
    evidence = _scale(results)
    if LITTLE_SPEECH in row.get("flags", ""):
        evidence += " With so little speech, neither this nor the nearest speakers can be trusted."
    elif pd.notna(row["stronger_than"]):
        evidence += f" This one is above {percent(row['stronger_than'])} of the earlier speakers."
    yield Statement(f"{claim}.", evidence)


def _scale(results: Results) -> str:
    whom, old = standard_speakers(results), training_speakers(results)
    if results.map.get("standard") == "extractor" or not results.map["reference"]:
        return f"It says how far the speech lies from that of {whom}, who average 1."
    names = old.index.intersection(results.map["reference"])
    whom = count(len(names), "reference speaker") + _groups(results, names)
    usual = interval(list(old.loc[names, "strength"].quantile(USUAL_RANGE)))
    average = usual and f" Their own strengths average 1, and nine in ten are from {usual}."
    return f"It says how far the speech lies from that of {whom}.{average}"


def _sounds(name: str, sounds: SoundSummary) -> Iterator[Statement]:
    if points := list(sounds.unusual.get(name, {}).values()):
        claim = "The main differences from the reference speakers"
        yield Statement(claim, section="speaker", points=points[:MOST_POINTS])
    elif len(sounds.usual):
        claim = "No vowel or variant lies clearly outside the reference speakers' range."
        yield Statement(claim, "More speech may show one that does.", "speaker")
