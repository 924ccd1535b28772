"""What was found, in sentences that follow from the numbers."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import scipy

from accentkaldi.analysis.inference import ALPHA, SMALLEST_GROUP
from accentkaldi.errors import first_few
from accentkaldi.report.naming import (
    PhoneLabels,
    Statement,
    correlation,
    count,
    listed,
    p_value,
    percent,
)
from accentkaldi.report.pairs import TEXT, Pair
from accentkaldi.report.people import has_map, standard_speakers, training_speakers
from accentkaldi.report.prose import likeliest
from accentkaldi.report.prose.differences import sentences
from accentkaldi.report.prose.examples import Examples
from accentkaldi.store.results import Results

STABLE = 0.7  # the customary threshold for bootstrap support
LARGE_SHARE = 0.05  # of the differences between speakers, beyond chance
PAIRS_TOLD = 3
TOLD = {"variant": 2, "vowel": 4, "timing": 1}  # of each pair


def verdict(results: Results, pairs: list[Pair]) -> list[Statement]:
    """Which groups differ. The page's table of pairs goes with it."""
    if not pairs:
        claim = "The groups could not be compared."
        evidence = f"That needs two groups of {SMALLEST_GROUP} speakers, alike in their sexes."
        return [Statement(claim, evidence)] if results.settings.group_by else []
    apart, confounded = [p for p in pairs if p.apart], [p for p in pairs if p.confound]
    unclear = [pair for pair in pairs if not pair.apart and not pair.confound]
    found = [_differing(apart, pairs)] if apart else []
    if confounded:
        causes = first_few(f"{pair.name} ({pair.confound})" for pair in confounded)
        causes = confounded[0].confound if len(confounded) == 1 else causes
        claim = f"{_some(confounded, pairs)} cannot be called different accents."
        evidence = f"Something else differs enough to explain much of the distance: {causes}."
        if any(TEXT in pair.confound for pair in confounded):
            evidence += " Different words sound different, even in one accent."
        found.append(Statement(claim, evidence))
    hints = {pair.name: hint(results, pair, len(pairs)) for pair in unclear}
    if hinted := [pair for pair in unclear if hints[pair.name]]:
        claim = f"{_some(hinted, pairs)} may differ, but the evidence is mixed."
        reasons = first_few((f"between {pair.name}, {hints[pair.name]}" for pair in hinted), 3)
        found.append(Statement(claim, f"The interval or the test falls short, yet {reasons}."))
    if alike := [pair for pair in unclear if not hints[pair.name]]:
        claim = f"{_some(alike, pairs)} cannot be told apart."
        evidence = "That does not show them to be alike: a difference may need more speakers."
        found.append(Statement(claim, evidence))
    return found


def hint(results: Results, pair: Pair, pairs: int) -> str:
    """What speaks for a difference that is not established, if anything does."""
    if (p := pair.distance["p_corrected"]) < ALPHA:
        sign = "= " if p >= 0.001 else ""
        return f"shuffling seldom gives so large a distance (p {sign}{p_value(p)})"
    entry, both = results.evaluation.get("group_balanced_accuracy", {}), [pair.group, pair.base]
    counts = pd.DataFrame(entry.get("confusion"), entry.get("groups"), entry.get("groups"))
    counts = counts.reindex(index=both, columns=both, fill_value=0)
    if pairs * scipy.stats.fisher_exact(counts, alternative="greater").pvalue < ALPHA:
        return "unseen speakers are guessed better than by chance"
    return ""


def directions(pairs: list[Pair], phones: PhoneLabels, examples: Examples) -> list[Statement]:
    """How the first few of the pairs that differ do so. They are read together, so share a base."""

    def describe(pair: Pair) -> Statement:
        told = sentences(pair.differences, pair.words, examples.narrow, TOLD)
        points = [*told.values(), *_phones(pair, phones)]
        claim = f"How {pair.group} differs from {pair.base}"
        return Statement(claim, section="pairs", points=points, pair=pair.stem)

    apart = [pair for pair in pairs if pair.apart and pair.phones is not None]
    return [describe(pair) for pair in apart if pair.base == apart[0].base][:PAIRS_TOLD]


