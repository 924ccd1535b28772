import numpy as np
import pandas as pd
import pytest
from scipy import stats

from accentkaldi.sounds.co_training import co_train, mean_of_others, speaker_spread
from accentkaldi.sounds.normalisation import speaker_scales, vowel_effects
from accentkaldi.sounds.signed_differences import Means, Norms, compare_groups

PAIR = [(0, 1)]


def test_unequal_groups_give_scipys_welch_test_and_a_rate_passes_students_too():
    random = np.random.default_rng(0)
    a, b = random.normal(0, [0.1, 3], (7, 2)), random.normal(0.6, 1, (50, 2))
    given = np.vstack([a, b]), np.repeat([0, 1], [7, 50]), np.zeros(57, int), PAIR
    welch, student = (stats.ttest_ind(a, b, equal_var=pooled) for pooled in (False, True))
    found = compare_groups(*given)
    assert found.p_corrected[0] == pytest.approx(np.minimum(2 * welch.pvalue, 1))
    assert found.high[0] == pytest.approx(welch.confidence_interval(1 - 0.05 / 2).high)
    larger = np.maximum(welch.pvalue, student.pvalue)
    assert compare_groups(*given, 0.05).p_corrected[0] == pytest.approx(np.minimum(2 * larger, 1))


def test_a_rate_that_parts_the_groups_completely_has_an_interval():
    group = np.repeat([0, 1], 8)
    found = compare_groups(group[:, None] * 1.0, group, np.zeros(16, int), PAIR, 0.05)
    assert found.low < -1 < found.high < 0 < found.p_corrected < 0.001


def test_two_equal_groups_give_students_interval_with_bonferronis_correction():
    first = np.random.default_rng(0).normal(size=(12, 3))
    values = np.vstack([first, first[::-1] + np.array([0, 1, 2])])
    found = compare_groups(values, np.repeat([0, 1], 12), np.zeros(24, int), PAIR)
    expected = stats.ttest_ind(values[:12], values[12:])
    assert found.difference[0] == pytest.approx([0, -1, -2])
    assert found.p_corrected[0] == pytest.approx(np.minimum(3 * expected.pvalue, 1))
    assert found.low[0] == pytest.approx(expected.confidence_interval(1 - 0.05 / 3).low)


@pytest.mark.parametrize("sizes", [(30, 30), (6, 60)])
def test_groups_that_do_not_differ_seldom_seem_to(sizes):
    random, group, false = np.random.default_rng(0), np.repeat([0, 1], sizes), 0
    for _ in range(200):
        formants = random.standard_t(5, (len(group), 20))
        rates = random.binomial(4, random.beta(1, 4, (len(group), 20))) / 4
        sex = random.integers(2, size=len(group))
        found = compare_groups(
            np.hstack([formants, rates]), group, sex, PAIR, np.repeat([0, 0.01], 20)
        )
        false += (found.p_corrected < 0.05).any()
    assert false <= 16


def test_a_difference_between_the_sexes_is_not_one_between_the_groups():
    group, sex = np.repeat([0, 1], 40), np.repeat([0, 1, 0, 1], [32, 8, 8, 32])
    values = np.random.default_rng(0).normal(size=(80, 2)) + np.c_[5 * sex, 5 * sex + 2 * group]
    found = compare_groups(values, group, sex, PAIR)
    assert (found.p_corrected[0] < 0.05).tolist() == [False, True]
    assert found.low[0, 1] < -2 < found.high[0, 1]


def test_a_measure_that_too_few_speakers_have_is_not_tested():
    values = np.random.default_rng(0).normal(size=(12, 2))
    values[:2, 1] = np.nan
    found = compare_groups(values, np.repeat([0, 1], 6), np.zeros(12, int), PAIR)
    assert np.isnan(found.p_corrected[0]).tolist() == [False, True]


def speakers(random, count, tokens, shift=0):
    values = random.normal(size=(count, 30, 1)) + 2 * random.normal(size=(count, 30, tokens))
    values[:, 0] += shift
    return Means(values.mean(2), np.full((count, 30), tokens), values.var(2, ddof=1))


def test_a_speaker_differs_from_the_reference_only_where_they_do():
    random = np.random.default_rng(0)
    norms = Norms.fit(speakers(random, 100, tokens=20), np.zeros(30))
    for tokens in (20, 2):  # saying little is no accent
        alike = norms.compare(speakers(random, 400, tokens))
        assert (alike.p_corrected < 0.05).any(1).mean() < 0.08
    unlike = norms.compare(speakers(random, 100, tokens=20, shift=7))
    assert (unlike.low[:, 0] > 0).mean() > 0.95


def test_a_speaker_who_lacks_vowels_is_scaled_like_the_rest():
    sizes, vowels = pd.Series({"a": 0.8, "b": 1.25, "c": 1}), pd.Series({"i": 300, "a": 800})
    index = pd.MultiIndex.from_product([sizes.index, vowels.index], names=["speaker", "vowel"])
    means = pd.DataFrame({"f1": np.outer(sizes, vowels).ravel()}, index).drop(("b", "i"))
    effects = vowel_effects(means)
    assert np.exp(effects["f1"]).to_dict() == pytest.approx(vowels.to_dict())
    assert speaker_scales(means, effects)["f1"].to_dict() == pytest.approx(sizes.to_dict())


def test_the_mean_of_others_leaves_the_token_out():
    found = mean_of_others(np.array([1.0, 2, 6, 9]), np.array([0, 0, 0, 2]))
    assert found.tolist() == [4, 3.5, 1.5, 0]


def test_co_training_turns_a_rough_cue_towards_the_habit():
    random, speaker = np.random.default_rng(0), np.repeat(np.arange(300), 6)
    points = random.normal(size=(len(speaker), 10))
    assert speaker_spread(points[:, 0], speaker, noise=1) < 0.15
    points[:, 0] += random.normal(size=300)[speaker]
    assert speaker_spread(points[:, 0], speaker, noise=1) == pytest.approx(1, abs=0.1)
    assert speaker_spread(points[::6, 0], speaker[::6], noise=1) == pytest.approx(1, abs=0.2)
    weights = co_train(points, speaker, first=np.ones(10))
    assert weights[0] / np.linalg.norm(weights) > 2 / np.sqrt(10)
