"""Made-up speakers whose accent, voice and microphone are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi.analysis.projection import nearest
from accentkaldi.metrics.profiles import Profiles
from accentkaldi.reference.accents import Accents
from accentkaldi.reference.factors import AccentFactors
from accentkaldi.reference.parameters import DEFAULTS
from accentkaldi.reference.space import AccentSpace
from accentkaldi.tokens.front_end import FrontEnd
from accentkaldi.tokens.table import Tokens

SPEAKERS, UNITS, WIDTH = 48, 30, 18
ACCENT, HIGH = np.arange(SPEAKERS) % 3, np.arange(SPEAKERS) % 2
PITCH = np.where(HIGH, 210.0, 110.0)


def tokens_of(vectors, features="neural"):
    """Each speaker says a passage of three phones a word."""
    speakers, units = np.indices(vectors.shape[:2]).reshape(2, -1)
    table = {"utterance": speakers, "speaker": speakers, "unit": units, "start": 0, "end": 8}
    table |= {"word": "word", "position": units // 3, "phone": units.astype(str)}
    return Tokens(
        pd.DataFrame(table),
        pd.DataFrame({"slot": np.arange(UNITS) // 3, "word": "word", "phone": range(UNITS)}),
        pd.DataFrame({"pitch": np.resize(PITCH, len(vectors))}),
        vectors.reshape(len(units), -1).astype(np.float32),
        FrontEnd(features=features),
    )


def made_up(random, voice=0.0, microphone=0.0, noise=0.3):
    def draw(*shape):
        return random.standard_normal((*shape, WIDTH))

    sounds = 4 * draw(UNITS) + 0.3 * draw(3, UNITS)[ACCENT] + noise * draw(SPEAKERS, UNITS)
    return sounds + voice * draw(2, UNITS)[HIGH] + microphone * draw(SPEAKERS, 1)


def accents_in(space, tokens):
    return Accents.of(tokens, space.locate(tokens), space.voice)


def profiles_in(space, tokens):
    return accents_in(space, tokens).by_part


def neighbours_alike(profiles, labels):
    return (labels[nearest(profiles.distances(profiles), 10)] == labels[:, None]).mean()


def test_neighbours_follow_accent_through_a_louder_voice_and_microphone():
    vectors = made_up(np.random.default_rng(0), voice=0.6, microphone=1)
    tokens = tokens_of(vectors)
    raw = Profiles.of_units(vectors, tokens.spoken(), np.arange(UNITS) // 3)
    assert neighbours_alike(raw, ACCENT) < 0.6
    assert neighbours_alike(profiles_in(AccentSpace.fit(tokens, DEFAULTS), tokens), ACCENT) > 0.95


def test_a_linear_map_of_the_cepstra_is_no_accent():
    random = np.random.default_rng(1)
    vectors = made_up(random)
    space = AccentSpace.fit(tokens_of(vectors, "mfcc"), DEFAULTS)
    warp = np.eye(2) + 0.1 * random.standard_normal((2, 2))
    warped = (vectors[:1].reshape(-1, 2) @ warp).reshape(1, UNITS, WIDTH)
    both = profiles_in(space, tokens_of(np.concatenate([vectors, warped]), "mfcc"))
    distances = both.distances(both)[-1, :-1]
    assert distances[0] < 0.3 * distances[1:].min()


def test_slow_speech_is_tempo_and_not_a_difference_in_any_word():
    vectors = made_up(np.random.default_rng(2))
    space = AccentSpace.fit(tokens_of(vectors), DEFAULTS)
    twice = tokens_of(vectors[[0, 0]])
    twice = replace(twice, table=twice.table.assign(end=np.where(twice.speaker, 12, 8)))
    assert accents_in(space, twice).tempo == pytest.approx([1, 1.5], rel=1e-3)
    profiles = profiles_in(space, twice)
    assert profiles.distances(profiles)[0, 1] < 0.01


def test_a_unit_that_no_old_speaker_said_sets_nobody_apart():
    vectors = made_up(np.random.default_rng(5))
    fewer = tokens_of(vectors[:, :-1])
    points = AccentSpace.fit(fewer, DEFAULTS).locate(tokens_of(vectors[:1]))
    lengths = np.linalg.norm(points, axis=1)
    assert lengths[-1] < lengths[:-1].min()


def test_the_context_of_a_phone_is_no_accent():
    random = np.random.default_rng(3)
    text = random.integers(2, size=SPEAKERS)
    tokens = tokens_of(made_up(random) + random.standard_normal((2, UNITS, WIDTH))[text])
    assert neighbours_alike(profiles_in(AccentSpace.fit(tokens, DEFAULTS), tokens), text) > 0.95
    words = tokens.table.assign(word=text[tokens.speaker].astype(str))
    tokens = replace(tokens, table=words, units=tokens.units.assign(slot=-1))
    assert neighbours_alike(profiles_in(AccentSpace.fit(tokens, DEFAULTS), tokens), ACCENT) > 0.95


def test_factors_bring_out_a_faint_accent_and_keep_a_copy_at_zero():
    tokens = tokens_of(made_up(np.random.default_rng(4), noise=1))
    accents = accents_in(AccentSpace.fit(tokens, DEFAULTS), tokens)
    profiles, with_copy = accents.by_part, accents.followed_by(accents.select([0]))
    emphasised = AccentFactors.fit(accents, DEFAULTS).emphasise(with_copy, DEFAULTS)
    assert neighbours_alike(emphasised[:-1], ACCENT) > neighbours_alike(profiles, ACCENT)
    assert emphasised.distances(emphasised)[-1, 0] < 0.01
