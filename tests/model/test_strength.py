"""Made-up speakers in a made-up room, which moves each sound and adds noise to it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi import Parameters, Reference
from accentkaldi.corpus.utterances import Corpus, Utterance
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.distance import Emphasis
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.strength import Distortion, StrengthScorer
from accentkaldi.model.tokens.table import AugmentedTokens, Tokens

SIZE, UNITS, WIDTH = 60, 60, 24
SMALL = Parameters(axes=20)
FIXED = np.random.default_rng(0)
SOUNDS, ACCENT, ROOM = FIXED.standard_normal((3, UNITS, WIDTH))
HISS = FIXED.standard_normal(WIDTH)
IS_LEARNER = np.arange(SIZE) % 2


def spoken(seed):
    noise = np.random.default_rng(seed).standard_normal((SIZE, UNITS, WIDTH))
    return 6 * SOUNDS + 0.6 * IS_LEARNER[:, None, None] * ACCENT + 0.5 * noise


def degraded(vectors, amount, seed):
    noise = np.random.default_rng(seed).standard_normal(vectors.shape)
    return vectors + np.reshape(amount, (-1, 1, 1)) * (0.6 * ROOM + HISS + 0.4 * noise)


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
    uncorrected = replace(reference, scorer=replace(reference.scorer, degradation=Distortion(0)))
    assert rise(uncorrected) > 1
    assert abs(rise(reference)) < 0.2


def test_a_distortion_is_undone_by_its_closed_form():
    true, level = np.random.default_rng(0).uniform([1, 0], [3, 2], (100, 2)).T
    heard = 1 + (true - 1) * (1 - 0.3 * level / 2) + 0.4 * level / 2
    assert Distortion(5, 2, adding=0.4, hiding=0.3).undone(heard, 5 + level) == pytest.approx(true)


@pytest.mark.parametrize("slow", [IS_LEARNER, 1 - IS_LEARNER])
def test_slow_speech_stretches_distances_only_where_it_goes_with_a_strong_accent(slow):
    vectors = spoken(1) + IS_LEARNER[:, None, None] * (spoken(5) - spoken(6))
    tokens = corpus_of(vectors, "old")[1]
    tokens = replace(tokens, table=tokens.table.assign(end=8 + 3 * slow[tokens.speaker]))
    speakers = AccentModel.fit(tokens, SMALL).measure(tokens)[1]
    assert (Emphasis.fit(speakers, 1, SMALL).powers[1] > 0) == bool(slow[1])


def test_a_corpus_refines_an_extractors_strength_only_in_new_words(training):
    corpus, tokens = training
    phones = PhoneModel.fit(tokens, SMALL)
    start = StrengthScorer.fit(phones, tokens, pd.Index(corpus.reference_speakers), None, SMALL)
    assert start.refined(phones, tokens, SMALL)[0] is start

    # The same phones in another order, which some speakers mispronounce in no one direction.
    careless, random = np.arange(SIZE) % 3 == 0, np.random.default_rng(0)
    vectors = spoken(3) + careless[:, None, None] * random.standard_normal((SIZE, UNITS, WIDTH))
    new = corpus_of(vectors, "new")[1]
    order = np.arange(SIZE * UNITS).reshape(SIZE, -1)[:, ::-1].ravel()
    new = replace(
        new, table=new.table.iloc[order].reset_index(drop=True), vectors=new.vectors[order]
    )
    refined, standard = start.refined(phones.adapted(new, SMALL), new, SMALL)
    before, after = (s.score(new, standard).reshape(SIZE, -1).mean(1) for s in (start, refined))
    assert after.mean() == pytest.approx(before.mean(), abs=0.02)
    assert np.corrcoef(after, careless)[0, 1] > np.corrcoef(before, careless)[0, 1] + 0.1
