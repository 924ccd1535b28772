"""Made-up speakers whose accent, voice and microphone are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from accentkaldi.analysis.profiles import Profiles
from accentkaldi.analysis.projection import nearest
from accentkaldi.model import contexts
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.distance import AcousticDistance
from accentkaldi.model.factors import FactorModel
from accentkaldi.model.parameters import DEFAULTS
from accentkaldi.model.residuals import Residuals
from accentkaldi.model.tokens.front_end import FrontEnd
from accentkaldi.model.tokens.table import Tokens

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
        pd.DataFrame(
            {"slot": np.arange(UNITS) // 3, "word": "word", "phone": np.arange(UNITS).astype(str)}
        ),
        pd.DataFrame({"pitch": np.resize(PITCH, len(vectors))}),
        vectors.reshape(len(units), -1).astype(np.float32),
        FrontEnd(features=features),
    )


def made_up(random, voice=0.0, microphone=0.0, noise=0.3):
    def draw(*shape):
        return random.standard_normal((*shape, WIDTH))

    sounds = 4 * draw(UNITS) + 0.3 * draw(3, UNITS)[ACCENT] + noise * draw(SPEAKERS, UNITS)
    return sounds + voice * draw(2, UNITS)[HIGH] + microphone * draw(SPEAKERS, 1)


def accents_in(model, tokens):
    return model.measure(tokens)[1]


def profiles_in(model, tokens):
    return accents_in(model, tokens).by_item


def neighbours_alike(profiles, labels):
    return (labels[nearest(profiles.distances(profiles), 10)] == labels[:, None]).mean()


def test_neighbours_follow_accent_through_a_louder_voice_and_microphone():
    vectors = made_up(np.random.default_rng(0), voice=0.6, microphone=1)
    tokens = tokens_of(vectors)
    raw = Profiles.of_units(vectors, np.ones(vectors.shape[:2], bool), np.arange(UNITS) // 3)
    assert neighbours_alike(raw, ACCENT) < 0.6
    assert neighbours_alike(profiles_in(AccentModel.fit(tokens, DEFAULTS), tokens), ACCENT) > 0.95


def test_a_linear_map_of_the_cepstra_is_no_accent():
    random = np.random.default_rng(1)
    vectors = made_up(random)
    model = AccentModel.fit(tokens_of(vectors, "mfcc"), DEFAULTS)
    warp = np.eye(2) + 0.1 * random.standard_normal((2, 2))
    warped = (vectors[:1].reshape(-1, 2) @ warp).reshape(1, UNITS, WIDTH)
    both = profiles_in(model, tokens_of(np.concatenate([vectors, warped]), "mfcc"))
    distances = both.distances(both)[-1, :-1]
    assert distances[0] < 0.3 * distances[1:].min()


def test_slow_speech_is_tempo_and_not_a_difference_in_any_word():
    vectors = made_up(np.random.default_rng(2))
    model = AccentModel.fit(tokens_of(vectors), DEFAULTS)
    twice = tokens_of(vectors[[0, 0]])
    twice = replace(twice, table=twice.table.assign(end=np.where(twice.speaker, 12, 8)))
    assert accents_in(model, twice).tempo == pytest.approx([1, 1.5], rel=1e-3)
    profiles = profiles_in(model, twice)
    assert profiles.distances(profiles)[0, 1] < 0.01


def test_a_phone_that_no_training_speaker_said_sets_nobody_apart():
    vectors = made_up(np.random.default_rng(5))
    model = AccentModel.fit(tokens_of(vectors[:, :-1]), DEFAULTS)
    residuals = model.phones.residuals(tokens_of(vectors[:1]))
    assert not residuals.points[-1].any() and residuals.points[:-1].any(1).all()


def test_the_context_of_a_phone_is_no_accent():
    random = np.random.default_rng(3)
    text = random.integers(2, size=SPEAKERS)
    tokens = tokens_of(made_up(random) + random.standard_normal((2, UNITS, WIDTH))[text])
    assert neighbours_alike(profiles_in(AccentModel.fit(tokens, DEFAULTS), tokens), text) > 0.95
    words = tokens.table.assign(word=text[tokens.speaker].astype(str))
    tokens = replace(tokens, table=words, units=tokens.units.assign(slot=-1))
    assert neighbours_alike(profiles_in(AccentModel.fit(tokens, DEFAULTS), tokens), ACCENT) > 0.95


def test_factors_bring_out_a_faint_accent_and_keep_a_copy_at_zero():
    tokens = tokens_of(made_up(np.random.default_rng(4), noise=1))
    accents = accents_in(AccentModel.fit(tokens, DEFAULTS), tokens)
    profiles, with_copy = accents.by_item, accents.followed_by(accents.select([0]))
    joined = AcousticDistance.fit(accents, None, DEFAULTS)(with_copy)
    assert neighbours_alike(joined[:-1], ACCENT) > neighbours_alike(profiles, ACCENT)
    assert joined.distances(joined)[-1, 0] < 0.01


def test_the_posterior_is_that_of_a_gaussian_given_each_phones_mean():
    random, phones, width, factors = np.random.default_rng(0), 4, 5, 3
    loadings = random.standard_normal((phones, width, factors)).astype(np.float32)
    model = FactorModel(loadings, np.ones(factors), np.ones(phones), 2, 0.1, 9)
    phone, points = np.repeat([0, 1, 3], [1, 2, 7]), random.standard_normal((10, width + 1))
    found = model.measure(Residuals(points, None, None, phone, None, None), np.zeros(10, int))

    means = pd.DataFrame(points[:, :-1]).groupby(phone).mean().to_numpy().ravel()
    stacked = loadings[[0, 1, 3]].reshape(-1, factors)
    noise = np.diag(np.repeat(2 * (1 / np.array([1, 2, 7]) + 0.1), width))
    gain = stacked.T @ np.linalg.inv(stacked @ stacked.T + noise)
    assert found.vectors[0] == pytest.approx(gain @ means, abs=1e-4)
    assert found.variance[0] == pytest.approx(1 - np.trace(gain @ stacked) / factors, abs=1e-4)


def test_little_speech_shows_as_posterior_variance():
    tokens = tokens_of(made_up(np.random.default_rng(6)))
    model = AccentModel.fit(tokens, DEFAULTS)
    variances = [
        accents_in(model, tokens.where(tokens.unit < n)).points[:, -2].mean() for n in (2, 9, 30)
    ]
    assert 1 > variances[0] > variances[1] > variances[2] > 0


def test_the_contexts_effects_are_those_of_ridge_regression():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"phone": random.choice(list("abc"), 300), "utterance": "u", "word": "w"})
    said, values = contexts.contexts_of(table, {}), random.standard_normal((300, 2))
    names = contexts.shared(said, np.zeros(300), 1)
    effects, _ = contexts.fit_effects(names, [], said, values, prior=5)
    ridge = Ridge(5, fit_intercept=False).fit(contexts.design(names, said).toarray(), values)
    assert effects == pytest.approx(ridge.coef_.T, abs=1e-4)


def test_an_adapted_model_finds_an_accent_that_its_extractor_never_heard():
    random = np.random.default_rng(7)
    vectors = made_up(random)
    start = AccentModel.fit(tokens_of(vectors), DEFAULTS)
    is_new = np.arange(SPEAKERS) < 12
    new = np.tile(vectors[::3], (3, 1, 1)) + 0.3 * random.standard_normal(vectors.shape)
    tokens = tokens_of(new + 0.3 * is_new[:, None, None] * random.standard_normal((UNITS, WIDTH)))

    def separation(model):
        found = accents_in(model, tokens).vectors
        return np.linalg.norm(found[is_new].mean(0) - found[~is_new].mean(0)) / found[~is_new].std()

    assert separation(start.adapted(tokens, DEFAULTS)) > 2 * separation(start)


def test_an_extractor_compares_accents_and_not_the_words_that_they_say():
    """Two accents say one text. More speakers of the first say words that sound otherwise."""
    random, group = np.random.default_rng(0), np.arange(SPEAKERS) % 3
    sounds, words, habits = random.standard_normal((3, UNITS, WIDTH))
    phone = tokens_of(made_up(random)).units["phone"].factorize()[0]
    accents = 0.5 * (group == 1)[:, None, None] * habits[phone]

    def spoken():
        return 4 * sounds + accents + 0.3 * random.standard_normal(accents.shape)

    model = AccentModel.fit(tokens_of(spoken()), DEFAULTS)
    found = accents_in(model, tokens_of(spoken() + 0.5 * (group == 2)[:, None, None] * words))

    def same_over_other(speakers):
        first, other, second = (speakers.coordinates[group == g].mean(0) for g in range(3))
        return np.square(first - second).sum() / np.square(first - other).sum()

    assert same_over_other(found) > 0.5
    assert same_over_other(model.in_any_words(found)) < 0.1
