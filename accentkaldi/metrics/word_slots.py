"""Fit running transcripts to the passage, though readers skip, repeat and add words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from accentkaldi.metrics.articulation import articulatory_costs
from accentkaldi.metrics.phones import split_phones
from accentkaldi.metrics.transcript_distance import warp

EXAMPLES = 8  # the commonest forms of a word stand for it
GAP = 0.55  # over half the dearest match, so an odd form in the right place is still that word
ROUNDS = 2


def into_slots(transcripts: Sequence[Sequence[str]], passage: Sequence[str]) -> list[list[str]]:
    """For each transcript, its word in each slot of the passage, or "" if it has none.

    Transcripts as long as the passage show how its words sound; failing those, spelling does.
    """
    distinct = sorted({word for words in [*transcripts, passage] for word in words})
    phones = sorted({phone for word in distinct for phone in split_phones(word)})
    costs, phone_number = articulatory_costs(phones), {p: i for i, p in enumerate(phones)}
    coded = [[phone_number[phone] for phone in split_phones(word)] for word in distinct]
    number = {word: i for i, word in enumerate(distinct)}

    slotted = [list(words) for words in transcripts if len(words) == len(passage)]
    for _ in range(ROUNDS):
        mismatch = np.empty((len(distinct), len(passage)))
        for slot, spelling in enumerate(passage):
            counts = Counter(words[slot] for words in slotted if words[slot]) or {spelling: 1}
            common = sorted(counts, key=lambda word: (-counts[word], word))[:EXAMPLES]
            apart = np.minimum(warp(coded, [coded[number[word]] for word in common], costs), 1)
            mismatch[:, slot] = np.average(apart, 1, [counts[word] for word in common])
        slotted = [_fit(words, mismatch[[number[w] for w in words]]) for words in transcripts]
    return slotted


def _fit(words: Sequence[str], mismatch: np.ndarray) -> list[str]:
    """The cheapest match in order, given the cost of each word in each slot."""
    gain = 2 * GAP - mismatch
    best = np.zeros((len(words) + 1, gain.shape[1] + 1))
    for i, row in enumerate(gain):
        best[i + 1, 1:] = np.maximum.accumulate(np.maximum(best[i, 1:], best[i, :-1] + row))
    fitted = [""] * gain.shape[1]
    i, slot = gain.shape
    while i and slot:
        if best[i, slot] == best[i - 1, slot - 1] + gain[i - 1, slot - 1]:
            i, slot = i - 1, slot - 1
            fitted[slot] = words[i]
        elif best[i, slot] == best[i - 1, slot]:
            i -= 1
        else:
            slot -= 1
    return fitted
