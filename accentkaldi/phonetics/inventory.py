"""What a lexicon's symbols stand for: which are vowels, and how the IPA spells each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from accentkaldi.metrics.articulation import VOWELS
from accentkaldi.metrics.phones import split_phones
from accentkaldi.phonetics import arpabet
from accentkaldi.phonetics.phonemes import PHONEME_OF
from accentkaldi.phonetics.respelling import in_ipa, is_arpabet

OTHER_VOWELS = {*VOWELS, *"ɚɝᵻAEIOUQV@{}&23789"}  # how they begin in SAMPA, pinyin and the like
# Here ER always has its r, since whether it was said is the question. A tap may be an r, t or d.
ENGLISH_SPELLINGS = {
    phone: (ipa, *(letters for letters, name in PHONEME_OF.items() if name == phone))
    for phone, ipa in arpabet.IPA.items()
}
ENGLISH_SPELLINGS["ER"] = ("ɜɹ", "əɹ", "ɛɹ", "ɜr", "ər", "ɛr")
ENGLISH_SPELLINGS["AH"] += ("ɜ",)
ENGLISH_SPELLINGS["T"] += ("ɾ",)
ENGLISH_SPELLINGS["D"] += ("ɾ",)
# TRAP, NURSE and GOOSE, as espeak-ng and British dictionaries write them
OTHER_ENGLISH_VOWELS = {"a": "AE", "aa": "AE", "ɜ": "ER", "ʉ": "UW"}


@dataclass(frozen=True)
class Inventory:
    vowels: frozenset[str]
    spellings: dict[str, tuple[str, ...]]  # in IPA letters, the usual one first; may lack a phone
    english: dict[str, str]  # the ARPAbet name of each phone that English has too
    symbols: dict[str, str]  # to show to a phonetician

    @classmethod
    def of(cls, symbols: Iterable[str]) -> Self:
        phones = sorted(set(symbols))
        ipa, shown = in_ipa(phones), {phone: phone for phone in phones}
        if is_arpabet(phones):
            english = {phone: phone.upper() for phone in ipa}
            vowels = frozenset(phone for phone in phones if phone[0].upper() in "AEIOU")
            spellings = {phone: ENGLISH_SPELLINGS[name] for phone, name in english.items()}
            return cls(vowels, spellings, english, shown | ipa)

        spelt = {phone: letters_of(split_phones(phone)) for phone in ipa}
        name_of = {s: name for name, forms in reversed(ENGLISH_SPELLINGS.items()) for s in forms}
        if "ɪ" in (used := set(spelt.values())) and used & {"ɹ", "ð", "ʌ"}:  # so it is English
            name_of |= OTHER_ENGLISH_VOWELS
        return cls(
            frozenset(p for p in phones if (is_ipa_vowel(p) if p in ipa else p[0] in OTHER_VOWELS)),
            {phone: (letters,) for phone, letters in spelt.items()},
            {phone: name_of[letters] for phone, letters in spelt.items() if letters in name_of},
            shown,
        )


def is_ipa_vowel(phone: str) -> bool:
    """It may begin with a glide or a glottal stop, as espeak-ng's ja and ʔe do."""
    return any(part[0] in VOWELS for part in split_phones(phone))


def letters_of(phones: Iterable[str]) -> str:
    """IPA phones without their marks, except that an r-coloured vowel is a vowel and an r."""
    return "".join(phone[0] + "ɹ" * ("˞" in phone) for phone in phones)
