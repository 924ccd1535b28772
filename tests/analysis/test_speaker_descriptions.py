"""The flat map, the tree, the self-check, and the words that set speakers apart."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import pearsonr

from accentkaldi.analysis import contrasts, projection, speaker_tree
from accentkaldi.analysis.clustering import ward_linkage
from accentkaldi.analysis.profiles import Profiles
from accentkaldi.analysis.ratings import mean_distance
from accentkaldi.analysis.self_check import check_columns

GROUP = np.repeat([0, 1, 2], [14, 10, 6])


def three_accents(separation, seed=0):
    """The accents differ in the first eight of twelve words."""
    random = np.random.default_rng(seed)
    coordinates = random.standard_normal((len(GROUP), 12, 10)).astype(np.float32)
    coordinates[:, :8] += separation * np.eye(10)[GROUP][:, None]
    return Profiles.of_units(coordinates, np.ones((len(GROUP), 12), bool), np.arange(12))


def check_column(distances, column, seed):
    return next(iter(check_columns(distances, column.to_frame(), seed)), None)


def matrix(profiles):
    upper = np.triu(profiles.distances(profiles), 1)
    return upper + upper.T


def test_points_of_a_plane_are_drawn_and_placed_exactly():
    points = np.random.default_rng(0).standard_normal((20, 2)) * [3, 1]
    distances = cdist(points, points)
    old = projection.project(distances[:15, :15])
    drawn = np.vstack([old, projection.place(old, distances[:15, :15], distances[15:, :15])])
    assert cdist(drawn, drawn) == pytest.approx(distances, abs=1e-6)
    assert projection.faithfulness(drawn, distances) == pytest.approx(1)
    assert projection.neighbours_kept(drawn, distances) == 1


def test_a_copy_lands_on_its_original():
    distances = matrix(three_accents(3))
    positions = projection.project(distances)
    assert projection.place(positions, distances, distances) == pytest.approx(positions, abs=1e-4)


def test_real_clusters_are_found_and_supported_and_branches_within_them_are_not():
    profiles = three_accents(6)
    distances = matrix(profiles)
    linkage = ward_linkage(distances)
    real = speaker_tree.real_splits(linkage, distances)
    assert np.flatnonzero(real).tolist() == [27, 28]
    clusters = speaker_tree.cut(linkage, real)
    assert clusters.tolist() == list(GROUP + 1)
    assert speaker_tree.cut(linkage, real, 5).max() == 5
    assert (speaker_tree.nearest_cluster(clusters, distances, distances) == clusters).all()
    replicates = speaker_tree.resampled_trees(profiles, distances, seed=0)
    support = speaker_tree.transfer_support(linkage, replicates)
    branches = [speaker_tree.branch_of(linkage, clusters == number) for number in (1, 2, 3)]
    assert support[branches].min() > 0.95
    assert support[linkage[:, 3] < 6].mean() < 0.7


@pytest.mark.parametrize("tail", [0, 1])
@pytest.mark.parametrize("taper", [0, 0.5, 2])
def test_one_population_is_seldom_divided_whatever_its_shape(taper, tail):
    random, divided = np.random.default_rng(0), 0
    for seed in range(30):
        points = random.standard_normal((24, 30)) / np.arange(1, 31) ** taper
        points[:2] *= 1 + 3 * tail  # two strong accents
        distances = cdist(points, points)
        divided += speaker_tree.real_splits(ward_linkage(distances), distances, seed).any()
    assert divided <= 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("distances", [np.zeros((1, 1)), np.zeros((9, 9)), 1 - np.eye(9)])
def test_speakers_who_are_all_equally_far_apart_are_one_cluster(distances):
    linkage = ward_linkage(distances)
    assert speaker_tree.cut(linkage, speaker_tree.real_splits(linkage, distances)).max() == 1


def test_transfer_support_counts_the_speakers_who_must_move():
    def tree(*places):
        points = np.array(places, float)[:, None]
        return ward_linkage(cdist(points, points))

    linkage = tree(0, 1, 3, 7, 100, 101, 103, 107)
    one_moved = tree(0, 1, 3, 102.2, 100, 101, 103, 107)
    first_four = speaker_tree.branch_of(linkage, np.arange(8) < 4)
    support = speaker_tree.transfer_support(linkage, iter([linkage, one_moved]))
    assert support[first_four] == pytest.approx(1 - (0 + 1) / 2 / 3)


def test_the_words_that_define_a_cluster_or_a_speaker_are_those_that_differ():
    profiles = three_accents(6)
    effects = contrasts.cluster_effects(profiles, GROUP + 1)
    assert effects[:, :8].min() > 0.2 and effects[:, 8:].max() < 0.05
    deviations = contrasts.deviations(profiles, GROUP == 0, len(GROUP))
    assert deviations[GROUP == 0].mean(0) == pytest.approx(1)
    assert deviations[GROUP > 0, 8:].mean() == pytest.approx(1, abs=0.06)
    assert set(contrasts.largest(deviations[-1], 8)) == set(range(8))


def test_strength_leaves_out_a_reference_speakers_own_zero():
    distances = np.array([[0, 2, 5], [2, 0, 7], [5, 7, 0]])
    assert mean_distance(pd.DataFrame(distances), [0, 1]).tolist() == [2, 2, 6]


def test_the_sketch_gives_a_pairs_distance_on_a_word():
    profiles = three_accents(4)
    codes, steps = contrasts.sketch(profiles, len(GROUP))
    axes, rest = codes[:, 0, :-1].astype(float), codes[:, 0, -1].astype(float)
    pairs = np.triu_indices(len(GROUP), 1)
    estimate = steps[0] * np.sqrt(cdist(axes, axes) ** 2 + rest[:, None] ** 2 + rest**2)[pairs]
    true = profiles.item_distances(profiles, 0)[pairs]
    assert estimate == pytest.approx(true / np.sqrt((true**2).mean()), abs=0.15)


def test_the_explained_share_of_points_on_a_line_is_r_squared():
    x, noise = np.random.default_rng(1).standard_normal((2, 50))
    distances, y = np.abs(x[:, None] - x), x + noise
    check = check_column(distances, pd.Series(y).astype(str), seed=0)
    assert check["explained"] == pytest.approx(pearsonr(x, y)[0] ** 2)
    assert check["kind"] == "number" and check["p_value"] < 0.01


def test_a_column_is_checked_where_it_is_filled_and_only_if_it_could_explain_anything():
    distances = matrix(three_accents(6))
    accent = pd.Series(np.array(["a", "b", "c"])[GROUP]).mask(np.arange(30) < 2)
    check = check_column(distances, accent, seed=0)
    assert (check["speakers"], check["same_neighbour"]) == (28, 1)
    assert check_column(distances, pd.Series(["x", "y"] * 15), seed=0)["p_value"] > 0.05
    for useless in (["same"] * 30, [f"name {n}" for n in range(30)], [None] * 30):
        assert check_column(distances, pd.Series(useless), seed=0) is None
