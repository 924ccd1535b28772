"""The opening of a page about one speaker, or about the new speakers of `place`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.model.tokens.flags import LITTLE_SPEECH
from accentkaldi.report.naming import (
    NO_STRENGTH,
    Statement,
    count,
    interval,
    listed,
    number,
    percent,
    probability,
)
from accentkaldi.report.people import (
    compares_parts,
    named_groups,
    sound_yardstick,
    standard_speakers,
    subjects,
    training_speakers,
)
from accentkaldi.report.prose import likeliest
from accentkaldi.report.sound_summary import SoundSummary
from accentkaldi.store.results import Results

MOST_LISTED, MOST_POINTS = 200, 4
USUAL_RANGE = [0.05, 0.95]
PERCENTILES = {
    "native_percentile": "native speakers from any country",
    "learner_percentile": "learners",
}


def earlier_speakers(results: Results) -> str:
    """Such as: 32 earlier speakers: american (24), no group (8)"""
    names = training_speakers(results).index
    return count(len(names), "earlier speaker") + named_groups(results, names)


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
        row["stronger_than"] = (old < row["strength"]).mean() if results.base else np.nan
        row["percentiles"] = percentiles(row)
        row["chances"] = likeliest.chances(results, row["speaker"])
        row["says_little"] = LITTLE_SPEECH in row.get("flags", "")
    return rows


def standing(results: Results, row: dict[str, Any], sounds: SoundSummary) -> list[Statement]:
    """Of one of the `new_speakers`."""
    name = row["speaker"]
    return [
        *_group(results, row),
        *_strength(results, row),
        *_sounds(name, sounds),
        *_words(name, sounds),
    ]


def percentiles(row: Mapping[str, Any]) -> str:
    """Such as: stronger than that of 62% of learners"""
    shares = {whom: row.get(column, np.nan) for column, whom in PERCENTILES.items()}
    known = [f"{probability(n / 100)} of {whom}" for whom, n in shares.items() if pd.notna(n)]
    return f"stronger than that of {', and that of '.join(known)}" if known else ""


def of_several(results: Results) -> Iterator[Statement]:
    """What `standing` says around one newcomer's figures, for the table of several."""
    if len(new := subjects(results)) < 2:
        return
    if new["strength"].notna().any():
        yield Statement("A strength is a distance.", _scale(results))
    if new["strength"].isna().any():
        yield Statement("Some strengths are empty.", NO_STRENGTH)
    if "predicted_group" in new:
        claim = f"The likeliest {likeliest.kind(results)} may not be the true one."
        yield Statement(claim, likeliest.choice(results))


def _group(results: Results, row: dict[str, Any]) -> Iterator[Statement]:
    if found := likeliest.of_speaker(results, row["speaker"]):
        yield found._replace(evidence=f"{found.evidence} {likeliest.choice(results)}".strip())


def _strength(results: Results, row: dict[str, Any]) -> Iterator[Statement]:
    if pd.isna(row["strength"]):
        yield Statement("There is no figure for strength.", NO_STRENGTH)
        return
    bounds = interval([row.get(f"strength_{end}", np.nan) for end in ("low", "high")])
    claim = f"Strength is {number(row['strength'], 2)}" + (bounds and f" (95% interval {bounds})")
    evidence = _scale(results)
    if row["percentiles"]:
        evidence = f"This accent is {row['percentiles']}. {evidence}"
    if LITTLE_SPEECH in row.get("flags", ""):
        evidence += " With so little speech, neither this nor the nearest speakers can be trusted."
    elif pd.notna(row["stronger_than"]):
        evidence += f" This one is above {percent(row['stronger_than'])} of the earlier speakers."
    yield Statement(f"{claim}.", evidence)


def _scale(results: Results) -> str:
    whom, old = standard_speakers(results), training_speakers(results)
    if results.map.get("standard") == "extractor" or not results.map["reference"]:
        return f"Strength is how far the speech lies from that of {whom}, who average 1."
    names = old.index.intersection(results.map["reference"])
    whom = count(len(names), "reference speaker") + named_groups(results, names)
    usual = interval(list(old.loc[names, "strength"].quantile(USUAL_RANGE)))
    average = usual and f" Their own strengths average 1, and nine in ten are from {usual}."
    return f"Strength is how far the speech lies from that of {whom}.{average}"


def _sounds(name: str, sounds: SoundSummary) -> Iterator[Statement]:
    untested = sounds.untested(name)
    if points := list(sounds.unusual.get(name, {}).values()):
        claim = f"The main differences from the {sound_yardstick(sounds.results)}"
        yield Statement(
            claim + "." * bool(untested), untested, "speaker", points=points[:MOST_POINTS]
        )
    elif name in sounds.tested:
        evidence = f"More speech may show something that does. {untested}".strip()
        yield Statement(sounds.verdict(name), evidence, "speaker")
    elif len(sounds.vowels):
        yield Statement(sounds.verdict(name), "They were measured all the same.", "speaker")


def _words(name: str, sounds: SoundSummary) -> Iterator[Statement]:
    if not compares_parts(sounds.results) and (said := sounds.examples.furthest_words.get(name)):
        claim = f"The words that add most to the strength: {listed([f'“{s.word}”' for s in said])}."
        yield Statement(claim, "That is a ranking and not a test, so everyone has some.", "speaker")
