"""A recogniser's word errors, with intervals that count speakers and not words."""

from collections.abc import Iterable, Sequence

import kaldialign
import numpy as np
import pandas as pd

from accentkaldi.analysis.inference import SMALLEST_GROUP, Estimate
from accentkaldi.corpus.text.words import is_mark
from accentkaldi.corpus.utterances import Utterance

NOTHING = ""  # opposite a word that was deleted or inserted
KINDS = ["substitutions", "deletions", "insertions"]


def align_words(spoken: Sequence[str], heard: Sequence[str]) -> tuple[list[str], int]:
    """What was heard for each spoken word, and the number of words that were inserted."""
    pairs = kaldialign.align(spoken, heard, NOTHING)
    return [found for word, found in pairs if word != NOTHING], len(pairs) - len(spoken)


def aligned(
    hypotheses: pd.DataFrame, utterances: Iterable[Utterance]
) -> tuple[pd.DataFrame, list[tuple[str, int]]]:
    """A row for each spoken word, and the speaker and insertions of each hypothesis."""
    by_id, rows, heard, insertions = {u.id: u for u in utterances}, [], [], []
    for ids, text in hypotheses.fillna("").to_numpy():
        parts = [by_id[key] for key in ids.split()]
        spoken = [
            (u.speaker, u.id, position, word)
            for u in parts
            for position, word in enumerate(u.words)
            if not is_mark(word)
        ]
        found, inserted = align_words([row[-1] for row in spoken], text.split())
        rows += spoken
        heard += found
        insertions.append((parts[0].speaker, inserted))
    words = pd.DataFrame(rows, columns=["speaker", "utterance", "position", "word"])
    return words.assign(heard=heard), insertions


def by_speaker(words: pd.DataFrame, insertions: Iterable[tuple[str, int]]) -> pd.DataFrame:
    """`words` has a row for each spoken word: its `speaker`, the `word`, and what was `heard`."""
    deleted = words["heard"] == NOTHING
    marks = {"words": 1, "substitutions": is_wrong(words) & ~deleted, "deletions": deleted}
    table = pd.DataFrame(marks).groupby(words["speaker"]).sum()
    table["insertions"] = pd.DataFrame(insertions).groupby(0)[1].sum()
    table["errors"] = table[KINDS].sum(axis="columns")
    return table.assign(wer=table["errors"] / table["words"])


def is_wrong(words: pd.DataFrame) -> pd.Series:
    return words["heard"] != words["word"]


def rates(counts: pd.DataFrame, by: pd.Series) -> pd.DataFrame:
    """All errors over all words, with a 95% interval. A row of `counts` is one speaker's.

    The interval is Student's, on the log of the rate, with the jackknife's standard error.
    """
    grouped = counts[["words", "errors"]].groupby(by)
    table, others = grouped.sum(), grouped.transform("sum") - counts[["words", "errors"]]
    size, rate = grouped.size(), table["errors"] / table["words"]
    without_one = others["errors"] / others["words"]
    error = np.sqrt((size - 1) * without_one.groupby(by).var(ddof=0))
    reach = (Estimate(rate, error, size - 1).margin() / rate).where(size >= SMALLEST_GROUP)
    table.insert(0, "speakers", size)
    return table.assign(wer=rate, ci_low=rate / np.exp(reach), ci_high=rate * np.exp(reach))


def by_word(words: pd.DataFrame) -> pd.DataFrame:
    """Those with the most errors first. An insertion belongs to no word, and is not counted."""
    wrong = is_wrong(words)
    counts = wrong.groupby([words["word"], words["speaker"]]).agg(words="size", errors="sum")
    counts = counts.reset_index()
    table = rates(counts, counts["word"]).rename(columns={"words": "tokens", "wer": "rate"})
    mistakes = words[wrong].groupby(["word", "heard"]).size()
    commonest = mistakes.sort_values(ascending=False, kind="stable").reset_index(name="times")
    table = table.join(commonest.drop_duplicates("word").set_index("word"))
    table["ci_high"] = table["ci_high"].clip(upper=1)
    return table.sort_values("errors", ascending=False, kind="stable").reset_index()


def phone_errors(spoken: Sequence[str], recognised: Sequence[str]) -> int:
    """The fewest substitutions, insertions and deletions."""
    return int(kaldialign.edit_distance(spoken, recognised)["total"])
