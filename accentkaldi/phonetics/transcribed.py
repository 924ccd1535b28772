"""What an IPA transcript says of each phone of a word, in the lexicon's own symbols."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from accentkaldi.metrics.articulation import VOWELS, letter_cost
from accentkaldi.metrics.phones import split_phones
from accentkaldi.phonetics.inventory import Inventory, letters_of

GAP = 0.75  # so that two gaps cost more than any consonant for a consonant
LONGEST = 100  # letters; a longer cell is not one word


def transcribed_phones(
    ipa: str, phones: Sequence[str], inventory: Inventory, listed: Iterable[str] = ()
) -> list[str] | None:
    """For each of a word's phones, the one that was written down, or "" if it was dropped.

    None if that cannot be told. Sounds that the speaker added are passed over. `listed` has what
    other pronunciations put in a phone's place, which may be several phones with spaces.
    """
    said, spellings = letters_of(split_phones(ipa)), inventory.spellings
    if not 0 < len(said) <= LONGEST or not all(phone in spellings for phone in phones):
        return None
    spellings = spellings | {
        part: ("".join(spellings[phone][0] for phone in part.split()),)
        for part in sorted(listed)
        if " " in part and set(part.split()) <= spellings.keys()
    }
    wanted = [spellings[phone][0] for phone in phones]
    owner = [index for index, letters in enumerate(wanted) for _ in letters]
    parts = [""] * len(phones)
    for index, letter in _align("".join(wanted), said)[1]:
        parts[owner[index]] += letter

    def nearest(letters: str, usual: str) -> str:
        if letters in spellings[usual]:
            return usual
        costs = {p: min(_align(s, letters)[0] for s in forms) for p, forms in spellings.items()}
        return min(costs, key=lambda phone: (costs[phone], phone != usual))

    return [part and nearest(part, phone) for part, phone in zip(parts, phones, strict=True)]


@lru_cache(100_000)
def _align(wanted: str, said: str) -> tuple[float, tuple[tuple[int, str], ...]]:
    """The least cost of editing, and the letter said for each index of `wanted` that has one."""
    if not wanted or not said:
        return GAP * (len(wanted) + len(said)), ()
    a, b = wanted[-1], said[-1]
    swap = letter_cost(a, b) if (a in VOWELS) == (b in VOWELS) else 3 * GAP
    before, pairs = _align(wanted[:-1], said[:-1])
    gaps = _align(wanted[:-1], said), _align(wanted, said[:-1])
    return min(
        (before + swap, (*pairs, (len(wanted) - 1, b))),
        *((cost + GAP, path) for cost, path in gaps),
    )
