"""The default cost of one phone for another, from their places in the IPA chart.

Costs run from 0 to 1. Nothing in them is learnt, so they are the same in every corpus and fold.
"""

from collections.abc import Sequence
from functools import cache
from math import hypot
from typing import NamedTuple

import numpy as np


class Vowel(NamedTuple):
    openness: float
    backness: float
    rounded: bool


class Consonant(NamedTuple):
    manner: str
    place: int
    voiced: bool


# Rows from close to open; front, central and back; unrounded, then rounded.
VOWEL_CHART = ("iy ɨʉ ɯu", "ɪʏ -- -ʊ", "eø ɘɵ ɤo", "-- ə- --", "ɛœ ɜɞ ʌɔ", "æ- ɐ- --", "aɶ -- ɑɒ")
# Bilabial, labiodental, dental, alveolar, postalveolar, retroflex, alveolo-palatal, palatal,
# velar, uvular, pharyngeal and glottal; voiceless, then voiced.
CONSONANT_CHART = {
    "plosive": "    pb -- -- td -- ʈɖ -- cɟ kɡ qɢ ʡ- ʔ-",
    "implosive": "  -ɓ -- -- -ɗ -- -- -- -ʄ -ɠ -ʛ -- --",
    "click": "      ʘ- -- ǀ- ǁ- ǃ- -- -- ǂ- -- -- -- --",
    "nasal": "      -m -ɱ -- -n -- -ɳ -- -ɲ -ŋ -ɴ -- --",
    "trill": "      -ʙ -- -- -r -- -- -- -- -- -ʀ ʜʢ --",
    "tap": "        -- -ⱱ -- -ɾ -ɺ -ɽ -- -- -- -- -- --",
    "fricative": "  ɸβ fv θð sz ʃʒ ʂʐ ɕʑ çʝ xɣ χʁ ħʕ hɦ",
    "lateral fricative": "-- -- -- ɬɮ -- -- -- -- ɧ- -- -- --",
    "approximant": "ʍw -ʋ -- -ɹ -- -ɻ -ɥ -j -ɰ -- -- --",
    "lateral": "    -- -- -- -l -- -ɭ -- -ʎ -ʟ -- -- --",
}
VOWELS = {
    letter: Vowel(row / 6, column / 2, bool(rounded))
    for row, line in enumerate(VOWEL_CHART)
    for column, pair in enumerate(line.split())
    for rounded, letter in enumerate(pair)
    if letter != "-"
}
CONSONANTS = {
    letter: Consonant(manner, place, bool(voiced))
    for manner, line in CONSONANT_CHART.items()
    for place, pair in enumerate(line.split())
    for voiced, letter in enumerate(pair)
    if letter != "-"
}
LETTERS = VOWELS.keys() | CONSONANTS.keys()

NEW_LETTER = 0.4  # a transcriber who writes another letter heard another sound, however near
MARK = 0.1
# Long, aspirated, velarised, palatalised, labialised, rhotic, ejective, pharyngealised, nasal,
# voiceless, voiced, dental, extra short, raised, lowered, unreleased and syllabic.
COMMON_MARKS = frozenset("ːʰˠʲʷ˞ʼˤ\u0303\u0325\u032c\u032a\u0306\u031d\u031e\u031a\u0329")


def articulatory_costs(phones: Sequence[str]) -> np.ndarray:
    """(phones, phones). A rare mark costs nothing, so its phone falls back to the base."""
    letters, letter_of = np.unique([phone[0] for phone in phones], return_inverse=True)
    between_letters = np.array([[letter_cost(a, b) for b in letters] for a in letters])
    marked = np.array([[mark in phone for mark in COMMON_MARKS] for phone in phones])
    differing_marks = (marked[:, None] != marked[None]).sum(-1)
    return np.minimum(between_letters[np.ix_(letter_of, letter_of)] + MARK * differing_marks, 1)


@cache
def letter_cost(a: str, b: str) -> float:
    if a == b:
        return 0
    if a in VOWELS and b in VOWELS:
        apart = _between_vowels(VOWELS[a], VOWELS[b])
    elif a in CONSONANTS and b in CONSONANTS:
        apart = _between_consonants(CONSONANTS[a], CONSONANTS[b])
    else:
        apart = 1
    return NEW_LETTER + (1 - NEW_LETTER) * min(apart, 1)


def _between_vowels(a: Vowel, b: Vowel) -> float:
    across = hypot(a.openness - b.openness, (a.backness - b.backness) / 2)
    return across + (a.rounded != b.rounded) / 4


def _between_consonants(a: Consonant, b: Consonant) -> float:
    place = min(abs(a.place - b.place), 2) / 4
    return place + (a.manner != b.manner) / 2 + (a.voiced != b.voiced) / 4
