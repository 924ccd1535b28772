"""A speaker has one probability for each group, in every table and on the page."""

import numpy as np
import pandas as pd
import pytest

from accentkaldi.files import read_table, write_table
from accentkaldi.model.reference.measurement import likeliest_groups
from accentkaldi.report.prose import likeliest
from accentkaldi.store.results import Results

PROBABILITIES = pd.DataFrame(
    [[0.04, 0.59, 0.002, 0.368], [0.07, 0.02, 0.01, 0.9], [np.nan] * 4],
    pd.Index(["member", "stranger", "brief"], name="speaker"),
    ["german", "dutch", "korean", "other"],
)


@pytest.fixture
def predicted(made_up, tmp_path):
    def results(table, **options):
        run = made_up(tmp_path / "run", list(table.index), **options)
        speakers = read_table(run.out / "results/speakers.csv")
        speakers = speakers.join(likeliest_groups(PROBABILITIES), on="speaker")
        write_table(run.out / "results/speakers.csv", speakers)
        write_table(run.out / "results/map/group_probabilities.csv", table.reset_index())
        return Results(run.settings)

    return results


def said(results, name):
    return " ".join(likeliest.of_speaker(results, name)[:2]).strip()


def test_the_page_gives_the_tables_probabilities_with_other_beside_them(predicted):
    results = predicted(PROBABILITIES)
    assert results.speakers["group_probability"].dropna().to_dict() == {"member": 0.59}
    assert [said(results, name) for name in PROBABILITIES.index] == [
        "The likeliest group is dutch. By probability: dutch 59%, german 4% and other 37%.",
        "None of the groups clearly fits. "
        "By probability: german 7%, dutch 2%, korean 1% and other 90%.",
        "There is too little speech to name their group.",
    ]


def test_a_group_that_is_likeliest_but_not_likely_is_called_unsure(predicted):
    results = predicted(PROBABILITIES)
    results.speakers.loc["member", "group_probability"] = 0.49
    assert said(results, "member").startswith("The likeliest group is dutch, but that is unsure.")


def test_a_run_with_no_groups_counts_the_extractors_accents(predicted):
    results = predicted(PROBABILITIES, group_by=None)
    (tally,) = likeliest.of_everyone(results)
    assert tally.claim == "The speakers' likeliest accents: dutch (1), other (1)."
    assert tally.evidence.startswith("The choice was among german, dutch, korean.")
    assert said(results, "member").startswith("The likeliest accent is dutch.")


def test_results_of_an_earlier_version_give_only_the_probability_that_allows_for_others(predicted):
    named = PROBABILITIES.drop(columns="other").fillna(1)
    results = predicted(named.div(named.sum(axis="columns"), axis="index"))
    assert said(results, "member") == "The likeliest group is dutch. By probability: dutch 59%."
    assert said(results, "stranger") == "None of the groups clearly fits."
