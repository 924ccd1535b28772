"""How far to trust the findings, from the checks that the run made on itself."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from accentkaldi import demo
from accentkaldi.errors import first_few
from accentkaldi.report.findings import Statement, clear_columns, shares_explained
from accentkaldi.report.methods import Method
from accentkaldi.report.naming import count, listed, number, percent
from accentkaldi.store.results import Results
from accentkaldi.tokens.flags import MEANINGS

FEW_SPEAKERS = 20
LARGE_SHARE = 0.05  # of the variation, beyond chance
LARGE_LEAD = 0.1  # of nearest speakers who share a property, over chance
FAITHFUL = 0.9
ROUGH = 0.7
PARTLY = 0.4
MISCALIBRATED, OVER_CHANCE = 0.15, 1.3

ONE_LEXICON = Statement(
    "Sounds are named as the lexicon spells them.",
    "With one lexicon for everyone, a dropped /r/ shows as a difference in R, not as a missing "
    "sound. The same goes for any sound that an accent drops or replaces.",
)


def cautions(results: Results, methods: list[Method]) -> list[Statement]:
    one_lexicon = set(results.settings.lexicons) <= {None}
    return [
        *_corpus(results),
        *_flags(results),
        *_evidence(results),
        *_nuisances(results),
        *_other_columns(results),
        *_projection(results),
        *_predicted_groups(results),
        *([_structure(methods)] if methods else []),
        *([ONE_LEXICON] if one_lexicon else []),
    ]


def _corpus(results: Results) -> Iterator[Statement]:
    if results.settings.corpus == demo.AUDIO:
        evidence = "They show how the report works, and say nothing about real accents."
        yield Statement("The demo's speakers are synthetic.", evidence)
    if (size := int((~results.speakers["placed"]).sum())) < FEW_SPEAKERS:
        claim = f"The map rests on {count(size, 'speaker')}, so treat the results as a sketch."
        yield Statement(claim, "A run with one more recording could give other clusters.")


def _flags(results: Results) -> Iterator[Statement]:
    """On the page of `place`, only the new speakers' matter."""
    speakers = results.speakers[results.speakers["placed"]] if results.base else results.speakers
    raised = speakers.get("flags", pd.Series()).dropna().astype(str).str.split("; ").explode()
    for flag, own in raised.groupby(raised):
        claim = f"Flagged “{flag}”: {first_few(own.index)}."
        yield Statement(claim, MEANINGS[str(flag)])


def _other_columns(results: Results) -> Iterator[Statement]:
    """Only the user knows whether a column of theirs describes accents or microphones."""
    known = ("sex", "age", results.settings.group_column)
    large = [
        check
        for check in clear_columns(results)
        if check["column"] in results.speaker_table
        and check["column"] not in known
        and check["explained"] - check["chance"] >= LARGE_SHARE
    ]
    if large:
        evidence = "If one of these describes the recording and not the speech, so does that share."
        claim = f"Much of the map goes with {shares_explained(large)}."
        yield Statement(claim, evidence, "self-check")


def _evidence(results: Results) -> Iterator[Statement]:
    learned = results.map["learned"]
    # Once the map has learnt from the transcripts, only its acoustic part is a fair test.
    entry = results.evaluation.get(f"{'acoustic' if learned else 'map'}_vs_transcripts")
    if entry and entry["value"] is not None:
        r = entry["value"]
        degree = "well" if r >= ROUGH else "partly" if r >= PARTLY else "poorly"
        claim = f"From audio alone, the distances agree {degree} with the IPA transcripts."
        evidence = f"They correlate at r = {number(r, 2)}."
        if learned:
            evidence += " The map also learns from the transcripts, which that figure leaves out."
        yield Statement(claim, evidence, "evaluation")
    elif not results.evaluation.keys() & {"strength_vs_ratings", "best_speaker_open"}:
        claim = "Nothing here was checked against transcripts or listeners."
        yield Statement(claim, "Transcripts of some speakers would do.", remedy="--ipa FILE")
    if results.map["method"] == "mfcc" and not learned:
        evidence = "They carry more of the voice than a pretrained speech model's do."
        claim = "The map rests on MFCC features alone."
        yield Statement(claim, evidence, remedy="--features whisper")


