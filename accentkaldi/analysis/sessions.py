"""The order of a speaker's sessions, which only their names can give."""

import re

import pandas as pd

# The stages of a study, which the alphabet would put backwards. Any other word is at 0.
STAGES = {"baseline": -2, "before": -1, "pre": -1, "after": 1, "post": 1, "delayed": 2}


def in_session_order(table: pd.DataFrame) -> pd.DataFrame:
    """By `speaker`, and then by `session` as a reader would: week2 comes before week10."""
    names = sorted(table["session"].unique(), key=lambda name: (_parts(name), name))
    order = table[["speaker"]].assign(rank=pd.Index(names).get_indexer(table["session"]))
    return table.loc[order.sort_values(["speaker", "rank"], kind="stable").index]


def _parts(name: str) -> list[tuple[int, str, int]]:
    return [
        (STAGES.get(word.removesuffix("test"), 0), word, int(number or 0))
        for number, word in re.findall(r"(\d+)|([^\W\d_]+)", name.casefold())
    ]
