"""An example word comes from the tokens that carry the difference."""

import numpy as np
import pandas as pd
import pytest

from accentkaldi.report.prose.examples import Examples

SITES = [("frog", "R", None), ("store", "R", None), ("near", "IH", "KIT"), ("kids", "IH", "KIT")]
SIDES = pd.Series(["north", "south"] * 10, [f"s{number}" for number in range(20)])


@pytest.fixture(scope="module")
def examples():
    """The south drops the r of "store" and fronts "kids". Everyone's "frog" is distant."""
    random = np.random.default_rng(0)
    sites = pd.DataFrame(SITES + [("see", "IY", "FLEECE")] * 4, columns=["word", "phone", "vowel"])
    sites.loc[len(sites)] = "bud", "AH", None
    tokens = pd.DataFrame({"speaker": SIDES.index}).merge(sites, "cross")
    south = tokens["speaker"].map(SIDES) == "south"
    dropped, fronted = (south & (tokens["word"] == word) for word in ("store", "kids"))
    noise = random.normal(0, 0.02, (3, len(tokens)))
    tokens = tokens.assign(
        distance=1 + noise[0] + dropped + 0.5 * (tokens["word"] == "frog"),
        f1=500 * (1 + noise[1]),
        f2=1800 * (1 + noise[2] + 0.2 * fronted),
        **{"heard": tokens["phone"].mask(dropped, ""), "changed": dropped},
        **{"heard_probability": 0.9, "utterance": tokens["speaker"], "start": 0, "end": 30},
    )
    tokens["position"] = range(len(tokens))
    return Examples(tokens[(tokens["speaker"] != "s1") | (tokens["word"] != "store")], {})


def test_a_pairs_words_are_those_in_which_it_differs(examples):
    words = examples.contrast(SIDES)("north", "south")
    assert words["phone", "R"] == words["variant", "r dropped"] == "store"
    assert words["phone", "IH"] == words["vowel", "KIT"] == "kids"


def test_a_speaker_is_shown_only_what_they_said(examples):
    own = examples.of_speakers
    assert own["s3"]["phone", "R"].word == own["s3"]["variant", "r dropped"].word == "store"
    assert own["s1"]["phone", "R"].word == "frog"
    assert ("variant", "r dropped") not in own["s1"] | own["s0"]
