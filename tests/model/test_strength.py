"""Made-up speakers in a made-up room, which moves each sound and adds noise to it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi import Parameters, Reference
from accentkaldi.corpus.utterances import Corpus, Utterance
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.distance import AcousticDistance
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.standard import TokenDistance
from accentkaldi.model.strength import StrengthScorer, percentiles
from accentkaldi.model.tokens.table import AugmentedTokens, Tokens

SIZE, UNITS, WIDTH = 60, 60, 24
SMALL = Parameters(axes=12)
FIXED = np.random.default_rng(0)
SOUNDS, ACCENT, DIALECT = FIXED.standard_normal((3, UNITS, WIDTH))
HISS = FIXED.standard_normal(WIDTH)
# A real room moves all sounds along the same few directions, some further than others.
ECHO = FIXED.standard_normal((UNITS, 4)) @ FIXED.standard_normal((4, WIDTH)) / 2
IS_LEARNER = np.arange(SIZE) % 2


def spoken(seed):
    noise = np.random.default_rng(seed).standard_normal((SIZE, UNITS, WIDTH))
    return 6 * SOUNDS + 0.6 * IS_LEARNER[:, None, None] * ACCENT + 0.5 * noise


def degraded(vectors, amount, seed):
    noise = np.random.default_rng(seed).standard_normal(vectors.shape)
    return vectors + np.reshape(amount, (-1, 1, 1)) * (0.6 * ECHO + HISS + 0.7 * noise)


def corpus_of(vectors, prefix):
    names = [f"{prefix}{number:02}" for number in range(len(vectors))]
    units = pd.DataFrame(
        {"slot": np.arange(UNITS) // 2, "phone": (np.arange(UNITS) % 9).astype(str)}
    )
    units["word"] = "w" + units["slot"].astype(str)
    table = pd.DataFrame({"speaker": names}).merge(units.reset_index(names="unit"), "cross")
    table = table.assign(utterance=table["speaker"], position=table["slot"], start=0, end=8)
    voices = pd.DataFrame({"pitch": 150.0, "snr_db": 30.0}, names)
    text = tuple(units["word"][::2])
    utterances = [Utterance(name, name, name, name, "", 0, 9, text, name, 1) for name in names]
    corpus = Corpus(utterances, 16000, reference_speakers=tuple(names[::2]))
    return corpus, Tokens(table, units, voices, vectors.reshape(-1, WIDTH))


@pytest.fixture(scope="module")
def training():
    corpus, tokens = corpus_of(spoken(1), "old")
    copied = degraded(spoken(1), np.linspace(0, 1.3, SIZE), 2).reshape(-1, WIDTH)
    names = ("copy " + tokens.table["speaker"]).to_numpy(str)
    return corpus, replace(
        tokens, augmentations=AugmentedTokens(np.arange(len(copied)), names, copied)
    )


def test_augmentations_take_the_room_out_and_leave_the_accent(training):
    def room_beside_accent(tokens):
        model = AccentModel.fit(tokens, SMALL)
        clean, noisy = (
            model.measure(corpus_of(vectors, "new")[1])[1].coordinates.astype(float)
            for vectors in (spoken(3), degraded(spoken(3), 1, 4))
        )
        accent = clean[1::2].mean(0) - clean[::2].mean(0)
        return np.square((noisy - clean).mean(0)).sum() / np.square(accent).sum()

    assert room_beside_accent(replace(training[1], augmentations=None)) > 0.7
    assert room_beside_accent(training[1]) < 0.2


def test_a_poor_recording_leaves_strength_where_it_was(training):
    def rise(reference):
        clean, noisy = (
            reference.measure(*corpus_of(vectors, "new")).speakers["strength"][SIZE:].to_numpy()
            for vectors in (spoken(3), degraded(spoken(3), 1, 4))
        )
        return (noisy - clean)[::2].mean() / (clean[1::2].mean() - clean[::2].mean())

    reference = Reference.fit(*training, None, SMALL)
    uncorrected = replace(reference, scorer=replace(reference.scorer, weights=np.zeros(4)))
    assert rise(uncorrected) > 1
    # The correction is linear, and independent noise lengthens a distance in quadrature.
    assert abs(rise(reference)) < 0.2


@pytest.fixture(scope="module")
def scorer(training):
    corpus, tokens = training
    standard = pd.Index(corpus.reference_speakers)
    return StrengthScorer.fit(PhoneModel.fit(tokens, SMALL), tokens, standard, None, SMALL)


def test_the_standard_is_at_1_and_each_of_them_is_left_out_of_it(training, scorer):
    corpus, tokens = training

    def mean(tokens, standard):
        return scorer.score(scorer.by_speaker(tokens, standard))[::2].mean()

    assert mean(tokens, corpus.reference_speakers) == pytest.approx(1)
    assert mean(corpus_of(spoken(3), "new")[1], ()) == pytest.approx(1, abs=0.02)
    assert mean(tokens, ()) < mean(tokens, corpus.reference_speakers) - 0.01


def test_leaving_a_speaker_out_of_the_standard_is_exact(training, scorer):
    corpus, tokens = training
    phones, (first, *others) = scorer.distance.phones, corpus.reference_speakers
    residuals, own = phones.residuals(tokens), tokens.said_by([first])
    without = TokenDistance.fit(phones, tokens, pd.Index(others), SMALL).standard
    left_out = scorer.distance.standard.expected(residuals, tokens.speaker, own)
    refitted = without.expected(residuals, tokens.speaker, np.zeros_like(own))
    assert left_out[own] == pytest.approx(refitted[own], abs=1e-4)


def test_percentiles_are_read_off_the_quantiles(scorer):
    strength = pd.Series([0.5, 1.25, 1.75, 3, np.nan])
    quantiles = np.linspace([1.01, 1.51], [1.99, 2.49], 99).T
    found = percentiles(replace(scorer, quantiles=quantiles), strength)
    assert found[:4].to_numpy().tolist() == [[0, 0], [25, 0], [75, 25], [100, 100]]
    assert found[4:].isna().all(axis=None)
    assert percentiles(scorer, strength).isna().all(axis=None)


@pytest.mark.parametrize("careless", [0, 1])
def test_distances_are_stretched_only_where_an_accent_comes_with_long_residuals(careless):
    noise = careless * IS_LEARNER[:, None, None] * (spoken(5) - spoken(6))
    accent = np.where(IS_LEARNER, 0, -0.6 * (1 - careless))[:, None, None] * DIALECT
    tokens = corpus_of(spoken(1) + noise + accent, "old")[1]
    speakers = AccentModel.fit(tokens, SMALL).measure(tokens)[1]
    assert (AcousticDistance.fit(speakers, None, SMALL).power > 0.5) == bool(careless)
