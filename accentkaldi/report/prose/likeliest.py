"""Which group or accent a speaker is like, by the very numbers of group_probabilities.csv."""

from collections.abc import Iterator

import pandas as pd

from accentkaldi.errors import first_few
from accentkaldi.model.tokens.flags import LEAST_PROBABILITY
from accentkaldi.report.naming import Statement, listed, probability
from accentkaldi.report.people import subjects
from accentkaldi.store.results import Results

OTHER = "other"
MOST_NAMED, LEAST_NAMED = 3, 0.01  # groups beside `other`, and the probability of each


def kind(results: Results) -> str:
    """With no groups of the user's, the extractor's accents take their place."""
    return "group" if results.settings.group_by else "accent"


def chances(results: Results, name: str) -> list[str]:
    """Such as: dutch 59%, german 4%, other 37%. Empty for a speaker who has no probabilities."""
    table = results.group_probabilities
    if OTHER in table:
        *named, other = zip(table.columns, table.loc[name], strict=True)
        likely = sorted((pair for pair in named if pair[1] >= LEAST_NAMED), key=lambda p: -p[1])
        shares = [*likely[:MOST_NAMED], other]
    else:  # the table of an earlier version supposes that the speaker is in one of the groups
        own = results.speakers.loc[name]
        shares = [(own.get("predicted_group"), own.get("group_probability"))]
    return [f"{group} {probability(share)}" for group, share in shares if pd.notna(share)]


def of_speaker(results: Results, name: str) -> Statement | None:
    """None if the run predicts no group."""
    if "predicted_group" not in results.speakers:
        return None
    found, group = chances(results, name), results.speakers.loc[name, "predicted_group"]
    evidence = f"By probability: {listed(found)}." if found else ""
    if pd.notna(group):
        is_unsure = results.speakers.loc[name, "group_probability"] < LEAST_PROBABILITY
        doubt = ", but that is unsure" * bool(is_unsure)
        return Statement(f"The likeliest {kind(results)} is {group}{doubt}.", evidence)
    if not found and OTHER in results.group_probabilities:
        return Statement(f"There is too little speech to name their {kind(results)}.")
    return Statement(f"None of the {kind(results)}s clearly fits.", evidence)


def of_everyone(results: Results) -> Iterator[Statement]:
    """Of a run with no groups. In a run with them, the groups are the finding."""
    if results.settings.group_by or "predicted_group" not in results.speakers:
        return
    speakers = subjects(results)
    heard = results.group_probabilities.loc[speakers.index].notna().any(axis="columns")
    if len(sizes := speakers["predicted_group"][heard].fillna(OTHER).value_counts()):
        tally = first_few((f"{accent} ({size:,})" for accent, size in sizes.items()), 12)
        yield Statement(f"The speakers' likeliest accents: {tally}.", choice(results))


def choice(results: Results) -> str:
    known = results.group_probabilities.columns.difference([OTHER], sort=False)
    return f"The choice was among {first_few(known, 12)}. Another accent may pass for one of these."
