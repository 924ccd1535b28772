"""Split IPA into phones: a base letter with its marks."""

import unicodedata
from functools import cache

from accentkaldi.metrics.articulation import LETTERS

Pronunciation = tuple[str, ...]  # a word's phones; none if it was not spoken

# Other ways to type the same thing. The replacements are in NFD; NFKC would turn tʰ into th.
LOOK_ALIKES = str.maketrans(
    {
        **dict(zip("gǝә∂ӕ∫IƷӡεєαγφϕɩɷϐßϑƟđ", "ɡəəðæʃɪʒʒɛɛɑɣɸɸɪʊββθθð", strict=True)),
        **dict(zip("аеорсухіј", "aeopcyxij", strict=True)),  # Cyrillic
        "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz", "ʨ": "tɕ", "ʥ": "dʑ",
        "ɚ": "ə˞", "ɝ": "ɜ˞", "ɫ": "lˠ", "ᵻ": "ɨ", "ᵿ": "ʉ",
        ":": "ː", "꞉": "ː", "˺": "\u031a", "˳": "\u0325", "\u030a": "\u0325",
        "\u0342": "\u0303", "\u030d": "\u0329", "\u0331": "\u0320", "\u0334": "ˠ",
        "´": "\u0301", "'": "ˈ", "’": "ʼ",
    }
)  # fmt: skip
# Stress, tone, breaks and ties are not phones, so t͡ʃ, tʃ and ʧ are all the same two phones.
PROSODY = "ˈˌ.|‖‿˥˦˧˨˩↗↘ꜛꜜ\u0361\u035c"


def normalise(text: str) -> str:
    """One spelling for each phone, without prosody, spaces or invisible characters."""
    mended = unicodedata.normalize("NFD", text).translate(LOOK_ALIKES)
    kept = (c for c in mended if c not in PROSODY and unicodedata.category(c) != "Cf")
    return "".join("".join(kept).split()).replace("c\u0327", "ç")


@cache
def split_phones(word: str) -> Pronunciation:
    """Each phone is its base, then its marks in a fixed order. An unknown symbol is a base."""
    phones: list[list[str]] = []
    leading: list[str] = []  # as in ⁿd
    for symbol in normalise(word):
        if not is_mark(symbol):
            phones.append([symbol, *leading])
            leading = []
        else:
            (phones[-1] if phones else leading).append(symbol)
    phones = phones or [[mark] for mark in leading]
    return tuple(base + "".join(sorted(set(marks))) for base, *marks in phones)


def is_mark(symbol: str) -> bool:
    return unicodedata.category(symbol) in ("Mn", "Lm") or symbol in "˞˔˕˖˗"


def unknown_symbols(word: str) -> list[str]:
    return [phone[0] for phone in split_phones(word) if phone[0] not in LETTERS]
