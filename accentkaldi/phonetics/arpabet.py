"""The phones of CMUdict, and their labels: AH0_B in Kaldi, AH0 in a TextGrid, ah in a lexicon."""

import re
import unicodedata
from collections.abc import Collection

IPA = dict(
    pair.split(":")
    for pair in """
    AA:ɑ AE:æ AH:ʌ AO:ɔ AW:aʊ AY:aɪ EH:ɛ ER:ɝ EY:eɪ IH:ɪ IY:i OW:oʊ OY:ɔɪ UH:ʊ UW:u
    B:b CH:tʃ D:d DH:ð F:f G:ɡ HH:h JH:dʒ K:k L:l M:m N:n NG:ŋ P:p R:ɹ S:s SH:ʃ T:t TH:θ
    V:v W:w Y:j Z:z ZH:ʒ
    """.split()  # noqa: SIM905
)
VOWELS = frozenset(phone for phone in IPA if phone[0] in "AEIOU")


POSITION = re.compile(r"(?<=.)_[BIES]$")  # begins, is inside, ends, or is all of a word


def plain_phones(labels: Collection[str]) -> dict[str, str]:
    """Each label of one phone set without its position and, in ARPAbet, without stress or case."""
    names = {label: unicodedata.normalize("NFC", POSITION.sub("", label)) for label in labels}
    upper = {label: _unstressed(name.upper()) for label, name in names.items()}
    one_case = len({name.islower() for name in names.values() if len(name) == 1}) < 2  # not SAMPA
    return upper if len(VOWELS.intersection(upper.values())) >= 3 and one_case else names


def lexicon_phones(labels: Collection[str], phones: Collection[str]) -> dict[str, str]:
    """The phone of a lexicon that each label stands for, if there is one."""
    phone_of = {plain: phone for phone, plain in plain_phones(sorted(phones)).items()}
    found = {}
    for label, plain in plain_phones(labels).items():
        unstressed = _unstressed(POSITION.sub("", label))
        if phone := unstressed if unstressed in phones else phone_of.get(plain):
            found[label] = phone
    return found


def _unstressed(name: str) -> str:
    return name[:-1] if name[:-1] in VOWELS and name[-1] in "012" else name
