import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, false_discovery_control, kstest

from accentkaldi.analysis import speaker_sets
from accentkaldi.analysis.clustering import average_linkage
from accentkaldi.analysis.group_difference import Contrast
from accentkaldi.analysis.inference import ALPHA, discoveries, holm
from accentkaldi.analysis.speaker_sets import plan_sets
from accentkaldi.cross_entropy.distances import Comparison
from accentkaldi.cross_entropy.trees import accent_tree, misplaced
from accentkaldi.metrics.cross_entropy import Mixtures, cross_entropy, cross_entropy_table
from accentkaldi.metrics.reestimation import StateStatistics
from accentkaldi.phonetics.inventory import Inventory


def plan(**sizes):
    """Each group's numbers of speakers who are female, male and of unknown sex."""
    rows = [
        (group, sex)
        for group, numbers in sizes.items()
        for sex, number in zip("fmu", numbers, strict=False)
        for _ in range(number)
    ]
    table = pd.DataFrame(rows, columns=["group", "sex"])
    return plan_sets(table["group"], table["sex"], np.random.default_rng(0))


def voices(design, rng, difference=0.0):
    """Vectors with a large effect of sex; the second group's mean is moved by sqrt(difference)."""
    variances = 0.1 / np.arange(1, 81) ** 0.8
    vectors = rng.normal(size=(len(design.group), 80)) * np.sqrt(variances)
    vectors[:, 0] += 2 * design.stratum
    vectors[:, :20] += (design.group == 1)[:, None] * np.sqrt(difference / 20)
    return vectors


def state_of(vectors, rng, frames=60):
    """A state whose frames are two clouds, moved by each speaker's vector."""
    speaker = np.arange(len(vectors)).repeat(frames)
    clouds = rng.choice([-0.5, 0.5], (len(speaker), 1))
    features = vectors[speaker] + clouds + rng.normal(size=(len(speaker), vectors.shape[1]))
    means = features.mean(0) + np.array([[-0.5], [0.5]])
    common = Mixtures(np.full(2, 0.5), means, np.tile(features.var(0) - 0.25, (2, 1)))
    return StateStatistics.gather(common, features, speaker, np.ones(len(vectors)))


def evenly(phones, design):
    """Counts by which every speaker says every phone equally often."""
    return pd.DataFrame(1, design.speakers, list(phones))


def test_sets_are_disjoint_and_alike_in_size_and_sex():
    design, left_out = plan(dutch=(4, 8), english=(84, 131), korean=(10, 7))
    assert design.quota == {"f": 2, "m": 3} and not left_out
    sets = design.draw_sets(20, np.random.default_rng(0))
    assert sets.sum((1, 2)).max() == 1
    for group in range(3):
        for sex, quota in enumerate((2, 3)):
            cell = (design.group == group) & (design.stratum == sex)
            assert ((sets[:, group] & cell).sum(-1) == quota).all()
    assert (sets.sum(-1) == 5).all()


@pytest.mark.parametrize(
    ("sizes", "groups", "quota"),
    [
        ({"a": (9, 9), "b": (9, 9), "c": (3, 2)}, "ab", {"f": 4, "m": 4}),
        ({"a": (20, 20), "b": (20, 20), "c": (0, 8)}, "ab", {"f": 10, "m": 10}),
        ({"a": (2, 20), "b": (2, 20), "c": (0, 20)}, "abc", {"m": 10}),
        ({"a": (9, 9, 1), "b": (9, 9, 3)}, "ab", {"f": 4, "m": 4}),
        ({"a": (0, 0, 12), "b": (0, 0, 7)}, "ab", {"u": 3}),
        ({"a": (12, 12), "b": (4, 2), "c": (3, 3)}, "abc", {"f": 1, "m": 1}),
    ],
)
def test_a_group_that_cannot_be_matched_is_named(sizes, groups, quota):
    design, left_out = plan(**sizes)
    assert (design.groups, design.quota) == (list(groups), quota)
    assert set(left_out) == set(sizes) - set(groups)


def test_women_of_one_accent_are_not_compared_with_men_of_another():
    design, left_out = plan(a=(20, 0), b=(0, 20))
    assert design is None and set(left_out) == {"a", "b"}


def test_only_the_largest_groups_are_sampled_or_kept(monkeypatch):
    monkeypatch.setattr(speaker_sets, "MOST_SPEAKERS", 60)
    monkeypatch.setattr(speaker_sets, "MOST_GROUPS", 2)
    design, left_out = plan(a=(100, 100), b=(6, 6), c=(4, 4))
    assert np.bincount(design.group).tolist() == [48, 12]
    assert "largest" in left_out["c"]


@pytest.mark.parametrize("difference", [0, 0.1, 0.6])
@pytest.mark.parametrize("sizes", [((4, 8), (10, 7)), ((8, 12), (40, 29))])
def test_intervals_cover_the_truth_and_are_not_needlessly_wide(sizes, difference):
    design, _ = plan(a=sizes[0], b=sizes[1])
    rng, rows = np.random.default_rng(1), []
    for _ in range(400):
        vectors = voices(design, rng, difference)
        contrast = Contrast.of(vectors @ vectors.T, design, 0, 1)
        rows.append((contrast.estimate() - difference, *contrast.margins()))
    error, below, above = np.array(rows).T
    assert abs(error.mean()) < 3 * error.std() / 20
    assert np.mean((error <= below) & (-error <= above)) >= 0.92
    assert np.median(below + above) < 1.45 * 2 * 1.96 * error.std()