def about_speakers(results: Results, pairs: list[Pair]) -> list[Statement]:
    if not has_map(results):
        claim = (
            f"{count(len(training_speakers(results)), 'speaker')}: too few for a map or clusters."
        )
        evidence = "Vowels, speech rate and rhythm are measured all the same."
        return [*_few_speakers(results), Statement(claim, evidence, "speaker")]
    found = [*likeliest.of_everyone(results), *_best_column(results, pairs)]
    found += [*_clusters(results), *_strength(results)]
    return found or [Statement("No clusters stand out.", "The map shows who is nearest.", "map")]


def _few_speakers(results: Results) -> Iterator[Statement]:
    chances = {name: likeliest.chances(results, name) for name in training_speakers(results).index}
    if points := [f"{name}: {listed(own)}." for name, own in chances.items() if own]:
        claim = f"The likeliest {likeliest.kind(results)}s"
        yield Statement(claim, likeliest.choice(results), points=points)
    if len(strengths := training_speakers(results)["strength"].dropna()):
        figures = ", ".join(f"{value:.2f} for {name}" for name, value in strengths.items())
        evidence = f"It is measured from {standard_speakers(results)}, who average 1."
        yield Statement(f"Accent strength is {figures}.", evidence, "strength")


def about_prediction(results: Results) -> list[Statement]:
    best, svr = (results.evaluation.get(f"{name}_speaker_open", {}) for name in ("best", "svr"))
    if best.get("value") is None:
        return []
    claim = "Audio predicts how far apart two unseen speakers' IPA transcripts are."
    if not is_clear(best):
        claim = "It is unclear whether audio predicts how far apart IPA transcripts are."
    evidence = f"Predictions and transcripts correlate at {correlation(best)}."
    if svr.get("value") is not None:
        evidence += (
            f" The support vector regression (SVR) of Minematsu et al. reaches {correlation(svr)}."
        )
    return [Statement(claim, evidence)]


def clear_columns(results: Results) -> list[dict[str, Any]]:
    """The self-check's columns that explain more than chance does, the most telling first."""
    clear = (c for c in results.map["self_check"] if corrected_p(results, c) <= ALPHA)
    return sorted(clear, key=lambda check: check["chance"] - check["explained"])


def corrected_p(results: Results, check: dict[str, Any]) -> float:
    """A run of format 1 stored none, so it gets Bonferroni's."""
    return float(
        check.get("p_corrected", min(check["p_value"] * len(results.map["self_check"]), 1))
    )


def shares_explained(results: Results, checks: list[dict[str, Any]]) -> str:
    """Such as: “town” (25% among the 186 of 409 speakers who have a value; chance 9%)"""
    return first_few(
        f"“{check['column']}” ({percent(check['explained'])} among {covered(results, check)}; "
        f"chance {percent(check['chance'])})"
        for check in checks
    )


def covered(results: Results, check: dict[str, Any]) -> str:
    """A column is checked only on the speakers who have a value in it."""
    known, everyone = check["speakers"], len(training_speakers(results))
    if known < everyone:
        return f"the {known:,} of {everyone:,} speakers who have a value"
    return f"all {everyone:,} speakers"


def is_clear(entry: dict[str, Any]) -> bool:
    low, high = entry.get("ci") or (None, None)
    return low is not None and high is not None and (low > 0 or high < 0)


def _some(chosen: list[Pair], pairs: list[Pair]) -> str:
    if len(chosen) == 1:
        return f"The groups {chosen[0].name}"
    share = "All" if len(chosen) == len(pairs) else f"{len(chosen)} of the"
    return f"{share} {len(pairs)} pairs of groups"


def _differing(apart: list[Pair], pairs: list[Pair]) -> Statement:
    claim = f"{_some(apart, pairs)} differ in accent by more than chance."
    if len(apart) == 1:
        return Statement(claim)
    furthest, *others = sorted(apart, key=lambda pair: -pair.distance["adjusted"])
    evidence = f"The furthest apart are {furthest.name}."
    if any(pair.distance["ci_high"] >= furthest.distance["ci_low"] for pair in others):
        evidence = f"The furthest apart seem to be {furthest.name}, but the intervals overlap."
    return Statement(claim, evidence)


