"""What else can differ between groups: measuring it, naming it, and matching on it."""

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

from accentkaldi import demo
from accentkaldi.analysis.confounds import (
    LEAST,
    QUALITY,
    confound,
    sensitivities,
    text_bits,
    text_gaps,
)
from accentkaldi.analysis.members import Members
from accentkaldi.analysis.speaker_sets import plan_sets
from accentkaldi.corpus.audio import quality
from accentkaldi.metrics.cross_entropy import BITS_PER_NAT
from accentkaldi.metrics.tied_gaussians import TiedGaussians
from accentkaldi.model.tokens import degradation
from accentkaldi.model.tokens.voice import spectra_at, voice_sizes

RATE = 16000


@pytest.fixture(scope="module")
def speech():
    samples, rate = soundfile.read(demo.AUDIO / "american_m1.ogg", dtype="float32")
    return soxr.resample(samples, rate, RATE)[: 8 * RATE]


def conditions(samples):
    powers = quality.band_powers(samples, RATE)
    measured = quality.noise_db(powers), quality.reverberation(powers)
    return np.array([*measured, quality.clipping(samples)])


@pytest.mark.parametrize(
    ("step", "column"),
    [(degradation.add_noise, 0), (degradation.reverberate, 1), (degradation.clip, 2)],
)
def test_each_degradation_shows_in_its_own_measure(speech, step, column):
    changed = [conditions(step(speech, RATE, np.random.default_rng(seed))) for seed in range(4)]
    rises = (np.mean(changed, 0) - conditions(speech)) / LEAST[:3].to_numpy()
    assert rises[column] > 1 and rises.argmax() == column


def test_speech_that_is_played_faster_has_a_smaller_voice(speech):
    times = np.linspace(0.5, 7.5, 200)
    speeds = np.array([1, 1, 1, 1.16, 0.88])
    spectra = [spectra_at(soxr.resample(speech, RATE * s, RATE), RATE, times / s) for s in speeds]
    sizes = voice_sizes(np.array(spectra), np.ones((5, len(times)), bool))
    assert sizes == pytest.approx(1 / speeds, abs=0.025)


def test_tied_gaussians_have_the_cross_entropy_of_their_closed_form():
    points = np.zeros((4, 1, 3))
    points[2:, 0] = [3, 4, 1]
    sets = np.array([[[1, 1, 0, 0], [0, 0, 1, 1]]], float)
    bits = TiedGaussians(points, variance=2).cross_entropies(sets)[0, :, 0, 1]
    assert bits == pytest.approx(np.array([25, 1]) / 4 * BITS_PER_NAT)


def test_the_copies_show_what_a_change_of_noise_is_worth():
    random = np.random.default_rng(0)
    changes = pd.DataFrame(random.standard_normal((30, len(LEAST))), columns=LEAST.index)
    before = random.standard_normal((30, 1, 3))
    after = before + np.multiply.outer(changes["noise"].to_numpy(), [[2, 0, 0]])
    phones = {"AA": [TiedGaussians(np.concatenate([before, after]), variance=1)]}
    bits = sensitivities(phones, pd.Series({"AA": 1.0}), changes, set_size=5)
    assert bits.drop(QUALITY).to_numpy() == pytest.approx([2 * BITS_PER_NAT, 0, 0, 0], abs=1e-6)


def named(seed, distance, **gaps):
    random, names = np.random.default_rng(seed), [f"s{number:02}" for number in range(24)]
    group = pd.Series(["a", "b"] * 12, names)
    design, _ = plan_sets(group, pd.Series("male", names), random)
    values = pd.DataFrame(random.standard_normal((24, len(LEAST))), names, LEAST.index)
    values += np.outer(group == "b", pd.Series(gaps, LEAST.index, float).fillna(0))
    return confound(values * LEAST / 2, 4 / LEAST**2, 0, design, 0, 1, distance)


def test_a_condition_is_named_only_if_it_differs_and_could_explain_the_distance():
    assert named(0, distance=20, noise=5) == "noise"
    assert (
        named(0, distance=20, reverberation=6, **{"voice size": 4}) == "reverberation, voice size"
    )
    assert named(0, distance=20, **{QUALITY: 5}) == QUALITY
    assert named(0, distance=500, noise=5) == ""
    assert sum(bool(named(seed, distance=0.1)) for seed in range(40)) <= 2


def test_matched_sets_hold_the_same_ages():
    ages = [*range(20, 32), *range(60, 64), *range(20, 28), *range(60, 70)]
    table = pd.DataFrame({"accent": ["a"] * 16 + ["b"] * 18, "age": map(str, ages)})
    table.index = [f"s{number:02}" for number in range(34)]
    members = Members.of(table, "accent", table.index, ["age"])
    design, _ = members.plan(np.random.default_rng(0))
    mean_ages = design.weights() @ table["age"][design.speakers].astype(int)
    assert abs(mean_ages[0] - mean_ages[1]) < 0.5 * (np.mean(ages[16:]) - np.mean(ages[:16]))
    assert members.stratum[table["age"].astype(int) > 63].isna().all()


def test_only_groups_that_say_different_words_have_a_gap():
    random, group = np.random.default_rng(0), pd.Series(list("abc") * 8, list(map(str, range(24))))
    design = plan_sets(group, pd.Series("female", group.index), random)[0]
    # Everyone says 30 words of 60, which are other words for group c.
    rows = [
        (name, word + 60 * (own == "c"))
        for name, own in group.items()
        for word in random.permutation(60)[:30]
    ]
    gaps = text_gaps(pd.DataFrame(rows, columns=["speaker", "word"]), design)
    assert gaps == pytest.approx(np.array([[0, 0, 1], [0, 0, 1], [1, 1, 0]]), abs=1e-6)


def test_a_group_whose_accent_was_taken_for_its_words_has_the_text_as_a_confound():
    random, group = np.random.default_rng(0), pd.Series(list("abc") * 8, list(map(str, range(24))))
    design = plan_sets(group, pd.Series("female", group.index), random)[0]
    group = group[design.speakers]
    # Groups a and b lie on either side of the mean of their word. Nobody else says group c's.
    points = group.map({"a": 1.0, "b": -1.0, "c": 0.0}).to_numpy()[:, None, None] * [1, 0]
    tokens = pd.DataFrame({"speaker": group.index, "word": (group == "c").to_numpy()})
    phones, weights = {"AA": [TiedGaussians(points, variance=1)]}, pd.Series({"AA": 1.0})
    text = text_bits(tokens, phones, None, weights, design)
    same, step = pd.DataFrame(0.0, group.index, LEAST.index), BITS_PER_NAT / 2
    assert confound(same, 0 * LEAST, text[0, 2], design, 0, 2, step) == "text"
    assert confound(same, 0 * LEAST, text[0, 1], design, 0, 1, 4 * step) == ""
