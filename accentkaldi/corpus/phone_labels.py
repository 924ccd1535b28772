"""Phones as other tools label them: AH0_B in Kaldi, AH0 in a TextGrid, ah in some lexicons."""

import re
import unicodedata
from collections.abc import Collection

from accentkaldi.corpus.lexicon import ARPABET_STRESS

POSITION = re.compile(r"(?<=.)_[BIES]$")  # begins, is inside, ends, or is all of a word


def plain_phones(labels: Collection[str]) -> dict[str, str]:
    """Each label of one phone set without its position and, in ARPAbet, without stress or case."""
    names = {label: unicodedata.normalize("NFC", POSITION.sub("", label)) for label in labels}
    upper = {label: ARPABET_STRESS.sub(r"\1", name.upper()) for label, name in names.items()}
    vowels = {name for name in upper.values() if ARPABET_STRESS.fullmatch(f"{name}0")}
    one_case = len({name.islower() for name in names.values() if len(name) == 1}) < 2  # not SAMPA
    return upper if len(vowels) >= 3 and one_case else names


def lexicon_phones(labels: Collection[str], phones: Collection[str]) -> dict[str, str]:
    """The phone of a lexicon that each label stands for, if there is one."""
    own = {plain: phone for phone, plain in plain_phones(sorted(phones)).items()}
    found = {}
    for label, plain in plain_phones(labels).items():
        unstressed = ARPABET_STRESS.sub(r"\1", POSITION.sub("", label))
        if phone := unstressed if unstressed in phones else own.get(plain):
            found[label] = phone
    return found
