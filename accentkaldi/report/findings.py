"""The report's opening: what was found, in sentences that follow from the numbers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from accentkaldi.analysis.speaker_sets import SMALLEST_GROUP
from accentkaldi.errors import first_few
from accentkaldi.report.naming import accent_pairs, count, interval, listed, number, percent
from accentkaldi.report.phones import Phones
from accentkaldi.report.sound_summary import SoundSummary
from accentkaldi.store.results import Results

SIGNIFICANT = 0.05
STABLE = 0.7  # the customary threshold for bootstrap support


class Statement(NamedTuple):
    claim: str
    evidence: str
    section: str = ""  # of the page, where the reader can check it
    remedy: str = ""  # an option that would help


def findings(results: Results, phones: Phones) -> list[Statement]:
    if len(results.speakers) < 3:
        claim = f"{count(len(results.speakers), 'speaker')}: too few for a map or clusters."
        return [Statement(claim, "The alignments and any distances are in the files.", "files")]
    found = [
        *_accents(results, phones),
        *(Statement(*told, "directions") for told in SoundSummary(results).findings()),
        *_best_column(results),
        *_clusters(results),
        *_strength(results),
        *_prediction(results),
    ]
    return found or [Statement("No clusters stand out.", "The map shows who is nearest.", "map")]


def clear_columns(results: Results) -> list[dict[str, Any]]:
    """The self-check's columns that explain more than chance does, the most telling first."""
    clear = (c for c in results.map["self_check"] if corrected_p(results, c) <= SIGNIFICANT)
    return sorted(clear, key=lambda check: check["chance"] - check["explained"])


def corrected_p(results: Results, check: dict[str, Any]) -> float:
    """A run of format 1 stored none, so it gets Bonferroni's."""
    return float(
        check.get("p_corrected", min(check["p_value"] * len(results.map["self_check"]), 1))
    )


def is_apart(pair: dict[str, Any]) -> bool:
    return bool(pair["p_corrected"] < SIGNIFICANT and pair["ci_low"] > 0)


def _accents(results: Results, phones: Phones) -> Iterator[Statement]:
    pairs = accent_pairs(results)
    apart = [pair for pair in pairs if is_apart(pair)]
    if not pairs:
        if results.settings.group_by:
            evidence = f"That needs two groups of {SMALLEST_GROUP} speakers, alike in their sexes."
            yield Statement("The groups could not be compared.", evidence, "skipped")
        return
    if not apart:
        evidence = "That does not show them to be alike: a difference may need more speakers."
        yield Statement("No two groups differ by clearly more than chance.", evidence, "accents")
        return
    if len(pairs) == 1:
        claim = f"The groups {_names(pairs[0])} differ by more than chance."
        yield Statement(claim, f"They are {_bits(pairs[0])} apart.", "accents")
    else:
        share = "All" if len(apart) == len(pairs) else f"{len(apart)} of the"
        verb = "differs" if len(apart) == 1 else "differ"
        claim = f"{share} {len(pairs)} pairs of groups {verb} by more than chance."
        yield Statement(claim, _extremes(pairs), "accents")
    pair, table = apart[0], results.table("accents/phones")
    ours = table[(table["group_a"] == pair["group_a"]) & (table["group_b"] == pair["group_b"])]
    top = ours[ours["contribution"] > 0].head(3)
    sounds = listed([phones.in_prose(phone) for phone in top["phone"]])
    share = percent(top["contribution"].sum() / ours["contribution"].clip(lower=0).sum())
    evidence = f"They carry {share} of the difference, counting how often each sound occurs."
    evidence = " ".join([evidence, *top["note"].dropna().unique()])
    yield Statement(f"Between {_names(pair)}, {sounds} weigh most.", evidence, "pairs")


def _extremes(pairs: list[dict[str, Any]]) -> str:
    """A pair leads only in name if another's interval overlaps its own."""

    def rivalled(pair: dict[str, Any]) -> bool:
        others = (other for other in pairs if other is not pair)
        return any(
            o["ci_low"] <= pair["ci_high"] and pair["ci_low"] <= o["ci_high"] for o in others
        )

    ends = {"furthest": pairs[0], "closest": pairs[-1]}
    sentences = [f"The {end} are {_names(pair)}, at {_bits(pair)}." for end, pair in ends.items()]
    if unsure := [end for end, pair in ends.items() if rivalled(pair)]:
        sentences.append(f"Intervals overlap, so another pair may be the {' or '.join(unsure)}.")
    return " ".join(sentences)


