from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVR

from accentkaldi.analysis.evaluation import correlation, speaker_folds
from accentkaldi.metrics import pair_features
from accentkaldi.metrics.gaussians import Gaussians
from accentkaldi.metrics.structure import structure
from accentkaldi.structures import svr
from accentkaldi.structures.pair_prediction import (
    Sample,
    both_features,
    predict_unseen,
    swept_kernels,
)

SPEAKERS, UNITS = 30, 12


@pytest.fixture
def corpus():
    """Models that vary along one accent, which units were spoken, and the true distances."""
    rng = np.random.default_rng(0)
    accent = rng.standard_normal(SPEAKERS)
    usual, shift = rng.standard_normal((2, UNITS, 3, 4))
    mean = 2 * usual + np.multiply.outer(accent, shift) / 2
    mean += 0.1 * rng.standard_normal(mean.shape)
    models = Gaussians(mean, rng.uniform(0.9, 1.1, mean.shape))
    return models, rng.random((SPEAKERS, UNITS)) > 0.03, abs(accent - accent[:, None])


def prepared(corpus, band=UNITS):
    models, spoken, reference = corpus
    sample = Sample.draw(reference, speaker_folds(SPEAKERS, 0), 300, 0)
    features = both_features(models, spoken, band, sample.pairs)
    return sample, features, svr.rbf(svr.squared_distances(features, sample.pairs))


def test_it_agrees_with_scikit_learns_own_kernel(corpus, monkeypatch):
    monkeypatch.setattr(pair_features, "FEATURES_AT_ONCE", 25)
    monkeypatch.setattr(svr, "MOST_ROWS", 37)
    sample, features, kernel = prepared(corpus)
    train, test = np.arange(200), np.arange(200, 300)
    model = svr.Svr.fit(kernel, sample.distances, train)
    ours = model.predict_pairs(features, sample.pairs, sample.pairs[test])

    x, y = np.hstack([block(sample.pairs) for block in features]), sample.distances[train]
    theirs = SVR(kernel="rbf", gamma=svr.GAMMA, C=svr.COST, epsilon=svr.EPSILON)
    theirs.fit(x[train], (y - y.mean()) / y.std())
    expected = y.mean() + y.std() * theirs.predict(x[test])
    np.testing.assert_allclose(ours, np.maximum(expected, 0), atol=5e-3)


def test_the_quick_prediction_of_many_pairs_is_close_to_the_exact_one(corpus, monkeypatch):
    monkeypatch.setattr(svr, "EXACT_DIRECTIONS", 8)
    monkeypatch.setattr(svr, "ROWS_IN_CACHE", 70)
    sample, features, kernel = prepared(corpus)
    model = svr.Svr.fit(kernel, sample.distances, np.arange(200))
    given = features, sample.pairs, sample.pairs[200:]
    exact = model.predict_pairs(*given)
    assert np.std(model.predict_many(*given) - exact) < 0.02 * exact.std()


def test_a_band_holds_the_edges_near_the_diagonal(corpus):
    models = corpus[0]
    edges = pair_features.structure_edges(models, np.ones((SPEAKERS, UNITS), bool), 2)
    matrix = structure(models[3])
    matrix /= matrix[np.triu_indices(UNITS, 1)].mean()
    np.testing.assert_allclose(edges[3], [*matrix.diagonal(1), *matrix.diagonal(2)], rtol=1e-5)


def test_a_unit_that_was_not_spoken_has_no_say(corpus):
    models, spoken, reference = corpus
    garbled = replace(models, mean=np.where(spoken[..., None, None], models.mean, 99))
    np.testing.assert_array_equal(prepared(corpus)[2], prepared((garbled, spoken, reference))[2])


def test_the_sweep_gives_the_kernel_of_each_band(corpus):
    pairs = prepared(corpus)[0].pairs
    for method, band, kernel in swept_kernels(*corpus[:2], [1, 4, UNITS - 1], pairs):
        if method == "both":
            np.testing.assert_allclose(kernel, prepared(corpus, band)[2], atol=1e-5)


def test_unseen_speakers_are_predicted_without_their_transcripts(corpus):
    sample, features, kernel = prepared(corpus)
    predicted = predict_unseen(sample, features, kernel)
    assert correlation(predicted, corpus[2]) > 0.9
    assert (np.isfinite(predicted) == (sample.folds == sample.folds[:, None])).all()

    touched = (sample.folds[sample.pairs] == 0).any(1)
    spoiled = replace(sample, distances=np.where(touched, 50, sample.distances))
    own = np.ix_(sample.folds == 0, sample.folds == 0)
    np.testing.assert_array_equal(predict_unseen(spoiled, features, kernel)[own], predicted[own])


def test_all_pairs_can_be_used(corpus):
    sample = Sample.draw(corpus[2], speaker_folds(SPEAKERS, 0), 0, 0)
    assert len(np.unique(sample.pairs, axis=0)) == SPEAKERS * (SPEAKERS - 1) // 2
    assert (np.diff(sample.halves[np.argsort(sample.distances)]) != 0).all()


def test_identical_transcripts_give_a_constant(corpus):
    sample, features, kernel = prepared((*corpus[:2], np.zeros((SPEAKERS, SPEAKERS))))
    assert np.nanmax(predict_unseen(sample, features, kernel)) == 0
