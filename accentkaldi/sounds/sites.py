"""Where each token stands in its word, and what the dictionaries say of the vowel there."""

from collections import defaultdict
from collections.abc import Set
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from accentkaldi.corpus.text.lexicon import Lexicon, Pronunciation
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.lexical_sets import lexical_sets
from accentkaldi.phonetics.sound_changes import Site

LEAST_ENGLISH = 0.8  # the share of a corpus's words that CMUdict must know
DIGITS = "012"


class Sites(NamedTuple):
    distinct: list[Site]
    of_token: np.ndarray  # as indices into `distinct`

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        said = table[["utterance", "position"]]
        starts = np.flatnonzero((said != said.shift()).any(axis="columns")).tolist()
        words, phones = table["word"].to_list(), table["phone"].to_list()
        numbers: dict[Site, int] = defaultdict(lambda: len(numbers))
        of_token = [
            numbers[Site(words[start], form, place)]
            for start, end in zip(starts, [*starts[1:], len(table)], strict=True)
            for form in [tuple(phones[start:end])]
            for place in range(len(form))
        ]
        return cls(list(numbers), np.array(of_token, int))


def is_english(words: Set[str], cmudict: Lexicon) -> bool:
    return len(words & cmudict.keys()) >= LEAST_ENGLISH * len(words)


def dictionary_columns(table: pd.DataFrame, users: Lexicon, english: Lexicon) -> pd.DataFrame:
    """For each token: `stress` (0, 1, 2 or NaN), and `vowel`, the class that it is averaged in.

    The user's lexicon and `english` keep their stress digits. With CMUdict as `english`, a class is
    a lexical set; with none, it is a phone. Consonants and weak vowels have no class.
    """
    sites, vowels = Sites.of(table), Inventory.of(table["phone"].unique()).vowels
    if any(phone[-1].isdigit() for phone in vowels):  # they are tones, or stress would be gone
        users = {}

    def describe(site: Site) -> tuple[float, str]:
        if site.phone not in vowels:
            return np.nan, ""
        syllables = sum(phone in vowels for phone in site.phones)
        syllable = sum(phone in vowels for phone in site.phones[: site.place])
        marked, usual = (
            [form for form in lexicon.get(site.word, ()) if len(_digits(form)) == syllables]
            for lexicon in (users, english)
        )
        aligned = [f for f in marked or usual if tuple(p.rstrip(DIGITS) for p in f) == site.phones]
        digits = _digits((aligned or marked or usual or [()])[0])
        stress = float(digits[syllable]) if digits else np.nan
        if english:
            return stress, lexical_sets(site.word, usual)[syllable] if usual else ""
        return stress, site.phone if stress != 0 else ""

    described = pd.DataFrame(map(describe, sites.distinct), columns=["stress", "vowel"])
    return described.iloc[sites.of_token].set_axis(table.index)


def _digits(form: Pronunciation) -> list[str]:
    return [phone[-1] for phone in form if phone[0] in "AEIOU" and phone[-1] in DIGITS]
