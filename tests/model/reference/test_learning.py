"""Kernel ridge, word regression and group prediction."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from accentkaldi.analysis import group_prediction
from accentkaldi.analysis.evaluation import correlation
from accentkaldi.analysis.kernel_ridge import KernelRidge
from accentkaldi.analysis.profiles import Profiles
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model import word_regression
from accentkaldi.model.parameters import DEFAULTS
from accentkaldi.model.word_regression import WordRegression

SPEAKERS, WORDS, FORMS = 60, 12, 3
TUNING = {"penalty": DEFAULTS.group_penalty}


def transcribed(seed, spoken_share=0.95):
    """The audio shows a word's form in three dimensions, and noise of its own in all six."""
    random = np.random.default_rng(seed)
    forms = random.integers(FORMS, size=(SPEAKERS, WORDS))
    spoken = random.random(forms.shape) < spoken_share
    noise = random.standard_normal((*forms.shape, 6)) * [0.1, 0.1, 0.1, 0.6, 0.6, 0.6]
    audio = ((np.eye(6)[forms] + noise) * spoken[..., None]).astype(np.float32)
    tables = [1 - np.eye(FORMS, dtype=np.float32)] * WORDS
    words = WordDistances(list(map(str, range(SPEAKERS))), np.where(spoken, forms, -1), tables)
    return Profiles.of_units(audio, spoken, np.arange(WORDS)), words


def with_first_transcript_changed(words):
    forms = words.forms.copy()
    forms[0] = np.where(forms[0] < 0, -1, (forms[0] + 1) % FORMS)
    return replace(words, forms=forms)


def test_weights_are_those_of_ridge_regression_with_and_without_a_speaker():
    random = np.random.default_rng(0)
    x, y, new = random.random((20, 4)), random.random(20), random.random((1, 4))
    used = np.arange(20) != 3
    ridge = KernelRidge.fit(x @ x.T, 0.5, used)
    for without, kept in ((None, used), (np.array([7]), used & (np.arange(20) != 7))):
        expected = Ridge(alpha=0.5).fit(x[kept], y[kept]).predict(new)
        assert ridge.weights(new @ x.T, without) @ y == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("spoken_share", [0.95, 0.6])
def test_unseen_speakers_are_predicted_on_the_scale_of_the_transcripts(spoken_share):
    profiles, words = transcribed(1, spoken_share)
    folds = np.arange(SPEAKERS) % 5
    predicted, true = word_regression.out_of_fold(profiles, words, folds, DEFAULTS), words.mean()
    assert np.isnan(predicted[folds[:, None] != folds]).all()
    assert correlation(predicted, true) > 0.9 > correlation(profiles.distances(profiles), true)
    assert abs(np.nanmean((predicted - true)[np.triu_indices(SPEAKERS, 1)])) < 0.03


def test_no_speakers_transcript_touches_their_own_prediction():
    profiles, words = transcribed(2)
    both, folds = (words, with_first_transcript_changed(words)), np.arange(SPEAKERS) % 5
    a, b = (word_regression.out_of_fold(profiles, w, folds, DEFAULTS) for w in both)
    np.testing.assert_array_equal(a[0], b[0])
    a, b = (
        np.array(WordRegression.fit(profiles, w, DEFAULTS).transcribe(profiles).weights)
        for w in both
    )
    assert a[:, 0] == pytest.approx(b[:, 0], abs=1e-3)
    assert np.abs(a[:, 1:] - b[:, 1:]).max() > 0.05


def test_improved_profiles_follow_transcripts_in_any_unit_and_keep_a_copy_at_zero():
    profiles, words = transcribed(3)
    with_copy, results = profiles[[*range(SPEAKERS), 0]], []
    for unit in (1, 40):
        model = WordRegression.fit(
            profiles, replace(words, tables=[unit * words.tables[0]] * 12), DEFAULTS
        )
        improved = model.transcribe(with_copy).improve(with_copy, np.arange(SPEAKERS), DEFAULTS)
        results.append(improved.distances(improved))
    assert results[0] == pytest.approx(results[1], abs=0.01)
    assert results[0][0, -1] < 0.01
    before = correlation(profiles.distances(profiles), words.mean())
    assert correlation(results[0][:-1, :-1], words.mean()) > before + 0.2


def labelled(seed, separation, sizes):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    points = separation * np.eye(40)[labels] + random.standard_normal((len(labels), 40))
    return points @ points.T / 400, labels


@pytest.mark.parametrize("separation", [0, 1.5, 5])
def test_probabilities_are_calibrated(separation):
    kernel, labels = labelled(4, separation, (150, 100, 50))
    probabilities = group_prediction.out_of_fold(kernel, labels, 3, seed=0, **TUNING)
    accuracy = (probabilities.argmax(1) == labels).mean()
    assert accuracy == pytest.approx({0: 0.4, 1.5: 0.72, 5: 1}[separation], abs=0.1)
    assert group_prediction.calibration_error(probabilities, labels) < 0.1


def test_a_few_speakers_give_no_certainty():
    kernel, labels = labelled(5, 20, (3, 3))
    probabilities = group_prediction.out_of_fold(kernel, labels, 2, seed=0, **TUNING)
    assert (probabilities.argmax(1) == labels).all()
    assert probabilities.max() < 0.98


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.tile([0.9, 0.1], (20, 1))
    assert group_prediction.calibration_error(probabilities, np.arange(20) % 2) == pytest.approx(
        0.4
    )
