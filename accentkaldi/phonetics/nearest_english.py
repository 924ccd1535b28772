"""Any lexicon's phones as English ones, so that an English model can make a first alignment."""

from collections.abc import Sequence

from accentkaldi.metrics.articulation import articulatory_costs
from accentkaldi.metrics.phones import split_phones, unknown_symbols
from accentkaldi.phonetics import arpabet

LEAST_KNOWN_PHONES = 0.8


def nearest_english(phones: Sequence[str]) -> dict[str, str]:
    """The English phone most like each one; empty unless they are ARPAbet or IPA."""
    english = {phone: phone.upper() for phone in phones if phone.upper() in arpabet.IPA}
    if len(english) >= LEAST_KNOWN_PHONES * len(phones) and any(len(p) > 1 for p in english):
        return english
    exact = {ipa: name for name, ipa in arpabet.IPA.items()} | {
        "ə": "AH",
        "a": "AA",
        "o": "OW",
        "e": "EY",
    }
    simple = [ipa for ipa in exact if len(ipa) == 1]
    english = {}
    for phone in phones:
        letters = "".join(part[0] for part in split_phones(phone))
        if letters and not unknown_symbols(phone):
            nearest = simple[articulatory_costs([letters[0], *simple])[0, 1:].argmin()]
            english[phone] = exact.get(letters, exact[nearest])
    return english if len(english) >= LEAST_KNOWN_PHONES * len(phones) else {}
