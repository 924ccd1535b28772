"""The lexicon's phones as a phonetician reads them: in IPA, with a word from the corpus."""

from dataclasses import dataclass

import pandas as pd

# CMUdict's symbols. Without their stress marks, AH and ER each stand for two vowels.
PAIRS = """
    AA ɑ  AE æ  AH ʌ~ə  AO ɔ  AW aʊ  AY aɪ  EH ɛ  ER ɝ~ɚ  EY eɪ  IH ɪ  IY i  OW oʊ  OY ɔɪ  UH ʊ
    UW u  B b  CH tʃ  D d  DH ð  F f  G ɡ  HH h  JH dʒ  K k  L l  M m  N n  NG ŋ  P p  R ɹ  S s
    SH ʃ  T t  TH θ  V v  W w  Y j  Z z  ZH ʒ  AX ə  AXR ɚ  IX ɨ  DX ɾ  OH ɒ  IA ɪə  EA ɛə  UA ʊə
"""
ARPABET = dict(zip(PAIRS.split()[::2], PAIRS.split()[1::2], strict=True))
EXAMPLE_LETTERS = 4  # shorter words are mostly function words, which are reduced


@dataclass(frozen=True)
class Phones:
    symbols: dict[str, str]
    examples: dict[str, str]

    @classmethod
    def of(cls, tokens: pd.DataFrame) -> "Phones":
        """Other phone sets stay as they are: SAMPA's S and T are not ARPAbet's."""
        words = tokens.value_counts(["phone", "word"]).sort_index().reset_index(name="times")
        words["oddness"] = (words["word"].str.len() - EXAMPLE_LETTERS).abs()
        best = words.sort_values(["oddness", "times"], ascending=[True, False], kind="stable")
        examples = best.drop_duplicates("phone").set_index("phone")["word"].to_dict()
        arpabet = sum(phone.upper() in ARPABET for phone in examples) >= 0.9 * len(examples)
        arpabet &= any(len(phone) > 1 and phone.upper() in ARPABET for phone in examples)
        return cls({p: ARPABET.get(p.upper(), p) for p in examples} if arpabet else {}, examples)

    def ipa(self, phone: str) -> str:
        return self.symbols.get(phone, phone)

    def label(self, phone: str) -> str:
        """Such as: /æ/ black"""
        return f"/{self.ipa(phone)}/ {self.examples.get(phone, '')}".strip()

    def in_prose(self, phone: str) -> str:
        """Such as: /æ/ as in “black”"""
        example = f" as in “{self.examples[phone]}”" if phone in self.examples else ""
        return f"/{self.ipa(phone)}/{example}"
