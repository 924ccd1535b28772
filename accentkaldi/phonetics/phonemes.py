"""Narrow transcripts as American English phonemes, for the baselines of Minematsu et al."""

from collections.abc import Callable, Collection
from functools import cache

from accentkaldi.metrics.articulation import letter_cost
from accentkaldi.metrics.phones import Pronunciation

# Each of CMUdict's phonemes, and the letters that count as it. Others go to the nearest.
HEARD_AS = """
    AA ɑ a ɒ, AE æ, AH ʌ ə ɐ, AO ɔ, AW aʊ au ɑʊ æʊ, AY aɪ ai ɑɪ ɑi ʌɪ əɪ æɪ ae, EH ɛ, ER ɜ,
    EY e eɪ ei ɛɪ ɛi, IH ɪ ɨ, IY i, OW o oʊ ou əʊ ɔʊ ɔu, OY ɔɪ ɔi oɪ oi, UH ʊ, UW u,
    B b, CH tʃ, D d ɖ, DH ð, F f, G ɡ ɣ, HH h x χ ħ ɦ, JH dʒ, K k c q, L l ɭ ʎ, M m,
    N n ɳ ɲ, NG ŋ, P p, R ɹ r ɾ ɽ ɺ ɻ ʁ ʀ, S s, SH ʃ ʂ ɕ ç, T t ʈ ʔ, TH θ, V v, W w, Y j,
    Z z, ZH ʒ ʐ ʑ
"""
PHONEME_OF = {
    letters: phoneme
    for phoneme, *all_letters in map(str.split, HEARD_AS.split(","))
    for letters in all_letters
}


def phonemiser(inventory: Collection[str]) -> Callable[[Pronunciation], Pronunciation]:
    """A function from a word's phones to its phonemes, all of them in the `inventory`."""
    table = {letters: phoneme for letters, phoneme in PHONEME_OF.items() if phoneme in inventory}
    singles = [letters for letters in table if len(letters) == 1]

    @cache
    def phonemes(word: Pronunciation) -> Pronunciation:
        if not word:
            return ()
        if "˞" in word[0] and word[0][0] in "əɜ" and "ER" in inventory:
            return ("ER", *phonemes(word[1:]))
        letters = "".join(phone[0] for phone in word[:2])
        if letters in table:
            return (table[letters], *phonemes(word[2:]))
        nearest = min(singles, key=lambda single: letter_cost(single, letters[0]))
        return (table[nearest], *phonemes(word[1:]))

    return phonemes
