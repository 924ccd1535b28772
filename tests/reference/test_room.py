"""Made-up speakers in a made-up room, which moves each sound and adds noise to it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi import Parameters, Reference
from accentkaldi.corpus.utterances import Corpus, Utterance
from accentkaldi.reference.accents import Accents
from accentkaldi.reference.excess import Excess
from accentkaldi.reference.factors import AccentFactors
from accentkaldi.reference.space import AccentSpace
from accentkaldi.reference.wear import Wear
from accentkaldi.tokens.table import Copies, Tokens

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
def landmarks():
    corpus, tokens = corpus_of(spoken(1), "old")
    copied = degraded(spoken(1), np.linspace(0, 1.3, SIZE), 2).reshape(-1, WIDTH)
    names = ("copy " + tokens.table["speaker"]).to_numpy(str)
    return corpus, replace(tokens, copies=Copies(np.arange(len(copied)), names, copied))


def test_the_copies_take_the_room_out_and_leave_the_accent(landmarks):
    def room_beside_accent(tokens):
        space = AccentSpace.fit(tokens, SMALL)
        clean, noisy = (
            own.by_unit(space.locate(own))
            for own in (corpus_of(v, "new")[1] for v in (spoken(3), degraded(spoken(3), 1, 4)))
        )
        accent = clean[1::2].mean(0) - clean[::2].mean(0)
        return np.square((noisy - clean).mean(0)).sum() / np.square(accent).sum()

    assert room_beside_accent(replace(landmarks[1], copies=None)) > 0.7
    assert room_beside_accent(landmarks[1]) < 0.05


def test_a_poor_recording_leaves_strength_where_it_was(landmarks):
    def rise(reference):
        clean, noisy = (
            reference.measure(*corpus_of(vectors, "new")).speakers["strength"][SIZE:].to_numpy()
            for vectors in (spoken(3), degraded(spoken(3), 1, 4))
        )
        return (noisy - clean)[::2].mean() / (clean[1::2].mean() - clean[::2].mean())

    reference = Reference.fit(*landmarks, None, SMALL)
    uncorrected = replace(reference, yardstick=replace(reference.yardstick, wear=Wear()))
    assert rise(uncorrected) > 0.2
    assert abs(rise(reference)) < 0.08


def test_wear_is_fitted_and_undone_by_its_closed_form():
    random = np.random.default_rng(0)
    true, wear = random.uniform(1, 3, 4000), random.uniform(0, 1, 4000)
    heard = 1 + (true - 1) * (1 - 0.3 * wear) + 0.4 * wear
    fitted = Wear.fit(0, np.arange(4000), true, heard, wear)
    tokens = Tokens(pd.DataFrame({"utterance": range(4000)}), pd.DataFrame(), pd.DataFrame())
    assert (fitted.adding, fitted.hiding) == pytest.approx((0.4, 0.3), abs=0.005)
    assert fitted.corrected(tokens, heard, wear) == pytest.approx(true, abs=0.01)


@pytest.mark.parametrize("slow", [IS_LEARNER, 1 - IS_LEARNER])
def test_slow_speech_stretches_distances_only_where_it_goes_with_a_strong_accent(slow):
    vectors = spoken(1) + IS_LEARNER[:, None, None] * (spoken(5) - spoken(6))
    tokens = corpus_of(vectors, "old")[1]
    tokens = replace(tokens, table=tokens.table.assign(end=8 + 3 * slow[tokens.speaker]))
    space = AccentSpace.fit(tokens, SMALL)
    factors = AccentFactors.fit(Accents.of(tokens, space.locate(tokens), space.voice), SMALL)
    assert (factors.powers[1] > 0) == bool(slow[1])


def test_only_a_speaker_less_clear_than_the_landmarks_gets_excess_strength():
    random, speaker = np.random.default_rng(0), np.arange(40).repeat(100)
    strength = np.linspace(1, 3, 40)
    clarity = 0.8 - 0.1 * strength[speaker] + random.normal(0, 0.05, 4000)
    excess = Excess.fit(clarity, speaker, strength, weight=1)
    new = 0.8 - 0.1 * np.array([1, 2.5, 5]).repeat(100) + random.normal(0, 0.05, 300)
    assert excess.of(new, speaker[:300]).reshape(3, -1).mean(1) == pytest.approx([0, 0, 2], abs=0.2)
