"""The opening sentences follow the numbers."""

import pandas as pd
import pytest

from accentkaldi.files import read_json, write_json, write_table
from accentkaldi.report.cautions import cautions
from accentkaldi.report.findings import findings
from accentkaldi.report.methods import Method
from accentkaldi.report.naming import number
from accentkaldi.report.phones import Phones
from accentkaldi.store.results import Results

PHONES = Phones.of(pd.DataFrame({"phone": ["AE", "R"], "word": ["bath", "car"]}))
D1 = Method("structure_d1", pd.DataFrame(), 0.5, {"sex": 0.82})
PAIR = ["group_a", "group_b", "adjusted", "ci_low", "ci_high", "p_corrected"]


@pytest.fixture
def say(made_up, tmp_path):
    def opening(pairs=(), evaluation=None, options=None, **summary):
        run = made_up(tmp_path / "run", [f"s{number}" for number in range(24)], **options or {})
        folder = run.out / "results"
        write_json(folder / "map/map.json", read_json(folder / "map/map.json") | summary)
        write_json(folder / "evaluation.json", evaluation or {})
        table = pd.DataFrame(pairs, columns=PAIR)
        phones = pd.DataFrame({"phone": ["R", "AE", "S"], "contribution": [3, 1, -1]})
        phones["note"] = ["Perhaps it is dropped.", "", ""]
        write_table(folder / "accent_distances.csv", table)
        write_table(folder / "accents/phones.csv", table.merge(phones, "cross"))
        results = Results(run.settings)
        return " ".join(
            f"{s.claim} {s.evidence}" for s in findings(results, PHONES) + cautions(results, [D1])
        )

    return opening


def check(column, explained, p_value):
    return {"column": column, "explained": explained, "chance": 0.04, "p_value": p_value}


@pytest.mark.parametrize(("low", "p"), [(-0.1, 0.01), (0.1, 0.06)])
def test_a_difference_needs_both_its_test_and_its_interval(say, low, p):
    text = say([("a", "b", 1, low, 2, p)])
    assert "No two groups differ" in text
    assert "weigh most" not in text


def test_the_order_of_pairs_is_hedged_where_intervals_overlap(say):
    text = say([("a", "b", 1, -1, 2, 0.3), ("a", "c", 9, 8, 10, 0.01), ("b", "c", 2, 1, 3, 0.01)])
    assert "2 of the 3 pairs of groups differ" in text
    assert "furthest are a and c, at 9.00 bits (95% interval 8.00 to 10.00)." in text
    assert "closest are a and b, at 1.00 bits (95% interval −1.00 to 2.00)." in text
    assert "another pair may be the closest." in text
    assert "Between a and c, /ɹ/ as in “car” and /æ/ as in “bath” weigh most." in text
    assert "Perhaps it is dropped." in text


def test_a_column_is_named_only_if_it_beats_chance(say):
    assert "No column" in say(self_check=[check("accent", 0.3, 0.2)])
    assert "“accent” goes most" in say(self_check=[check("accent", 0.3, 0.005)])


@pytest.mark.parametrize(
    ("explained", "p", "verdict"),
    [(0.3, 0.005, "may not be accent"), (0.3, 0.2, "not clear"), (0.05, 0.005, "explain little")],
)
def test_other_influences_are_weighed(say, explained, p, verdict):
    assert verdict in say(self_check=[check("age", explained, p)])


def test_a_column_must_beat_the_best_of_all_that_were_tried(say):
    assert "No column" in say(self_check=[check("accent", 0.3, 0.005) | {"p_corrected": 0.4}])


def test_every_column_that_explains_much_is_a_finding_and_a_caution(say):
    text = say(self_check=[check("accent", 0.5, 0.005), check("source", 0.34, 0.005)])
    assert "explain more than chance: “source” (34%)" in text
    assert "Much of the map goes with “source” (34%)." in text


def test_neighbours_of_one_sex_are_not_passed_over(say):
    sex = check("sex", 0.05, 0.005) | {"same_neighbour": 0.9, "same_neighbour_chance": 0.5}
    assert "may sway who is nearest" in say(self_check=[sex])


def test_a_correlation_whose_interval_covers_zero_is_not_claimed(say):
    entry = {"strength_vs_ratings": {"value": -0.4, "ci": [-0.8, 0.1]}}
    assert "no clear correlation" in say(evaluation=entry)


def test_a_prediction_whose_interval_covers_zero_is_not_claimed(say):
    assert "unclear whether" in say(evaluation={"best_speaker_open": {"value": 0.1, "ci": [-1, 1]}})


@pytest.mark.parametrize(("accuracy", "gap"), [(0.55, 0.05), (0.9, 0.4), (0.9, 0.05)])
def test_weak_or_overconfident_group_predictions_get_a_caution(say, accuracy, gap):
    figures = {
        "group_balanced_accuracy": {"value": accuracy, "baseline": {"value": 0.5}},
        "group_calibration_error": {"value": gap},
    }
    assert ("Do not rely" in say(evaluation=figures)) == ((accuracy, gap) != (0.9, 0.05))


def test_a_map_is_not_scored_on_transcripts_it_learnt_from(say):
    scores = {"map_vs_transcripts": {"value": 0.99}, "acoustic_vs_transcripts": {"value": 0.61}}
    text = say(evaluation=scores, learned=True)
    assert "0.61" in text
    assert "0.99" not in text


def test_the_standing_cautions(say):
    assert "sort speakers by voice more than by accent" in say()
    assert "by D1 has the same sex 82% of the time" in say()
    assert "a dropped /r/ shows as a difference in R" in say()
    assert "dropped /r/" not in say(options={"lexicon": ("north=north.txt",)})


def test_only_arpabet_is_turned_into_ipa():
    sampa = Phones.of(pd.DataFrame({"phone": ["S", "T", "{"], "word": ["she", "thin", "at"]}))
    assert (sampa.label("S"), PHONES.label("AE")) == ("/S/ she", "/æ/ bath")


def test_numbers():
    values = [1234.5, 12.345, 0.012345, -0.5, -1e-9, float("nan"), None]
    assert [*map(number, values)] == ["1,234", "12.3", "0.0123", "−0.500", "0.0000", "n/a", "n/a"]
