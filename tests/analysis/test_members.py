"""A group that is left out of the distances is told what it lacks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi.analysis.group_difference import Contrast
from accentkaldi.analysis.members import Members

RANDOM = np.random.default_rng(0)


def members(**sizes):
    """Each group's numbers of women and of men."""
    rows = [
        (group, sex)
        for group, numbers in sizes.items()
        for sex in np.repeat(["female", "male"], numbers)
    ]
    table = pd.DataFrame(rows, columns=["accent", "sex"]).rename(lambda row: f"s{row}")
    return Members.of(table, "accent", table.index)


def test_those_who_were_given_but_do_not_count_are_named():
    unused = {"c": ["ann says too little", "bo could not be aligned"]}
    _, left_out = replace(members(a=(3, 3), b=(3, 3), c=(2, 2)), unused=unused).plan(RANDOM)
    assert left_out == {
        "c": "it needs 6 speakers whose recordings can be used, and has 4 "
        "(ann says too little, bo could not be aligned)"
    }


@pytest.mark.parametrize(
    ("others", "own", "needs", "mended"),
    [
        ((9, 9), (5, 1), "1 more male", (5, 2)),
        ((9, 9), (0, 6), "2 more female", (2, 6)),
        ((9, 0), (3, 3), "3 more female", (6, 3)),
    ],
)
def test_a_group_is_compared_once_it_has_what_it_was_said_to_need(others, own, needs, mended):
    assert members(a=others, b=others, c=own).plan(RANDOM)[1]["c"].endswith(f"it needs {needs}")
    assert members(a=others, b=others, c=mended).plan(RANDOM)[1] == {}


def test_groups_of_six_are_compared_on_the_sex_that_they_share_and_seldom_found_to_differ():
    design, left_out = members(a=(5, 1), b=(5, 1), c=(6, 0), d=(4, 2), e=(5, 1)).plan(RANDOM)
    assert (design.groups, design.quota, left_out) == (list("abcde"), {"female": 2}, {})
    claimed = []
    for vectors in np.random.default_rng(1).standard_normal((300, len(design.speakers), 10)):
        contrast = Contrast.of(vectors @ vectors.T, design, 0, 3)
        claimed.append(contrast.estimate() > contrast.margins()[0])
    assert np.mean(claimed) <= 0.05
