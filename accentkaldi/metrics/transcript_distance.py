"""The reference distance of Minematsu et al. (section 4): word-by-word DTW of transcripts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

Word = tuple[str, ...]  # its phones; none if it was not spoken
Costs = Callable[[Sequence[str]], np.ndarray]  # phones -> (phones, phones)


@dataclass(frozen=True)
class WordDistances:
    """Many speakers say a word alike, so distances are kept between its distinct forms."""

    speakers: list[str]
    forms: np.ndarray  # (speakers, slots): a row of that slot's table, or -1 if not spoken
    tables: list[np.ndarray]  # for each slot of the passage, (forms, forms)

    def select(self, speakers: Sequence[str]) -> Self:
        row = {name: number for number, name in enumerate(self.speakers)}
        return type(self)(list(speakers), self.forms[[row[s] for s in speakers]], self.tables)

    def word(self, slot: int) -> np.ndarray:
        """(speakers, speakers); NaN where either did not say the word."""
        table = np.pad(self.tables[slot], (0, 1), constant_values=np.nan)
        return table[self.forms[:, slot]][:, self.forms[:, slot]]

    def mean(self) -> np.ndarray:
        """(speakers, speakers), over the words that both spoke; NaN if there are none."""
        total = np.zeros((len(self.speakers),) * 2)
        for table, forms in zip(self.tables, self.forms.T, strict=True):
            total += np.pad(table, (0, 1))[forms][:, forms]
        spoken = (self.forms >= 0).astype(float)
        shared = spoken @ spoken.T
        return total / np.where(shared > 0, shared, np.nan)


def word_distances(
    speakers: Sequence[str], transcripts: Sequence[Sequence[Word]], costs: Costs
) -> WordDistances:
    """`transcripts` holds, for each speaker, a word for each slot of the passage.

    A word's distance is the square root of its DTW cost, so that one garbled word counts for
    less than an accent heard in many.
    """
    phones = sorted({phone for words in transcripts for word in words for phone in word})
    table, number = costs(phones), {phone: i for i, phone in enumerate(phones)}
    forms, tables = [], []
    for words in zip(*transcripts, strict=True):
        distinct = {word: i for i, word in enumerate(sorted(set(words) - {()}))}
        forms.append([distinct.get(word, -1) for word in words])
        coded = [[number[phone] for phone in word] for word in distinct]
        tables.append(np.sqrt(warp(coded, coded, table)))
    return WordDistances(list(speakers), np.array(forms).T, tables)


def warp(
    rows: Sequence[Sequence[int]], columns: Sequence[Sequence[int]], costs: np.ndarray
) -> np.ndarray:
    """DTW of every row word with every column word, over the mean of their numbers of phones.

    Each step costs the two phones that it reaches. So an added phone costs its distance from
    a neighbour, and a table of phone distances needs no cost for gaps.
    """
    result = np.zeros((len(rows), len(columns)), np.float32)
    for (at_a, a), (at_b, b) in product(_by_length(rows), _by_length(columns)):
        n, m = a.shape[1], b.shape[1]
        above = np.full((m + 1, len(a), len(b)), np.inf, np.float32)
        above[0] = 0
        for i in range(n):
            row, reached = np.full_like(above, np.inf), costs[a[:, i]]
            for j in range(m):
                best = np.minimum(np.minimum(above[j], above[j + 1]), row[j])
                row[j + 1] = best + reached[:, b[:, j]]
            above = row
        result[np.ix_(at_a, at_b)] = above[m] / ((n + m) / 2)
    return result


def _by_length(words: Sequence[Sequence[int]]) -> list[tuple[np.ndarray, np.ndarray]]:
    """The positions of the words of each length, and those words as one array."""
    lengths = np.array([len(word) for word in words])
    groups = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
    return [(at, np.array([words[i] for i in at.tolist()])) for at in groups]
