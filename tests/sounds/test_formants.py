"""Synthetic vowels: pulses through resonators whose frequencies are known."""

import numpy as np
import pytest
import soxr
from scipy.signal import lfilter

from accentkaldi.sounds.formants import MIDDLE, excerpts, measure_formants

RATE, SECONDS = 16000, 0.2
MANS_VOWELS = np.array([[340, 2250, 2900], [700, 1150, 2500], [560, 1750, 2550], [420, 950, 2350]])


def vowel(formants, pitch, size=1.0):
    samples = np.diff(np.floor(np.arange(int(RATE * SECONDS) + 1) * pitch / RATE))
    samples = lfilter([1], [1, -0.95], samples - samples.mean())
    for hertz in [*formants, 3500 * size, 4500 * size, 5500 * size]:
        pole = np.exp((-np.pi * (60 + hertz / 40) + 2j * np.pi * hertz) / RATE)
        samples = lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    return samples / samples.std() + np.random.default_rng(0).normal(0, 1e-3, len(samples))


def measured(vowels, rate=RATE, seconds=SECONDS):
    samples = soxr.resample(np.concatenate(vowels), RATE, rate)
    starts, seconds = SECONDS * np.arange(len(vowels)), np.resize(seconds, len(vowels))
    return measure_formants(excerpts(samples, rate, starts, starts + seconds), seconds, rate)


@pytest.mark.parametrize("rate", [16000, 8000])
def test_each_voice_gets_a_ceiling_that_finds_its_formants(rate):
    ceilings = []
    for size, pitch in ((1, 110), (1.25, 200)):
        truth = size * MANS_VOWELS
        found, ceiling = measured([vowel(own, pitch, size) for own in truth], rate)
        assert found[:, MIDDLE] == pytest.approx(truth, rel=0.1)
        ceilings.append(ceiling)
    assert ceilings[0] < ceilings[1]


def test_points_follow_a_diphthong():
    start, end = (vowel(MANS_VOWELS[index], 110) for index in (1, 0))
    found, _ = measured([start, end], seconds=[2 * SECONDS, SECONDS])
    assert found[0, [0, -1]] == pytest.approx(MANS_VOWELS[[1, 0]], rel=0.1)


def test_short_and_silent_vowels_are_left_out():
    vowels = [vowel(own, 110) for own in MANS_VOWELS]
    vowels[1] *= 0.01
    found, _ = measured(vowels, seconds=[0.03, SECONDS, SECONDS, SECONDS])
    assert np.isnan(found).all(axis=(1, 2)).tolist() == [True, True, False, False]
    found, ceiling = measured([np.zeros(3200)])
    assert np.isnan(found).all() and np.isnan(ceiling)
