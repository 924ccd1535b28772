"""Sessions are compared in the order of time, as far as their names give it."""

import pandas as pd
import pytest
import scipy

from accentkaldi.analysis import pooling
from accentkaldi.analysis.inference import wilson_interval
from accentkaldi.analysis.sessions import in_session_order


@pytest.mark.parametrize(
    "names",
    [
        ["week1", "Week 2", "week10"],
        ["2", "007", "10"],
        ["2024-9-30", "2024-10-1", "2025-1-1"],
        ["pretest", "mid", "post-test", "delayed"],
        ["Before", "After"],
        ["term1_day9", "term1_day10", "term2_day1"],
    ],
)
def test_sessions_are_ordered_as_a_reader_would(names):
    table = pd.DataFrame({"speaker": "ann", "session": names[::-1]})
    assert list(in_session_order(table)["session"]) == names


def test_a_change_runs_from_the_earlier_session_to_the_later():
    sessions = {"speaker": "ann", "session": ["week1", "week10", "week2"], "mean": [3, 1, 2]}
    table = pd.DataFrame(sessions).assign(error=0.1, freedom=50).set_index(["speaker", "session"])
    assert pooling.changes(table)[["session_a", "session_b", "change"]].to_numpy().tolist() == [
        ["week1", "week2", -1],
        ["week1", "week10", -2],
        ["week2", "week10", -1],
    ]


@pytest.mark.parametrize(("count", "trials"), [(0, 4), (3, 7), (25, 25)])
def test_a_rates_interval_is_wilsons(count, trials):
    expected = scipy.stats.binomtest(count, trials).proportion_ci(method="wilson")
    assert wilson_interval(count, trials) == pytest.approx(expected)
