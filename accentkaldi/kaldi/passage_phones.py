"""In the passage HMM, each phone of each word is a phone of its own, such as `L@1.please`."""

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.kaldi.lang import NOISE


def of_word(word: str, phones: Pronunciation) -> Pronunciation:
    return tuple(p if p == NOISE else f"{p}@{index}.{word}" for index, p in enumerate(phones))


def plain(word: str, phones: Pronunciation) -> Pronunciation:
    return tuple(phone.removesuffix(f"@{index}.{word}") for index, phone in enumerate(phones))
