import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path
from scipy.spatial.distance import pdist

from accentkaldi.report.geography import locate, parse_angle


@pytest.mark.parametrize(
    "text",
    ["-4.51", "−4,51", " 4.51 W", "S 4.51", "4.51°S", "4°30′36″W", "4° 30' 36\" S", "-4°30.6'"],
)
def test_an_angle_as_people_type_it(text):
    assert parse_angle(text) == pytest.approx(-4.51)


def test_what_is_not_a_place_is_named():
    table = pd.DataFrame(
        {"lat": ["52", "Leeds", "95", None, "52"], "lng": ["4", "4", "4", None, None]},
        index=["good", "words", "past the pole", "not given", "half"],
    )
    geography = locate(table)
    assert geography.located == 1
    assert geography.unreadable == ["words", "past the pole", "half"]


def test_columns_with_no_place_in_them():
    assert locate(pd.DataFrame({"lat": ["north"], "lon": ["west"]})).located == 0


def test_no_columns_give_no_map():
    assert locate(pd.DataFrame({"latitude": ["52"]})) is None


def test_cities_lie_on_land_and_the_north_sea_does_not():
    places = [("48.86", "2.35"), ("-33.5", "150.5"), ("41.6", "272"), ("56", "3")]
    geography = locate(pd.DataFrame(places, columns=["latitude", "longitude"]))
    inside = [Path(ring).contains_points(geography.points) for ring in geography.land]
    assert list(np.any(inside, axis=0)) == [True, True, True, False]


def test_speakers_from_one_place_do_not_hide_each_other():
    geography = locate(pd.DataFrame({"lat": ["52", "52.1"] * 10 + ["40"], "lon": "4"}))
    drawn = geography.points * geography.marks / np.ptp(geography.view[:, 0]) + geography.nudges
    assert pdist(drawn).min() > 0.99
    assert abs(geography.nudges).max() < 4
    assert not geography.nudges[20].any()
