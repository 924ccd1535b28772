"""The arithmetic of the test for another text."""

from itertools import product

import numpy as np
import pytest

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.kaldi.text_check import best_totals, sped_up, with_decoys
from accentkaldi.kaldi.viterbi import sample_of


def test_the_best_total_is_that_of_the_best_path():
    scores = np.random.default_rng(0).normal(size=(6, 4))
    chains, optional = np.array([[3, 0, 1, 3, 2, 3], [3, 2, 0, 3, 1, 3]]), np.array([1, 0, 0] * 2)
    optional[-1] = 1
    paths = [
        list(path)
        for path in product(range(6), repeat=6)
        if list(path) == sorted(path) and {1, 2, 4} <= set(path)
    ]
    best = [max(scores[range(6), chain[path]].sum() for path in paths) for chain in chains]
    assert best_totals(scores, chains, optional == 1) == pytest.approx(best)


def test_decoys_differ_only_in_order():
    words = [("a", "b", "c"), ("d",), ("e", "f", "g")]
    text, *decoys = with_decoys(words, 5)
    assert text == words not in decoys
    assert all([len(word) for word in decoy] == [3, 1, 3] for decoy in decoys)
    assert all(sorted(sum(decoy, ())) == list("abcdefg") for decoy in decoys)


def test_one_endless_reading_is_not_what_a_model_learns_from():
    lengths = {"looped": 550, "a": 22, "b": 25, "c": 19}
    utterances = [Utterance(s, s, s, s, "", 0, length, (), s, 1) for s, length in lengths.items()]
    assert [u.speaker for u in sample_of(utterances, 50)] == ["a", "b", "c"]


def test_only_slow_speech_is_sped_up():
    scores = np.arange(12.0).reshape(6, 2)
    assert sped_up(scores, 6) is scores
    assert sped_up(scores, 3).tolist() == [[1, 2], [5, 6], [9, 10]]
