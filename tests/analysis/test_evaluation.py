import numpy as np
import pytest

from accentkaldi.analysis import evaluation


def symmetric(rng, size):
    noise = rng.standard_normal((size, size))
    return noise + noise.T


def test_speaker_folds_are_even_and_follow_the_seed():
    assert np.bincount(evaluation.speaker_folds(23, 0)).tolist() == [5, 5, 5, 4, 4]
    assert np.bincount(evaluation.speaker_folds(7, 0)).min() == 2
    assert (evaluation.speaker_folds(23, 0) != evaluation.speaker_folds(23, 1)).any()


def test_pair_folds_alternate_in_sorted_order():
    assert evaluation.pair_folds(np.array([0.3, 0.1, 0.4, 0.2])).tolist() == [0, 0, 1, 1]


def test_weights_count_as_repeats():
    (a, b), weights = np.random.default_rng(0).random((2, 9)), np.arange(9)
    expected = np.corrcoef(a.repeat(weights), b.repeat(weights))[0, 1]
    assert evaluation.pearson(a, b, weights) == pytest.approx(expected)
    assert np.isnan(evaluation.pearson(a, np.ones(9)))


def test_the_no_audio_baseline_is_exact_for_additive_distances():
    effect = np.random.default_rng(0).random(12)
    pairs = evaluation.known_pairs(np.zeros((12, 12)))
    train, test = pairs[np.arange(66) % 4 > 0], pairs[::4]
    predicted = evaluation.no_audio_baseline(train, effect[train].sum(1), test)
    np.testing.assert_allclose(predicted, effect[test].sum(1), atol=1e-4)


def test_speaker_effects_alone_earn_nothing_once_removed():
    rng = np.random.default_rng(0)
    effect = 3 * rng.standard_normal(60)
    a, b = (effect + effect[:, None] + symmetric(rng, 60) for _ in range(2))
    assert evaluation.correlation(a, b) > 0.8
    assert abs(evaluation.correlation_without_speaker_effects(a, b)) < 0.1


def test_the_interval_is_as_wide_as_the_number_of_speakers_warrants():
    x, y = np.random.default_rng(0).standard_normal((2, 100))
    a, b = x + x[:, None], y + y[:, None]
    low, high = evaluation.correlation_interval(a, b, 0)
    assert low < evaluation.correlation(a, b) < high
    assert high - low == pytest.approx(2 * 1.96 / np.sqrt(100), rel=0.3)
