"""Is the speech of this text, or of another?

A strong accent fits its text badly, but it fits other texts worse. So a text is not judged by
its fit, but by its lead over decoys: its own phones in a random order.
"""

from collections.abc import Sequence

import numpy as np

from accentkaldi.corpus.text.lexicon import Pronunciation
from accentkaldi.kaldi.aligner import Aligner
from accentkaldi.kaldi.lang import NOISE_ID, SILENCE_ID

LEAST_LEAD = 0.16
DECOYS = 10
FEWEST_WORDS, FEWEST_PHONES = 3, 8  # with less, another text cannot be told from another accent
FILLER_NATS = 1.0  # a frame, so that the filler takes only what was added to the text
MOST_FRAMES_A_PHONE = 9  # slower speech has room for any text to find its sounds


def lead_over_decoys(aligner: Aligner, text: Sequence[str], scores: np.ndarray) -> float:
    """0 if the text fits as the decoys do, and 1 if it gives every frame its best state."""
    words = [aligner.lang.lexicon[word][0] for word in text if word in aligner.lang.lexicon]
    if len(words) < FEWEST_WORDS or (phones := sum(map(len, words))) < FEWEST_PHONES:
        return 1.0
    # Marks and unknown words take time too.
    scores = sped_up(scores, MOST_FRAMES_A_PHONE * phones * len(text) // len(words))
    pdfs, phone_id, gap = aligner.model.pdfs, aligner.lang.phone_id, scores.shape[1]
    pause, filler = (scores[:, pdfs[phone - 1]].max(1) for phone in (SILENCE_ID, NOISE_ID))

    def states(forms: list[Pronunciation]) -> np.ndarray:
        each = ([*pdfs[[phone_id[phone] - 1 for phone in form]].ravel(), gap] for form in forms)
        return np.concatenate([[gap], *each])

    chains = np.array([states(forms) for forms in with_decoys(words, DECOYS)])
    with_gap = np.column_stack([scores, np.maximum(pause, filler - FILLER_NATS)])
    total, *decoys = best_totals(with_gap, chains, optional=chains[0] == gap)
    if np.isinf(total):
        return 0.0
    return float((total - np.mean(decoys)) / max(scores.max(1).sum() - np.mean(decoys), 1))


def with_decoys(words: Sequence[Pronunciation], count: int) -> list[list[Pronunciation]]:
    """The words, and then `count` texts with the same phones and the same lengths of words."""
    phones = [phone for word in words for phone in word]
    ends, random = np.cumsum([len(word) for word in words])[:-1], np.random.default_rng(0)
    orders = [np.array(phones), *(random.permutation(phones) for _ in range(count))]
    return [[tuple(word.tolist()) for word in np.split(order, ends)] for order in orders]


def sped_up(scores: np.ndarray, most: int) -> np.ndarray:
    """Average the frames down to `most`."""
    if len(scores) <= most:
        return scores
    return np.add.reduceat(scores, np.arange(most) * len(scores) // most) * (most / len(scores))


def best_totals(scores: np.ndarray, chains: np.ndarray, optional: np.ndarray) -> np.ndarray:
    """Viterbi through each row of `chains`, whose entries are columns of `scores`.

    A path stays in each state for a frame or more, but may pass over the `optional` places,
    which include the first and the last.
    """
    # The chains lie end to end, each after two places that no path can pass through.
    places = np.pad(chains, ((0, 0), (2, 0)), constant_values=-1).ravel()[2:]
    may_jump = np.tile(np.r_[False, False, False, optional[:-1]], len(chains))[2:]
    jump, best = np.where(may_jump, 0, -np.inf).astype(np.float32), scores.max(1, keepdims=True)
    # Beside each frame's best, the totals stay small enough for single precision.
    below = np.pad((scores - best).astype(np.float32), ((0, 0), (0, 1)), constant_values=-np.inf)
    totals = np.full((len(chains), 2 + chains.shape[1]), -np.inf, np.float32)
    totals[:, 2], line = 0, totals.ravel()
    for frame in below:
        before = np.maximum(np.maximum(line[2:], line[1:-1]), line[:-2] + jump)
        np.add(before, frame.take(places), out=line[2:])
    return totals[:, -2:].max(1) + best.sum(dtype=float)
