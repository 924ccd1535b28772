"""The lexical sets of Wells, "Accents of English", from a word's pronunciation in CMUdict.

Most follow from the vowel, its stress and a following r. lexical_sets.txt lists common words of
the four sets that American English has merged with others.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

STRESSED = {
    **{"IH": "KIT", "EH": "DRESS", "AE": "TRAP", "AA": "LOT", "AH": "STRUT", "UH": "FOOT"},
    **{"IY": "FLEECE", "EY": "FACE", "AO": "THOUGHT", "OW": "GOAT", "UW": "GOOSE", "ER": "NURSE"},
    **{"AY": "PRICE", "OY": "CHOICE", "AW": "MOUTH"},
}
BEFORE_R = {"IH": "NEAR", "IY": "NEAR", "EH": "SQUARE", "AA": "START", "AO": "NORTH", "UH": "CURE"}
UNSTRESSED_AT_END = {"IY": "happY", "ER": "lettER", "AH": "commA"}
SPLIT_FROM = {"BATH": "TRAP LOT", "CLOTH": "LOT THOUGHT", "PALM": "LOT", "FORCE": "NORTH"}
SYMBOLS = {
    **{"KIT": "ɪ", "DRESS": "ɛ", "TRAP": "æ", "LOT": "ɒ", "STRUT": "ʌ", "FOOT": "ʊ", "BATH": "a"},
    **{"CLOTH": "ɒ", "NURSE": "ɜ", "FLEECE": "i", "FACE": "eɪ", "PALM": "ɑ", "THOUGHT": "ɔ"},
    **{"GOAT": "oʊ", "GOOSE": "u", "PRICE": "aɪ", "CHOICE": "ɔɪ", "MOUTH": "aʊ", "NEAR": "ɪr"},
    **{"SQUARE": "ɛr", "START": "ɑr", "NORTH": "ɔr", "FORCE": "or", "CURE": "ʊr"},
    **{"happY": "i", "lettER": "ər", "commA": "ə"},
}
WEAK = "weak"  # the list of words that are mostly said with a reduced vowel
ENDING = re.compile(r"(?:'s|s|es|d|ed|ing|er|ers|est|ly)$")


def lexical_sets(word: str, phones: Sequence[str]) -> list[str]:
    """The set of each vowel, or "" where it has none. The phones carry CMUdict's stress digits."""
    listed, stem = _listed(), ENDING.sub("", word)
    special = listed.get(word) or listed.get(stem) or listed.get(f"{stem}e", "")
    vowels = [index for index, phone in enumerate(phones) if phone[-1].isdigit()]
    if listed.get(word) == WEAK:
        return [""] * len(vowels)
    usual = (_usual_set(phones[index:]) for index in vowels)
    return [special if name in SPLIT_FROM.get(special, "").split() else name for name in usual]


def _usual_set(phones: Sequence[str]) -> str:
    """Of the first of a word's remaining phones."""
    vowel, stress, rest = phones[0][:-1], phones[0][-1], list(phones[1:])
    if stress == "0":
        return UNSTRESSED_AT_END.get(vowel, "") if rest in ([], ["Z"], ["D"]) else ""
    if rest[:1] != ["R"]:
        return STRESSED[vowel]
    # Before another vowel, CMUdict cannot tell merry from Mary, or orange from oral.
    return "" if rest[1:] and rest[1][-1].isdigit() else BEFORE_R.get(vowel, "")


@cache
def _listed() -> dict[str, str]:
    """In the file, a name and a colon come before each list of words."""
    _, *parts = re.split(r"(\w+):", Path(__file__).with_suffix(".txt").read_text("utf-8"))
    lists = zip(parts[::2], parts[1::2], strict=True)
    return {word: name for name, words in lists for word in words.split()}