def _phones(pair: Pair, phones: PhoneLabels) -> Iterator[str]:
    assert pair.phones is not None
    adding = pair.phones[pair.phones["contribution"] > 0]
    if len(top := adding.head(3)):
        sounds = listed([phones.label(phone) for phone in top["phone"]])
        share = percent(top["contribution"].sum() / adding["contribution"].sum())
        words = [pair.words.get(("phone", phone)) for phone in top["phone"]]
        shown = listed([f"“{word}”" for word in dict.fromkeys(words) if word])
        point = f"Of what the phones add to the distance, {share} comes from {sounds}"
        yield f"{point}, in all the words that have them." + (shown and f" Listen to {shown}.")


def _best_column(results: Results, pairs: list[Pair]) -> Iterator[Statement]:
    columns = set(results.speaker_table)
    if not any(check["column"] in columns for check in results.map["self_check"]):
        return
    clear = [check for check in clear_columns(results) if check["column"] in columns]
    if not clear:
        claim = "No column of the speaker table tells who sounds alike."
        evidence = "None accounts for clearly more of the differences than chance does."
        yield Statement(claim, evidence, "self-check")
        return
    best, *rest = clear
    evidence = (
        f"It accounts for {percent(best['explained'])} of the differences among "
        f"{covered(results, best)}, where chance would give {percent(best['chance'])}."
    )
    if "same_neighbour" in best:
        evidence += (
            f" The nearest speaker shares it {percent(best['same_neighbour'])} of the time "
            f"(chance: {percent(best['same_neighbour_chance'])})."
        )
    if best["column"] == results.settings.group_column and any(p.confound for p in pairs):
        evidence += " Some of its groups differ in other ways too, so this may not be accent."
    if rest:
        evidence += f" Other columns that beat chance: {shares_explained(results, rest)}."
    claim = f"Of the speaker table's columns, “{best['column']}” best tells who sounds alike."
    if best["explained"] - best["chance"] < LARGE_SHARE:
        claim = f"No column of the speaker table says much. The best is “{best['column']}”."
    yield Statement(claim, evidence, "self-check")


def _clusters(results: Results) -> Iterator[Statement]:
    clusters = results.map["clusters"]
    if len(clusters) < 2:
        if not results.settings.clusters:
            evidence = "They differ, but no gap among them is wider than one population would have."
            yield Statement("The speakers form a continuum.", evidence, "clusters")
        return
    sizes = results.speakers["cluster"].value_counts().sort_index()
    claim = f"The speakers fall into {len(clusters)} clusters that sound alike."
    if results.settings.clusters:
        claim = f"The speakers were divided into {len(clusters)} clusters, as --clusters asked."
    evidence = f"They have {listed([f'{size:,}' for size in sizes])} speakers."
    if support := [c["support"] for c in clusters if c["size"] > 1 and c["support"]]:
        stable = sum(share >= STABLE for share in support)
        many = "all" if stable == len(support) else stable or "none"
        tested = "these" if len(support) == len(clusters) else f"the {len(support)} tested"
        evidence += (
            f" Of {tested}, {many} {'stays' if stable < 2 else 'stay'} much the same when the "
            f"{results.map['parts']['kind']}s are drawn again at random."
        )
    evidence += " Neighbouring clusters may still shade into each other."
    yield Statement(claim, evidence, "clusters")


def _strength(results: Results) -> Iterator[Statement]:
    entry = results.evaluation.get("strength_vs_ratings", {})
    if entry.get("value") is not None:
        link = "correlates" if is_clear(entry) else "shows no clear correlation"
        claim = f"Accent strength {link} with the listeners' ratings."
        evidence = f"The figure is {correlation(entry)}."
        if entry["value"] < 0:
            evidence += " It is negative where a higher rating means a weaker accent."
        yield Statement(claim, evidence, "strength")
