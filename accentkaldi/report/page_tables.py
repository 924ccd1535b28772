"""Results rearranged as the tables of the page."""

from typing import Any

import pandas as pd

from accentkaldi.report.colours import group_column
from accentkaldi.report.findings import is_apart
from accentkaldi.report.naming import accent_pairs
from accentkaldi.store.results import Results

RANKED = 10
MOST_RANKED_PAIRS = 200


def scores(results: Results) -> list[tuple[str, dict[str, Any]]]:
    """The evaluation's figures, with the speaker-open ones as the headline."""
    entries = [(name, entry) for name, entry in results.evaluation.items() if name != "notes"]
    return sorted(entries, key=lambda item: not item[0].endswith("speaker_open"))


def pair_tables(results: Results) -> list[dict[str, Any]]:
    """Each pair of groups, with the phones and feature dimensions that contribute most."""
    pairs = [pair | {"apart": is_apart(pair)} for pair in accent_pairs(results)]
    for name in ("phones", "dimensions") if pairs else ():
        table = results.table(f"accents/{name}").sort_values("contribution", ascending=False)
        rankings = table.fillna({"note": ""}).groupby(["group_a", "group_b"])
        for pair in pairs[:MOST_RANKED_PAIRS]:
            ranking = rankings.get_group((pair["group_a"], pair["group_b"]))
            pair[name] = ranking.head(RANKED).to_dict("records")
    return pairs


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


def cluster_table(results: Results) -> list[dict[str, Any]]:
    """Each cluster, with its commonest groups."""
    groups, speakers = group_column(results), results.speakers

    def members(cluster: int) -> list[tuple[str, int]]:
        own = (speakers["cluster"] == cluster) & ~speakers["placed"]
        return [] if groups is None else list(groups[own].value_counts().head(3).items())

    return [row | {"groups": members(row["cluster"])} for row in results.map["clusters"]]


def placed_table(results: Results) -> list[dict[str, Any]]:
    """Each new speaker, with their nearest speakers and their rank in strength among the old."""
    speakers = results.speakers.fillna(
        {"words": "", "phones": "", "flags": "", "predicted_group": ""}
    ).reset_index()
    old = speakers.loc[~speakers["placed"], "strength"]
    rows = speakers[speakers["placed"]].to_dict("records")
    for row in rows:
        near = results.neighbours[results.neighbours["speaker"] == row["speaker"]]
        row["nearest"] = list(near["neighbour"].head(3))
        row["stronger_than"] = (old < row["strength"]).mean()
    return rows
