"""The lexicon's phones as a phonetician reads them."""

from collections.abc import Collection
from dataclasses import dataclass

from accentkaldi.phonetics import arpabet

# Without their stress marks, AH and ER each stand for two vowels. The rest are not in CMUdict.
ARPABET = arpabet.IPA | {"AH": "ʌ~ə", "ER": "ɝ~ɚ", "AX": "ə", "AXR": "ɚ", "IX": "ɨ", "DX": "ɾ"}
ARPABET |= {"OH": "ɒ", "IA": "ɪə", "EA": "ɛə", "UA": "ʊə"}


@dataclass(frozen=True)
class PhoneLabels:
    is_arpabet: bool

    @classmethod
    def of(cls, phones: Collection[str]) -> "PhoneLabels":
        """Other phone sets stay as they are: SAMPA's S and T are not ARPAbet's."""
        known = [phone for phone in phones if phone.upper() in ARPABET]
        return cls(len(known) >= 0.9 * len(phones) and any(len(phone) > 1 for phone in known))

    def ipa(self, phone: str) -> str:
        return ARPABET.get(phone.upper(), phone) if self.is_arpabet else phone

    def label(self, phone: str, word: str | None = None) -> str:
        """Such as: /æ/ in “black”"""
        return f"/{self.ipa(phone)}/" + (f" in “{word}”" if word else "")