def _nuisances(results: Results) -> Iterator[Statement]:
    """Sex, age, and the measures of the recordings that the run adds to the user's columns."""

    def is_nuisance(column: str) -> bool:
        return column in ("sex", "age") or column not in results.speaker_table

    checked = [check for check in results.map["self_check"] if is_nuisance(check["column"])]
    large = [c for c in checked if c["explained"] - c["chance"] >= LARGE_SHARE]
    shares = ", ".join(
        f"{check['column']} {percent(check['explained'])} (chance {percent(check['chance'])})"
        for check in sorted(checked, key=lambda check: -check["explained"])
    )
    evidence = f"Share of the variation explained: {shares}."
    swaying = [c for c in checked if _lead(c) >= LARGE_LEAD]
    for check in swaying:
        evidence += (
            f" The nearest speaker has the same {check['column']} "
            f"{percent(check['same_neighbour'])} of the time "
            f"(chance {percent(check['same_neighbour_chance'])})."
        )
    if "sex" not in results.speaker_table:
        evidence += " Sex was not checked: that needs a “sex” column in the speaker table."
    if any(check in large for check in clear_columns(results)):
        yield Statement("Part of the map may not be accent.", evidence, "self-check")
    elif large:
        claim = "It is not clear whether voice or recording shapes the map."
        yield Statement(claim, evidence, "self-check")
    elif swaying:
        claim = "Voice explains little of the map as a whole, but may sway who is nearest."
        yield Statement(claim, evidence, "self-check")
    elif checked:
        claim = "Sex, age, voice and recording quality, as far as known, explain little of the map."
        yield Statement(claim, evidence, "self-check")


def _lead(check: dict[str, Any]) -> float:
    return float(check.get("same_neighbour", 0) - check.get("same_neighbour_chance", 0))


def _predicted_groups(results: Results) -> Iterator[Statement]:
    accuracy = results.evaluation.get("group_balanced_accuracy")
    gap = results.evaluation.get("group_calibration_error", {}).get("value") or 0
    weak = accuracy and accuracy["value"] < OVER_CHANCE * accuracy["baseline"]["value"]
    if accuracy and (weak or gap > MISCALIBRATED):
        evidence = (
            f"For speakers left out of training, they are right {percent(accuracy['value'])} of "
            f"the time (chance {percent(accuracy['baseline']['value'])}), and their probabilities "
            f"are off by {100 * gap:.0f} points on average. More speakers in each group would help."
        )
        yield Statement("Do not rely on the predicted groups.", evidence, "evaluation")


def _structure(methods: list[Method]) -> Statement:
    evidence = (
        "Their distance between pronunciation structures, D1, is among the results. On real "
        "recordings it tends to sort speakers by voice more than by accent."
    )
    d1 = next((method for method in methods if method.name == "structure_d1"), None)
    if d1 and d1.neighbours:
        shares = [f"the same {name} {percent(share)}" for name, share in d1.neighbours.items()]
        evidence += f" In this run, the nearest speaker by D1 has {listed(shares)} of the time."
    return Statement("The map is not that of Minematsu et al.", evidence, "methods" if d1 else "")


def _projection(results: Results) -> Iterator[Statement]:
    projection = results.map["projection"]
    r = projection["faithfulness"]
    if r is not None and len(results.speakers) > 3:
        quality = "close" if r >= FAITHFUL else "rough" if r >= ROUGH else "loose"
        evidence = (
            f"Distances {'from the new speakers' if results.base else 'on it'} correlate with the "
            f"true ones at r = {number(r, 2)}. The lists of nearest speakers use the true ones."
        )
        yield Statement(f"The flat map is a {quality} picture of the distances.", evidence, "map")
