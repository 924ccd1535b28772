"""The reference distance of Minematsu et al. (section 4): word-by-word DTW of transcripts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import Self

import numpy as np

from accentkaldi.metrics.phones import Pronunciation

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
    speakers: Sequence[str], transcripts: Sequence[Sequence[Pronunciation]], costs: Costs
) -> WordDistances:
    """`transcripts` holds, for each speaker, a word for each slot of the passage."""
    return response_distances(speakers, [[[w] for w in words] for words in transcripts], costs)


def response_distances(
    speakers: Sequence[str], transcripts: Sequence[Sequence[Sequence[Pronunciation]]], costs: Costs
) -> WordDistances:
    """The same, where a speaker or a place may give several responses for a slot.

    Two words are as far apart as the square root of their DTW cost, so that one garbled word
    counts for less than an accent heard in many.
    """
    phones = sorted({p for cells in transcripts for cell in cells for word in cell for p in word})
    table, number = costs(phones), {phone: i for i, phone in enumerate(phones)}
    forms, tables = [], []
    for cells in zip(*transcripts, strict=True):
        index = {word: i for i, word in enumerate(sorted({w for c in cells for w in c} - {()}))}
        answers = [tuple(sorted(index[word] for word in cell if word)) for cell in cells]
        distinct = {answer: i for i, answer in enumerate(sorted(set(answers) - {()}))}
        forms.append([distinct.get(answer, -1) for answer in answers])
        coded = [[number[phone] for phone in word] for word in index]
        tables.append(between_sets(list(distinct), np.sqrt(warp(coded, coded, table))))
    return WordDistances(list(speakers), np.array(forms).T, tables)


def between_sets(sets: Sequence[Sequence[int]], distances: np.ndarray) -> np.ndarray:
    """(sets, sets). Each member has an equal share of its set, and the nearest shares pair first.

    So {a, b} is at 0 from {b, a}, and {a, a} from {a}, and {a, b} is half as far from {a} as b is.
    """
    if all(len(members) == 1 for members in sets):
        first = [members[0] for members in sets]
        return distances[np.ix_(first, first)]
    counts = [Counter(members) for members in sets]
    groups = [
        (at, members, np.array([[n / counts[i].total() for n in counts[i].values()] for i in at]))
        for at, members in _by_length([list(count) for count in counts])
    ]
    result = np.zeros((len(sets),) * 2, np.float32)
    for (at_a, a, shares_a), (at_b, b, shares_b) in combinations_with_replacement(groups, 2):
        apart = distances[a[:, None, :, None], b[None, :, None, :]]
        left, right = np.repeat(shares_a, len(b), 0), np.tile(shares_b, (len(a), 1))
        total = _pair_nearest(apart.reshape(-1, *apart.shape[2:]), left, right).reshape(len(a), -1)
        if at_a is at_b:
            total = (total + total.T) / 2  # ties can make the two ways differ
        result[np.ix_(at_a, at_b)], result[np.ix_(at_b, at_a)] = total, total.T
    return result


def _pair_nearest(apart: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """From distances (pairs, n, m) and shares (pairs, n) and (pairs, m), which are used up."""
    (pairs, _, m), total = apart.shape, np.zeros(len(apart))
    rows = np.arange(pairs)
    for nearest in np.argsort(apart.reshape(pairs, -1), kind="stable").T:
        i, j = np.divmod(nearest, m)
        share = np.minimum(left[rows, i], right[rows, j])
        left[rows, i] -= share
        right[rows, j] -= share
        total += share * apart[rows, i, j]
    return total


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
