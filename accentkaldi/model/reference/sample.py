"""Which speakers of a large corpus a reference is fitted to."""

import hashlib
from collections.abc import Collection

import pandas as pd

from accentkaldi.model.tokens.flags import fewest_words

MOST_IN_A_SQUARE = 5000  # speakers; a larger corpus is sampled
USUAL_SAMPLE = 2000
# The shares of the sample that are drawn from everyone, evenly from the groups, and from each list.
EVERYONE, GROUPS, LISTED = 0.5, 0.3, 0.1


def choose_sample(
    words: pd.Series, group: pd.Series, lists: list[Collection[str]], size: int, seed: int
) -> pd.Index:
    """`words` is how much each speaker says. Those who say too little are the last to be chosen.

    A small group, and a short list such as that of the reference speakers, gets its share too.
    A speaker's turn follows from their name, so a few more speakers change the sample little.
    """
    draws = words.index.map(lambda name: hashlib.sha1(f"{seed} {name}".encode()).hexdigest())
    table = pd.DataFrame({"little": words < fewest_words(words), "draw": draws, "one": 1})
    table = table.assign(group=group).sort_values(["little", "draw"])
    turns = [
        table["one"].cumsum() / EVERYONE,
        table.groupby("group")["one"].cumsum() * table["group"].nunique() / GROUPS,
        *(table["one"][table.index.isin(list(names))].cumsum() / LISTED for names in lists),
    ]
    table["turn"] = pd.concat(turns, axis="columns").min(axis="columns")
    return table.sort_values(["little", "turn", "draw"]).index[:size].sort_values()
