"""How far to trust each kind of finding, from the checks that the run made on that very kind."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from accentkaldi.errors import first_few
from accentkaldi.model.tokens.flags import OTHER_TEXT
from accentkaldi.report.naming import Statement, correlation, count, listed, number, percent
from accentkaldi.report.page.tables import cepstral_table
from accentkaldi.report.pairs import TEXT, Pair
from accentkaldi.report.people import has_map, subjects, training_speakers
from accentkaldi.report.prose.findings import (
    LARGE_SHARE,
    clear_columns,
    hint,
    is_clear,
    shares_explained,
)
from accentkaldi.store.results import Results

FEW_SPEAKERS, FEW_IN_GROUP = 20, 10
LARGE_LEAD = 0.1  # of nearest speakers who share a property, over chance
WELL, PARTLY = 0.7, 0.4
MISCALIBRATED, OVER_CHANCE = 0.15, 1.3


def of_groups(results: Results, pairs: list[Pair]) -> list[Statement]:
    if not pairs:
        return []
    return [
        *_test(results, pairs),
        *_recordings(results, pairs),
        *_second_method(results, pairs),
        *_predicted_groups(results, pairs),
        *of_variants(results),
        *_other_columns(results),
    ]


def of_speakers(results: Results, pairs: list[Pair]) -> list[Statement]:
    """Where groups are compared, `of_groups` has said some of it."""
    if len(results.speakers) == 1:
        return [*_interval(results), *of_variants(results)]
    if not has_map(results):
        return []
    rest = [*_other_columns(results), *_predicted_groups(results)]
    return [*_size(results), *_transcripts(results), *_nuisances(results), *([] if pairs else rest)]


def of_placing(results: Results) -> list[Statement]:
    return [
        *_interval(results),
        *_size(results),
        *_other_text(results),
        *_listeners(results),
        *_predicted_groups(results),
        *_transcripts(results),
        *of_variants(results),
    ]


def of_variants(results: Results) -> Iterator[Statement]:
    table = results.variants
    if table.empty or not table["count"].any():
        return
    claim, remedy = "Trust a variant's rate more than one token's label.", ""
    right = (table["count"] * table["probability"]).sum() / table["count"].sum()
    evidence = f"By the method's own estimate, {percent(right)} of variant labels are right."
    if checked := results.evaluation.get("variants_speaker_open"):
        evidence += f" For unseen speakers, IPA transcripts confirm {percent(checked['value'])}."
    else:
        evidence += " No transcripts checked that here."
        if not results.map.get("credit"):  # the built-in extractor brings its own detectors
            evidence += " A variant that all share is undercounted."
        is_alone = len(results.speakers) == 1
        remedy = "" if results.base or results.settings.ipa or is_alone else "--ipa FILE"
    yield Statement(claim, evidence, remedy=remedy)


def _interval(results: Results) -> Iterator[Statement]:
    if subjects(results)["strength"].notna().any():
        evidence = "It does not cover another day, room or microphone."
        yield Statement("The interval of a strength allows for the choice of words.", evidence)


def _test(results: Results, pairs: list[Pair]) -> Iterator[Statement]:
    used = results.table("accents/groups").query("used > 0").set_index("group")["used"]
    settings = results.settings
    matched = dict.fromkeys([*results.speaker_table.filter(["sex"]), *settings.match_columns])
    on = listed(["size", *(name for name in matched if name != settings.group_column)])
    evidence = (
        f"The groups are matched on {on}. A pair counts as different only if its interval is above "
        "zero, and shuffling its speakers gives so large a distance less than one time in twenty"
        + (f", allowing for all {len(pairs)} pairs." if len(pairs) > 1 else ".")
    )
    if "sex" not in results.speaker_table:
        evidence += " The speakers' sex is not given, so it could not be matched."
    if used.min() < FEW_IN_GROUP:
        evidence += f" The smallest group has only {used.min()} speakers, who may not be typical."
    yield Statement(f"The comparison rests on {count(used.sum(), 'speaker')}.", evidence, "accents")


def _recordings(results: Results, pairs: list[Pair]) -> Iterator[Statement]:
    example = "" if "age" in results.settings.match_columns else ", such as age,"
    rest = f"Anything else that goes with the groups{example} counts as accent."
    if "confound" not in results.accent_distances:
        yield Statement("The groups' recordings were not checked for noise or echo.", rest)
        return
    checked = ["Noise", "reverberation", "clipping", "voice size"]
    checked += ["sound quality"] if results.settings.uses_model else []
    checked += [TEXT] if results.map["parts"]["kind"] != "word" else []
    evidence = f"{listed(checked)} were checked. {rest}"
    if confounded := sum(bool(pair.confound) for pair in pairs):
        which = "the distance" if len(pairs) == 1 else f"{confounded} of the {len(pairs)} distances"
        yield Statement(f"{_causes(pairs).capitalize()} could explain {which}.", evidence)
    elif any(pair.apart for pair in pairs):
        yield Statement("Nothing measured in the recordings explains these differences.", evidence)


def _causes(pairs: Iterable[Pair]) -> str:
    return listed(sorted({c for pair in pairs if pair.confound for c in pair.confound.split(", ")}))


def _second_method(results: Results, pairs: list[Pair]) -> Iterator[Statement]:
    apart = [theirs for ours, theirs in cepstral_table(results, pairs) if ours.apart]
    if not apart:
        return
    agreed = sum(pair.apart for pair in apart)
    extent = "agrees" if agreed == len(apart) else "agrees in part" if agreed else "does not agree"
    claim = f"A second method {extent}."
    evidence = (
        f"The same test on cepstra, with no speech model, finds {agreed} of the "
        f"{count(len(apart), 'difference')}."
    )
    if withheld := [pair for pair in apart if pair.beats_chance and pair.confound]:
        evidence += (
            f" {len(withheld)} of those that it misses beat chance, but in cepstra "
            f"{_causes(withheld)} could explain {'them' if withheld[1:] else 'it'}."
        )
    yield Statement(claim, evidence, "cepstral")


def _predicted_groups(results: Results, pairs: Sequence[Pair] = ()) -> Iterator[Statement]:
    if not (accuracy := results.evaluation.get("group_balanced_accuracy")):
        return
    right, chance = accuracy["value"], accuracy["baseline"]["value"]
    gap = results.evaluation.get("group_calibration_error", {}).get("value") or 0
    claim = f"An unseen speaker's group is guessed right {percent(right)} of the time."
    guessed = count(int(np.sum(accuracy.get("confusion", 0))), "speaker")
    scope = f"That is the mean over the groups, from {guessed}. " * ("confusion" in accuracy)
    evidence = f"{scope}Chance would give {percent(chance)}."
    if right < OVER_CHANCE * chance:
        evidence += " That is too near to rely on a guess."
    elif gap > MISCALIBRATED:
        evidence += f" The probability beside a guess is rough: about {100 * gap:.0f} points off."
    alike = [p.name for p in pairs if not (p.apart or p.confound or hint(results, p, len(pairs)))]
    if alike and len(alike) == len(pairs):
        claim = "An unseen speaker's group cannot be guessed reliably."
        evidence = (
            "Between no two of the groups compared are the guesses clearly better than chance."
        )
    elif alike:
        evidence += (
            f" The guesses are not clearly better than chance between {first_few(alike, 3)}."
        )
    if any(pair.confound for pair in pairs):
        evidence += f" A guess may rest on {_causes(pairs)}, and not on the accent."
    yield Statement(claim, evidence, "" if results.base else "recognition")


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
        columns = first_few(f"“{check['column']}”" for check in large)
        claim = f"Speakers also sound different according to {columns}."
        evidence = (
            f"These shares of the differences are explained: {shares_explained(results, large)}. "
            "If a column describes the recording and not the speech, its share is not accent."
        )
        yield Statement(claim, evidence, "self-check")


def _size(results: Results) -> Iterator[Statement]:
    if (size := len(training_speakers(results))) < FEW_SPEAKERS:
        claim = f"The results rest on {count(size, 'speaker')}, so treat them as a sketch."
        yield Statement(claim, "One more recording could change them.")


def _other_text(results: Results) -> Iterator[Statement]:
    flags = subjects(results).get("flags", pd.Series()).dropna().astype(str)
    if flags.str.contains(OTHER_TEXT).any():
        evidence = (
            "The figures here are for speakers who say the reference's words. A vowel can also "
            "differ because the sounds around it do."
        )
        yield Statement("With another text, expect less than these checks found.", evidence)


def _listeners(results: Results) -> Iterator[Statement]:
    entry = results.evaluation.get("strength_vs_ratings", {})
    if entry.get("value") is not None:
        link = "follows" if is_clear(entry) else "does not clearly follow"
        evidence = f"Among the earlier speakers, they correlate at {correlation(entry)}."
        yield Statement(f"Strength {link} listeners' ratings.", evidence)


def _transcripts(results: Results) -> Iterator[Statement]:
    learned, is_run = results.map["learned"], not results.base
    # Once the map has learnt from the transcripts, only its acoustic part is a fair test.
    entry = results.evaluation.get(f"{'acoustic' if learned else 'map'}_vs_transcripts")
    if entry and entry["value"] is not None:
        r = entry["value"]
        degree = "well" if r >= WELL else "partly" if r >= PARTLY else "poorly"
        claim = f"Distances between speakers agree {degree} with their IPA transcripts."
        evidence = f"From audio alone, they correlate at r = {number(r, 2)}."
        if learned:
            evidence += " The map also learns from the transcripts, which that figure leaves out."
        yield Statement(claim, evidence, "evaluation" if is_run else "")
    elif not results.evaluation.keys() & {"strength_vs_ratings", "best_speaker_open"}:
        claim = "Distances between speakers were not checked against transcripts or listeners."
        yield Statement(claim, remedy="--ipa FILE" if is_run else "")
    if results.map["method"] == "mfcc" and not learned:
        evidence = "They carry more of the voice than a pretrained speech model's do."
        claim = "The map rests on MFCC features alone."
        yield Statement(claim, evidence, remedy="--features whisper" if is_run else "")


def _nuisances(results: Results) -> Iterator[Statement]:
    """Sex, age, and the measures of the recordings that the run adds to the user's columns."""

    def is_nuisance(column: str) -> bool:
        return column in ("sex", "age") or column not in results.speaker_table

    checked = [check for check in results.map["self_check"] if is_nuisance(check["column"])]
    large = [c for c in checked if c["explained"] - c["chance"] >= LARGE_SHARE]
    shares = shares_explained(results, sorted(checked, key=lambda check: -check["explained"]))
    evidence = f"These shares of the differences are explained: {shares}."
    swaying = [c for c in checked if _lead(c) >= LARGE_LEAD]
    for check in swaying:
        evidence += (
            f" The nearest speaker has the same {check['column']} "
            f"{percent(check['same_neighbour'])} of the time "
            f"(chance {percent(check['same_neighbour_chance'])})."
        )
    if "sex" not in results.speaker_table:
        evidence += " Sex was not checked: that needs a “sex” column in the speaker table."
    if clear := [check["column"] for check in clear_columns(results) if check in large]:
        claim = f"Part of the map follows {listed(clear)}, and so may not be accent."
    elif large:
        claim = "It is not clear whether voice or recording shapes the map."
    elif swaying:
        claim = "Voice and recording explain little of the map, but may sway who is nearest."
    else:
        claim = "Voice and recording, as far as they are known, explain little of the map."
    if checked:
        yield Statement(claim, evidence, "self-check")


def _lead(check: dict[str, Any]) -> float:
    return float(check.get("same_neighbour", 0) - check.get("same_neighbour_chance", 0))
