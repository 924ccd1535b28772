"""Made-up speakers whose accent, voice and microphone are known."""

from dataclasses import replace

import numpy as np
import pytest

from accentkaldi.analysis.accent_factors import AccentFactors
from accentkaldi.analysis.accent_space import AccentSpace, speaker_tempo, without_voice
from accentkaldi.analysis.projection import nearest
from accentkaldi.analysis.tokens import Tokens
from accentkaldi.metrics.profiles import Profiles

SPEAKERS, UNITS, WIDTH = 48, 30, 18
ACCENT, HIGH = np.arange(SPEAKERS) % 3, np.arange(SPEAKERS) % 2
PITCH = np.where(HIGH, 210.0, 110.0)


def tokens_of(vectors, cepstra=0):
    speakers, units = np.indices(vectors.shape[:2]).reshape(2, -1)
    rows = vectors.reshape(len(units), -1).astype(np.float32)
    contexts = np.empty((0, len(units)), str)
    durations = np.full(len(units), 8)
    return Tokens(rows, durations, speakers, units, vectors.shape[:2], contexts, cepstra)


def made_up(random, voice=0.0, microphone=0.0, noise=0.3):
    def draw(*shape):
        return random.standard_normal((*shape, WIDTH))

    sounds = 4 * draw(UNITS) + 0.3 * draw(3, UNITS)[ACCENT] + noise * draw(SPEAKERS, UNITS)
    return sounds + voice * draw(2, UNITS)[HIGH] + microphone * draw(SPEAKERS, 1)


def profiles_in(space, tokens):
    coordinates, spoken = tokens.by_unit(space.locate(tokens)), tokens.spoken()
    tempo = speaker_tempo(coordinates, spoken)
    accents = without_voice(coordinates, space.voice, tempo[:, None])
    return Profiles.of_units(accents, spoken, np.arange(UNITS) // 3)


def neighbours_alike(profiles, labels):
    return (labels[nearest(profiles.distances(profiles), 10)] == labels[:, None]).mean()


def test_neighbours_follow_accent_through_a_louder_voice_and_microphone():
    vectors = made_up(np.random.default_rng(0), voice=0.6, microphone=1)
    tokens = tokens_of(vectors)
    raw = Profiles.of_units(vectors, tokens.spoken(), np.arange(UNITS) // 3)
    assert neighbours_alike(raw, ACCENT) < 0.6
    assert neighbours_alike(profiles_in(AccentSpace.fit(tokens, PITCH), tokens), ACCENT) > 0.95


def test_a_linear_map_of_the_cepstra_is_no_accent():
    random = np.random.default_rng(1)
    vectors = made_up(random)
    space = AccentSpace.fit(tokens_of(vectors, cepstra=6), PITCH)
    warp = np.eye(6) + 0.05 * random.standard_normal((6, 6))
    warped = (vectors[:1].reshape(-1, 6) @ warp).reshape(1, UNITS, WIDTH)
    both = profiles_in(space, tokens_of(np.concatenate([vectors, warped]), cepstra=6))
    distances = both.distances(both)[-1, :-1]
    assert distances[0] < 0.3 * distances[1:].min()


def test_slow_speech_is_tempo_and_not_a_difference_in_any_word():
    vectors = made_up(np.random.default_rng(2))
    space = AccentSpace.fit(tokens_of(vectors), PITCH)
    twice = tokens_of(vectors[[0, 0]])
    twice = replace(twice, durations=np.where(twice.speakers, 12, 8))
    coordinates = twice.by_unit(space.locate(twice))
    assert speaker_tempo(coordinates, twice.spoken()) == pytest.approx([1, 1.5], rel=1e-4)
    profiles = profiles_in(space, twice)
    assert profiles.distances(profiles)[0, 1] < 0.01


def test_a_unit_that_no_old_speaker_said_sets_nobody_apart():
    vectors = made_up(np.random.default_rng(5))
    fewer = replace(tokens_of(vectors[:, :-1]), shape=(SPEAKERS, UNITS))
    points = AccentSpace.fit(fewer, PITCH).locate(tokens_of(vectors[:1]))
    lengths = np.linalg.norm(points, axis=1)
    assert lengths[-1] < lengths[:-1].min()


def test_the_context_of_a_phone_is_no_accent():
    random = np.random.default_rng(3)
    text = random.integers(2, size=SPEAKERS)
    tokens = tokens_of(made_up(random) + random.standard_normal((2, UNITS, WIDTH))[text])
    assert neighbours_alike(profiles_in(AccentSpace.fit(tokens, PITCH), tokens), text) > 0.95
    keys = [f"{unit} in {text[s]}" for s, unit in zip(tokens.speakers, tokens.units, strict=True)]
    tokens = replace(tokens, contexts=np.array([keys]))
    assert neighbours_alike(profiles_in(AccentSpace.fit(tokens, PITCH), tokens), ACCENT) > 0.95


def test_factors_bring_out_a_faint_accent_and_keep_a_copy_at_zero():
    tokens = tokens_of(made_up(np.random.default_rng(4), noise=1))
    profiles = profiles_in(AccentSpace.fit(tokens, PITCH), tokens)
    factors = AccentFactors.fit(profiles.similarities(profiles), profiles.mean_lengths())
    with_copy = profiles[[*range(SPEAKERS), 0]]
    scores = factors.scores(with_copy.similarities(profiles))
    emphasised = factors.emphasise(with_copy, scores, np.ones(SPEAKERS + 1))
    assert neighbours_alike(emphasised[:-1], ACCENT) > neighbours_alike(profiles, ACCENT)
    assert emphasised.distances(emphasised)[-1, 0] < 0.01