def test_p_values_are_uniform_when_only_size_and_sex_differ():
    design, _ = plan(a=(9, 3), b=(4, 20))
    rng = np.random.default_rng(2)
    samples = (voices(design, rng) for _ in range(300))
    p = np.array([Contrast.of(v @ v.T, design, 0, 1).p_value(1000, rng) for v in samples])
    assert kstest(p, "uniform").pvalue > 0.01
    assert binomtest(np.sum(p <= 0.05), len(p), 0.05).pvalue > 0.01


def test_holm():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])


def test_discoveries_are_scipys():
    p = np.random.default_rng(0).beta(0.2, 2, (200, 12)).round(3)  # with ties
    expected = false_discovery_control(p, axis=1)
    clear = ~np.isclose(expected, ALPHA).any(1)
    assert np.array_equal(discoveries(p)[clear], expected[clear] < ALPHA)
    assert 0.2 < discoveries(p).mean() < 0.8


def test_a_sets_mixture_has_the_moments_of_its_frames(monkeypatch):
    monkeypatch.setattr("accentkaldi.metrics.reestimation.PRIOR_FRAMES", 0)
    rng = np.random.default_rng(3)
    frames, speaker = rng.normal(1, 2, (300, 2)), np.arange(3).repeat(100)
    common = Mixtures(np.array([0.3, 0.7]), np.array([[0.0, 0], [2, 1]]), np.full((2, 2), 3.0))
    state = StateStatistics.gather(common, frames, speaker, np.array([1, 1, 3]))
    mixture = state.estimate(np.array([True, False, True]))
    weights = np.array([1, 0, 3])[speaker]
    for moment, power in ((mixture.means, 1), (mixture.variances + mixture.means**2, 2)):
        expected = np.average(frames**power, 0, weights)
        np.testing.assert_allclose(mixture.weights @ moment, expected, rtol=1e-4)


def test_the_coarse_grid_and_the_inner_products_agree_with_the_full_integral():
    rng = np.random.default_rng(4)
    state = state_of(rng.normal(0, 0.3, (20, 12)), rng)
    sets = np.array([np.arange(20) < 10, np.arange(20) >= 10])
    mixtures = state.estimate(sets)
    exact = cross_entropy(mixtures[0], mixtures[1]).sum()
    coarse = cross_entropy_table(mixtures.log_marginals(state.grid).reshape(2, -1))[0, 1]
    gap = (sets[0] * 1.0 - sets[1]) / 10
    assert coarse == pytest.approx(exact, rel=2e-3)
    assert gap @ state.similarities(10) @ gap == pytest.approx(exact, rel=0.05)


def test_accent_is_found_in_its_phone_and_dimension_but_size_and_sex_are_not():
    design, _ = plan(a=(50, 10), b=(4, 12), c=(8, 8))
    rng = np.random.default_rng(5)
    phones = {}
    for phone in ("AA", "IY"):
        vectors = rng.normal(0, 0.2, (len(design.group), 3))
        vectors[:, 0] += design.stratum
        vectors[:, 2] += 0.8 * (design.group == 2) * (phone == "IY")
        phones[phone] = [state_of(vectors, rng)]
    comparison = Comparison.measure(phones, evenly(phones, design), design, rng)
    alike, *apart = comparison.table(rng).itertuples()
    assert alike.ci_low < 0 < alike.ci_high and alike.p_corrected > 0.05
    for pair in apart:
        assert 0 < pair.ci_low < pair.adjusted < pair.ci_high and pair.p_corrected < 0.005
        assert pair.adjusted == pytest.approx(pair.inter - pair.intra)
    assert comparison.by_draw[..., 0, 2].mean(1).argmax() == 1
    assert comparison.mean(comparison.by_dimension, 0, 2)[0].argmax() == 2
    tree = accent_tree(comparison, rng)
    assert tree["linkage"][0, :2].tolist() == [0, 1] and tree["support"][0] == 1


def test_a_phone_that_one_group_lacks_still_counts_between_the_others():
    design, _ = plan(a=(4, 4), b=(4, 4), c=(4, 4))
    rng = np.random.default_rng(0)
    phones = {name: [state_of(rng.normal(size=(24, 3)), rng)] for name in ("x", "y")}
    counts = evenly(phones, design)
    counts.loc[design.group == 2, "y"] = 0
    comparison = Comparison.measure(phones, counts, design, rng)
    assert comparison.weights(0, 1)[1] > 0.3
    assert comparison.weights(0, 2).tolist() == comparison.weights(1, 2).tolist() == [1, 0]
    assert comparison.unshared().to_numpy().tolist() == [["y", "c"]]


def test_groups_of_twelve_can_differ_significantly_among_36_pairs():
    design, _ = plan(**dict.fromkeys("abcdefghi", (4, 8)))
    rng = np.random.default_rng(6)
    phones = {"AA": [state_of(np.eye(9)[design.group] + rng.normal(0, 0.1, (108, 9)), rng)]}
    table = Comparison.measure(phones, evenly(phones, design), design, rng).table(rng)
    assert len(table) == 36 and table["p_corrected"].max() < 0.05


def test_a_consonant_among_the_vowels_is_named():
    names = np.array(["AA", "iː", "L", "UW", "S", "T", "y"])
    position = np.array([0, 1, 1.1, 1.5, 10, 11, 12])
    linkage = average_linkage(abs(position - position[:, None]))
    assert names[misplaced(linkage, np.isin(names, list(Inventory.of(names).vowels)))].tolist() == [
        "L"
    ]
