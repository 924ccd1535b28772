import numpy as np
import pytest

from accentkaldi.analysis.profiles import Profiles
from accentkaldi.model.tokens.voice import median_pitch


def test_distance_is_the_mean_over_words_that_both_said():
    coordinates = np.array([[0, 0, 0], [3, 4, 2], [1, 1, 0]], np.float32)[..., None]
    spoken = np.array([[1, 1, 1], [1, 1, 1], [1, 1, 0]], bool)
    profiles = Profiles.of_units(coordinates, spoken, np.array([0, 0, 1]))
    distances = profiles.distances(profiles)
    assert distances[0] == pytest.approx([0, (5 / np.sqrt(2) + 2) / 2, 1])
    assert distances == pytest.approx(distances.T)


def test_speakers_who_share_nothing_still_get_a_distance():
    coordinates = np.array([[3, 0], [0, 4]], np.float32)[..., None]
    profiles = Profiles.of_units(coordinates, np.eye(2, dtype=bool), np.arange(2))
    assert profiles.distances(profiles)[0, 1] == pytest.approx(5)


def test_a_phone_is_the_mean_of_its_spoken_units():
    coordinates = np.array([[2, 4, 7], [2, 0, 0]], np.float32)[..., None]
    phones = Profiles.of_means(coordinates, coordinates[..., 0] > 0, np.array([0, 0, 1]))
    assert phones.vectors[0][:, 0].tolist() == [3, 2]
    assert phones.spoken.tolist() == [[True, True], [True, False]]


@pytest.mark.parametrize(("pitch", "rate"), [(90, 8000), (130, 16000), (240, 8000)])
def test_pitch_of_a_buzz_with_a_strong_formant_between_silences(pitch, rate):
    harmonics = pitch * np.arange(1, 3500 // pitch)
    levels = 1 / (1 + ((harmonics - 700) / 150) ** 2)
    buzz = levels @ np.sin(2 * np.pi * harmonics[:, None] * np.arange(rate) / rate)
    assert median_pitch(np.pad(buzz, rate), rate) == pytest.approx(pitch, rel=0.03)
