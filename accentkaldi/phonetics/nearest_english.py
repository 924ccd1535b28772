"""Any lexicon's phones as English ones, so that an English model can make a first alignment."""

from collections.abc import Sequence

from accentkaldi.metrics.articulation import articulatory_costs
from accentkaldi.phonetics import arpabet
from accentkaldi.phonetics.respelling import in_ipa, is_arpabet, letters


def nearest_english(phones: Sequence[str]) -> dict[str, str]:
    """The English phone most like each one; empty unless they are ARPAbet or IPA."""
    if is_arpabet(phones):
        return {phone: phone.upper() for phone in phones if phone.upper() in arpabet.IPA}
    exact = {ipa: name for name, ipa in arpabet.IPA.items()} | {
        "ə": "AH",
        "a": "AA",
        "o": "OW",
        "e": "EY",
    }
    simple = [ipa for ipa in exact if len(ipa) == 1]
    english = {}
    for phone in in_ipa(phones):
        nearest = simple[articulatory_costs([letters(phone)[0], *simple])[0, 1:].argmin()]
        english[phone] = exact.get(letters(phone), exact[nearest])
    return english
