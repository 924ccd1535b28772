"""Is the speech of this text, or of another?

A strong accent fits its text badly, but it fits other texts worse. So a text is not judged by
its fit, but against decoys: its own phones in a random order.
"""

from collections.abc import Sequence

import numpy as np

from accentkaldi.corpus.lexicon import Pronunciation
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.lang import NOISE_ID, SILENCE_ID

DECOYS = 20
FILLER_COST = 1.0  # nats a frame, so that the filler takes only what was added to the text
FRAMES_A_PHONE = 10  # as in fluent speech


def with_decoys(words: Sequence[Pronunciation], count: int) -> list[list[Pronunciation]]:
    """The words, and then `count` texts with the same phones and the same lengths of words."""
    phones = [phone for word in words for phone in word]
    ends, random = np.cumsum([len(word) for word in words])[:-1], np.random.default_rng(0)
    orders = [np.array(phones), *(random.permutation(phones) for _ in range(count))]
    return [[tuple(word.tolist()) for word in np.split(order, ends)] for order in orders]


def lead_over_decoys(aligner: Aligner, words: Sequence[Pronunciation], scores: np.ndarray) -> float:
    """0 if the words fit as the decoys do, and 1 if they give every frame its best state."""
    scores = sped_up(scores, FRAMES_A_PHONE * sum(map(len, words)))
    pdfs, phone_id, gap = aligner.model.pdfs, aligner.lang.phone_id, scores.shape[1]
    pause, filler = (scores[:, pdfs[phone - 1]].max(1) for phone in (SILENCE_ID, NOISE_ID))

    def states(text: list[Pronunciation]) -> np.ndarray:
        own = ([*pdfs[[phone_id[phone] - 1 for phone in word]].ravel(), gap] for word in text)
        return np.concatenate([[gap], *own])

    chains = np.array([states(text) for text in with_decoys(words, DECOYS)])
    with_gap = np.column_stack([scores, np.maximum(pause, filler - FILLER_COST)])
    text, *decoys = best_totals(with_gap, chains, optional=chains[0] == gap)
    if np.isinf(text):
        return 0.0
    return float((text - np.mean(decoys)) / max(scores.max(1).sum() - np.mean(decoys), 1))


def sped_up(scores: np.ndarray, most: int) -> np.ndarray:
    """Average the frames down to `most`. Slow speech has room for any text to find its sounds."""
    if len(scores) <= most:
        return scores
    return np.add.reduceat(scores, np.arange(most) * len(scores) // most) * (most / len(scores))


def best_totals(scores: np.ndarray, chains: np.ndarray, optional: np.ndarray) -> np.ndarray:
    """Viterbi through each row of `chains`, whose entries are columns of `scores`.

    A path stays in each state for a frame or more, but may pass over the `optional` places,
    which include the first and the last.
    """
    jump = np.where(np.r_[False, optional[:-1]], 0, -np.inf)
    totals = np.full((len(chains), 2 + chains.shape[1]), -np.inf)
    totals[:, 2] = 0
    for frame in scores:
        best = np.maximum(np.maximum(totals[:, 2:], totals[:, 1:-1]), totals[:, :-2] + jump)
        totals[:, 2:] = best + frame[chains]
    return totals[:, -2:].max(1)
