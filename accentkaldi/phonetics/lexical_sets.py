"""The lexical sets of Wells, "Accents of English", from a word's pronunciation in CMUdict.

Most follow from the vowel, its stress and a following r. lexical_sets.txt lists common words of
the four sets that American English has merged with others. CMUdict mixes LOT and THOUGHT, so the
spelling tells those apart.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

STRESSED = {
    "IH": "KIT", "EH": "DRESS", "AE": "TRAP", "AA": "LOT", "AH": "STRUT", "UH": "FOOT",
    "IY": "FLEECE", "EY": "FACE", "AO": "THOUGHT", "OW": "GOAT", "UW": "GOOSE", "ER": "NURSE",
    "AY": "PRICE", "OY": "CHOICE", "AW": "MOUTH",
}  # fmt: skip
BEFORE_R = {
    "IH": "NEAR", "IY": "NEAR", "EH": "SQUARE", "EY": "SQUARE", "AA": "START", "AO": "NORTH",
    "OW": "FORCE", "UH": "CURE", "UW": "CURE",
}  # fmt: skip
UNSTRESSED_AT_END = {"IY": "happY", "ER": "lettER", "AH": "commA"}
SPLIT_FROM = {
    "BATH": "TRAP LOT", "CLOTH": "LOT THOUGHT", "PALM": "LOT THOUGHT",
    "FORCE": "NORTH", "THOUGHT": "LOT CLOTH",
}  # fmt: skip
SYMBOLS = {
    "KIT": "ɪ", "DRESS": "ɛ", "TRAP": "æ", "LOT": "ɒ", "STRUT": "ʌ", "FOOT": "ʊ", "BATH": "a",
    "CLOTH": "ɒ", "NURSE": "ɜ", "FLEECE": "i", "FACE": "eɪ", "PALM": "ɑ", "THOUGHT": "ɔ",
    "GOAT": "oʊ", "GOOSE": "u", "PRICE": "aɪ", "CHOICE": "ɔɪ", "MOUTH": "aʊ", "NEAR": "ɪr",
    "SQUARE": "ɛr", "START": "ɑr", "NORTH": "ɔr", "FORCE": "or", "CURE": "ʊr",
    "happY": "i", "lettER": "ər", "commA": "ə",
}  # fmt: skip
NONE = "none"  # the list of words that are mostly reduced, or are two words with one spelling
ENDING = re.compile(r"(?:'s|s|ly|(e[sdr]|ers|est|ing))$")  # the last kind replaces a silent e
SPELT_AW = re.compile(r"a[uw]|ough|oad|al(?=[^aeiouyl]|l(?![eo][tw]|y))")


def lexical_sets(word: str, forms: Sequence[Sequence[str]]) -> list[str]:
    """The set of each vowel, or "" where it has none, whichever of its forms was said.

    The forms are CMUdict's, with their stress digits, and have the same number of syllables.
    """
    listed, ending = _listed(), ENDING.search(word)
    stem = word[: ending.start()] if ending else word
    names = (word, stem, f"{stem}e") if ending and ending[1] else (word, stem)
    special = next((listed[name] for name in names if name in listed), "")
    by_form = [
        [_usual_set(f[i:]) for i, phone in enumerate(f) if phone[-1].isdigit()] for f in forms
    ]
    stresses = {tuple(p[-1] == "1" for p in form if p[-1].isdigit()) for form in forms}
    if listed.get(word) == NONE or (len(by_form[0]) == 2 and {(1, 0), (0, 1)} <= stresses):
        return [""] * len(by_form[0])  # as with the noun and the verb `record`
    sets = []
    for options in zip(*by_form, strict=True):
        name = "CURE" if "CURE" in options else options[0]
        if name in ("LOT", "THOUGHT"):
            is_aw = SPELT_AW.search(word) and ("THOUGHT" in options or len(by_form[0]) == 1)
            name = "THOUGHT" if is_aw else "CLOTH" if set(options) == {"THOUGHT"} else "LOT"
        sets.append(special if name in SPLIT_FROM.get(special, "").split() else name)
    return sets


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
