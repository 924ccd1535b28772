"""The lexicon's phones as a phonetician reads them: in IPA, with a word from the corpus."""

from dataclasses import dataclass

import pandas as pd

from accentkaldi.phonetics import arpabet

# Without their stress marks, AH and ER each stand for two vowels. The rest are not in CMUdict.
ARPABET = arpabet.IPA | {"AH": "ʌ~ə", "ER": "ɝ~ɚ", "AX": "ə", "AXR": "ɚ", "IX": "ɨ", "DX": "ɾ"}
ARPABET |= {"OH": "ɒ", "IA": "ɪə", "EA": "ɛə", "UA": "ʊə"}
SYLLABLE = r"(?!e$)[aeiouy]+"  # roughly, in English spelling


@dataclass(frozen=True)
class Phones:
    symbols: dict[str, str]
    examples: dict[str, str]

    @classmethod
    def of(cls, tokens: pd.DataFrame) -> "Phones":
        """Other phone sets stay as they are: SAMPA's S and T are not ARPAbet's."""
        examples = _examples(tokens)
        known = sum(phone.upper() in ARPABET for phone in examples) >= 0.9 * len(examples)
        known &= any(len(phone) > 1 and phone.upper() in ARPABET for phone in examples)
        return cls({p: ARPABET.get(p.upper(), p) for p in examples} if known else {}, examples)

    def ipa(self, phone: str) -> str:
        return self.symbols.get(phone, phone)

    def label(self, phone: str) -> str:
        """Such as: /æ/ black"""
        return f"/{self.ipa(phone)}/ {self.examples.get(phone, '')}".strip()

    def in_prose(self, phone: str) -> str:
        """Such as: /æ/ as in “black”"""
        example = f" as in “{self.examples[phone]}”" if phone in self.examples else ""
        return f"/{self.ipa(phone)}/{example}"


def _examples(tokens: pd.DataFrame) -> dict[str, str]:
    """A good example has one syllable, about four letters and the phone first, and is common."""
    first = tokens["word"] != tokens["word"].shift()
    uses = first.groupby([tokens["phone"], tokens["word"]]).agg(["size", "mean"]).reset_index()
    long, extra = uses["word"].str.count(SYLLABLE) > 1, uses["word"].str.len() - 4
    weak = extra < 0  # such as "the" and "and", whose sounds are reduced
    uses["faults"] = 2 * long + 0.7 * weak + extra.abs() / 2 - (uses["mean"] > 0.9)
    best = uses.sort_values(["faults", "size"], ascending=[True, False], kind="stable")
    return best.drop_duplicates("phone").set_index("phone")["word"].to_dict()
