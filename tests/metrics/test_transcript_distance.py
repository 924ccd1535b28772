from functools import cache
from itertools import combinations

import numpy as np
import pytest

from accentkaldi.metrics.articulation import LETTERS, articulatory_costs
from accentkaldi.metrics.phone_distances import (
    PhoneTable,
    hmm_distances,
    split_at_pauses,
    train_hmm,
)
from accentkaldi.metrics.phones import split_phones
from accentkaldi.metrics.transcript_distance import warp, word_distances


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("pʰliːz̥", ("pʰ", "l", "iː", "z̥")),
        ("ˈʧɝg", ("t", "ʃ", "ɜ˞", "ɡ")),
        ("ⁿda", ("dⁿ", "a")),
        ("ic\u0327", ("i", "ç")),
        ("ᵻ$", ("ɨ", "$")),
    ],
)
def test_phones_keep_their_marks(word, phones):
    assert split_phones(word) == phones


def test_the_order_of_marks_does_not_matter():
    assert split_phones("ɛ\u0303\u0306ː") == split_phones("ɛː\u0306\u0303")


def test_every_letter_of_the_chart_is_one_phone_and_differs_from_the_rest():
    letters = sorted(LETTERS)
    assert [split_phones(letter) for letter in letters] == [(letter,) for letter in letters]
    costs = articulatory_costs(letters)
    assert (costs == costs.T).all()
    assert ((costs > 0) == ~np.eye(len(letters), dtype=bool)).all()


@pytest.mark.parametrize("phones", ["t tʰ d m", "i iː ɪ e u k", "θ θʲ s z ŋ"])
def test_costs_grow_with_articulatory_distance(phones):
    assert (np.diff(articulatory_costs(phones.split())[0]) > 0).all()


def test_a_rare_mark_falls_back_to_the_base():
    assert articulatory_costs(["t", "t\u033b"])[0, 1] == 0


def test_a_table_supplies_stand_ins_for_phones_that_it_lacks():
    table = PhoneTable(["t", "tʰ", "i"], np.array([[0, 1, 5], [1, 0, 6], [5, 6, 0]]))
    assert [table.stand_in(p) for p in ("tʰʷ", "tʷ", "ɪ", "$")] == ["tʰ", "t", "i", None]
    assert table.costs(["tʷ", "tʰʷ", "ɪ", "$"])[0].tolist() == [0, 1, 5, 6]


def test_warp_agrees_with_the_recursion():
    rng = np.random.default_rng(0)
    costs = rng.random((6, 6))
    words = [tuple(rng.integers(6, size=rng.integers(1, 7))) for _ in range(25)]

    @cache
    def total(a, b):
        if not a or not b:
            return np.inf if a or b else 0
        before = min(total(a[:-1], b), total(a, b[:-1]), total(a[:-1], b[:-1]))
        return before + costs[a[-1], b[-1]]

    expected = [[2 * total(a, b) / (len(a) + len(b)) for b in words[5:]] for a in words]
    np.testing.assert_allclose(warp(words, words[5:], costs), expected, rtol=1e-5)


def test_speakers_are_compared_on_the_words_that_both_spoke():
    said = {"a": ["stoa", "ti"], "b": ["stia", "ti"], "c": ["stia", ""], "d": ["", "ti"]}
    transcripts = [[tuple(word) for word in words] for words in said.values()]
    words = word_distances(list(said), transcripts, lambda phones: 1 - np.eye(len(phones)))
    one_in_four = np.sqrt(1 / 4)
    np.testing.assert_allclose(words.mean()[0], [0, one_in_four / 2, one_in_four, 0])
    assert np.isnan(words.mean()[2, 3])
    np.testing.assert_array_equal(words.select(["d", "b"]).word(0), [[np.nan] * 2, [np.nan, 0]])


def tokens_of(means, rng, count=60):
    states = (np.repeat(means, rng.integers(2, 30, 3)) for _ in range(count))
    return [(path + rng.standard_normal(len(path)))[:, None] for path in states]


def test_training_finds_states_of_unequal_lengths():
    hmm = train_hmm(tokens_of([0, 8, -8], np.random.default_rng(0)), np.zeros(1))
    np.testing.assert_allclose(hmm.mean.ravel(), [0, 8, -8], atol=0.1)
    np.testing.assert_allclose(hmm.variance, 1, atol=0.15)


def test_phone_distances_are_mean_bhattacharyya_distances():
    rng, means = np.random.default_rng(0), np.array([[0, 6, 0], [4, 10, 4], [0, 6, 12]])
    distances = hmm_distances([tokens_of(row, rng) for row in means])
    for i, j in combinations(range(3), 2):
        assert distances[i, j] == pytest.approx(((means[i] - means[j]) ** 2 / 8).mean(), rel=0.1)


def test_a_recording_may_say_its_phone_several_times():
    level = np.repeat([10, 90, 10, 85, 10, 90, 10], [40, 12, 50, 5, 4, 6, 30])
    assert [len(token) for token in split_at_pauses(level[:, None])] == [12, 15]
