"""Results rearranged as the tables of the page."""

from typing import Any

import pandas as pd

from accentkaldi.report.pairs import KEY, Pair
from accentkaldi.report.people import group_column, group_sizes
from accentkaldi.report.prose.examples import Examples
from accentkaldi.store.results import Results


def scores(results: Results) -> list[tuple[str, dict[str, Any]]]:
    """The evaluation's figures, with the speaker-open ones as the headline."""
    entries = [(name, entry) for name, entry in results.evaluation.items() if name != "notes"]
    return sorted(entries, key=lambda item: not item[0].endswith("speaker_open"))


def cepstral_table(results: Results, pairs: list[Pair]) -> list[tuple[Pair, Pair]]:
    """Each pair, and the same pair as the paper measures it, if that is another way."""
    table = results.table("accents/cepstral_distances")
    if table.empty or not results.settings.uses_model:
        return []
    rows = table.set_index(KEY).to_dict("index")
    return [
        (p, Pair(p.group, p.base, rows[tuple(p.distance[side] for side in KEY)])) for p in pairs
    ]


def model_table(results: Results, name: str, value: str) -> pd.DataFrame:
    """Speakers (rows) against models (columns), each a group and perhaps a sex."""
    table = results.table(f"accents/{name}")
    if table.empty:
        return table
    for side in ("test", "model"):
        sex = (", " + table[f"{side}_sex"].astype("string")).fillna("")
        table[side] = table[f"{side}_group"] + sex
    return table.pivot(index="test", columns="model", values=value)


def group_confusion(results: Results) -> pd.DataFrame:
    """The percentage of each group (rows) that was predicted to be in each group (columns)."""
    entry = results.evaluation.get("group_balanced_accuracy", {})
    counts = pd.DataFrame(entry.get("confusion"), entry.get("groups"), entry.get("groups"))
    return 100 * counts.div(counts.sum(axis="columns"), axis="index")


def cluster_table(results: Results, examples: Examples) -> list[dict[str, Any]]:
    """Each cluster's size and commonest groups among all speakers, and words for its phones."""
    groups, clusters = group_column(results), results.speakers["cluster"]

    def describe(row: dict[str, Any]) -> dict[str, Any]:
        members = clusters == row["cluster"]
        return row | {
            "speakers": members.sum(),
            "groups": [] if groups is None else group_sizes(groups[members])[:3],
            "examples": examples.contrast(members)(True, False) if row["phones"] else {},
        }

    return [describe(row) for row in results.map["clusters"]]