def _names(pair: dict[str, Any]) -> str:
    return f"{pair['group_a']} and {pair['group_b']}"


def _bits(pair: dict[str, Any]) -> str:
    bounds = interval([pair["ci_low"], pair["ci_high"]])
    return f"{number(pair['adjusted'], 2)} bits (95% interval {bounds})"


def _best_column(results: Results) -> Iterator[Statement]:
    own = set(results.speaker_table)
    if not any(check["column"] in own for check in results.map["self_check"]):
        return
    clear = [check for check in clear_columns(results) if check["column"] in own]
    if not clear:
        claim = "No column of the speaker table clearly goes with the speaker map."
        yield Statement(claim, "None explains clearly more of it than chance does.", "self-check")
        return
    best, *rest = clear
    evidence = (
        f"It accounts for {percent(best['explained'])} of the variation between speakers "
        f"(chance: {percent(best['chance'])})."
    )
    if "same_neighbour" in best:
        evidence += (
            f" {percent(best['same_neighbour'])} of speakers share it with their nearest "
            f"neighbour (chance: {percent(best['same_neighbour_chance'])})."
        )
    if rest:
        evidence += f" Other columns that explain more than chance: {shares_explained(rest)}."
    claim = f"Of the speaker table's columns, “{best['column']}” goes most with the map."
    yield Statement(claim, evidence, "self-check")


def shares_explained(checks: list[dict[str, Any]]) -> str:
    return first_few(f"“{check['column']}” ({percent(check['explained'])})" for check in checks)


def _clusters(results: Results) -> Iterator[Statement]:
    clusters = results.map["clusters"]
    if len(clusters) < 2:
        if not results.settings.clusters:
            evidence = "No way of dividing them is clearly better than chance would give."
            yield Statement("The speakers form one cluster.", evidence, "clusters")
        return
    sizes = listed([f"{cluster['size']:,}" for cluster in clusters])
    claim = f"The tree is cut into {len(clusters)} clusters, of {sizes} speakers."
    support = [c["support"] for c in clusters if c["size"] > 1 and c["support"] is not None]
    stable = sum(share >= STABLE for share in support)
    many = "all" if stable == len(clusters) else stable or "none"
    evidence = (
        f"Of these, {many} {'has' if stable < 2 else 'have'} support of {percent(STABLE)} or more "
        f"when the {results.map['parts']['kind']}s are resampled."
        if support
        else "Their support was not measured."
    )
    yield Statement(
        claim,
        f"{evidence} Clusters may be stretches of one continuum, with no gap between them.",
        "clusters",
    )


def _strength(results: Results) -> Iterator[Statement]:
    entry = results.evaluation.get("strength_vs_ratings", {})
    if not _measured(entry):
        return
    link = "correlates" if _is_clear(entry) else "shows no clear correlation"
    evidence = f"{_score(entry)}. It is negative where a higher rating means a weaker accent."
    yield Statement(f"Accent strength {link} with the listeners' ratings.", evidence, "strength")


def _prediction(results: Results) -> Iterator[Statement]:
    best, svr = (results.evaluation.get(f"{name}_speaker_open", {}) for name in ("best", "svr"))
    if _measured(best):
        claim = f"For unseen speakers, audio predicts transcript distance at {_score(best)}."
        if not _is_clear(best):
            claim = f"It is unclear whether audio predicts transcript distance: {_score(best)}."
        evidence = "This is the speaker-open score: no test speaker was in the training set."
        if _measured(svr):
            evidence += f" The SVR of Minematsu et al. reaches {_score(svr)}."
        yield Statement(claim, evidence, "evaluation")


def _is_clear(entry: dict[str, Any]) -> bool:
    low, high = entry.get("ci") or (None, None)
    return low is not None and high is not None and (low > 0 or high < 0)


def _measured(entry: dict[str, Any]) -> bool:
    return entry.get("value") is not None


def _score(entry: dict[str, Any]) -> str:
    bounds = interval(entry.get("ci"))
    return f"r = {number(entry['value'], 2)}" + (f" (95% interval {bounds})" if bounds else "")
