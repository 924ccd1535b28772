"""Made-up natives, whose words and band move their vowels and variants by known amounts."""

import numpy as np
import pandas as pd
import pytest

from accentkaldi.model.storage import records
from accentkaldi.sounds.measures import with_directions
from accentkaldi.sounds.native_norms import NativeNorms

VOWELS, VARIANTS = [f"v{n}" for n in range(20)], [f"c{n}" for n in range(20)]
NARROW, WIDE = 8000, 16000


def speakers(count, words=("cat", "cat", "and", "and"), band=WIDE, seed=0, name="s"):
    """In "and", v0 is 30% higher and c0 is usual. In the narrow band, so are v1 and c1."""
    random = np.random.default_rng(seed)
    sounds = pd.DataFrame({"measure": ["f2"] * 20 + ["variant"] * 20, "sound": VOWELS + VARIANTS})
    table = pd.DataFrame({"speaker": [f"{name}{n}" for n in range(count)]})
    table["size"] = random.uniform(0.8, 1.25, count)
    table = table.merge(sounds, "cross")
    table["own"] = random.normal(size=len(table))
    table = table.merge(pd.DataFrame({"word": words}), "cross")
    number = table["sound"].str[1:].astype(int)
    moved = (number == 0) & (table["word"] == "and") | (number == 1) & (band == NARROW)
    noise = 1 + 0.02 * table["own"] + random.normal(0, 0.03, len(table))
    hertz = (900 + 60 * number) * table["size"] * (1 + 0.3 * moved) * noise
    used = random.random(len(table)) < np.where(moved, 0.9, 0.05 * np.exp(table["own"] / 2))
    value = hertz.where(table["measure"] == "f2", used * 1.0)
    return table.assign(
        value=value, voice=table["speaker"], band=band, before="", after="", stress=1
    )


@pytest.fixture(scope="module")
def norms():
    natives = [speakers(80), speakers(40, band=NARROW, seed=1, name="n")]
    return NativeNorms.fit("american", pd.concat(natives, ignore_index=True))


def clear(norms, observed):
    return with_directions(norms.compare(observed)).dropna(subset="direction")


@pytest.mark.parametrize(
    "conditions", [{}, {"words": ["and"] * 8}, {"words": ["cat"] * 8}, {"band": NARROW}]
)
def test_other_natives_seldom_differ_whatever_their_words_and_band(norms, conditions):
    assert clear(norms, speakers(200, seed=2, **conditions))["speaker"].nunique() <= 20


@pytest.mark.parametrize(
    ("said", "claimed", "sounds"),
    [
        ({"words": ["and"] * 8}, {"word": "cat"}, {"v0", "c0"}),
        ({"words": ["cat"] * 8, "band": NARROW}, {"band": WIDE}, {"v1", "c1"}),
    ],
)
def test_what_is_usual_in_one_word_or_band_is_a_difference_in_another(norms, said, claimed, sounds):
    found = clear(norms, speakers(50, seed=3, **said).assign(**claimed))
    counts = found[found["difference"] > 0]["sound"].value_counts()
    assert set(counts.index[counts >= 40]) == sounds


def test_a_word_that_no_native_said_widens_the_interval(norms):
    known = speakers(1, words=["cat"] * 8)
    before, after = (norms.compare(rows) for rows in (known, known.assign(word="new")))
    widths = [table.query("sound == 'v5'").eval("ci_high - ci_low") for table in (before, after)]
    assert widths[1].item() > 1.1 * widths[0].item()


def test_an_interval_leaves_out_zero_exactly_where_the_test_passes(norms):
    table = norms.compare(speakers(50, ["and"] * 4, seed=4).assign(word="cat"))
    passes = table["p_corrected"] < 0.05
    assert passes.sum() > 50 and passes.equals(table["ci_low"] * table["ci_high"] > 0)


def test_nothing_is_kept_of_fewer_than_ten_voices():
    assert NativeNorms.fit("american", speakers(9)) is None
    twice = speakers(9, name="twice").assign(
        voice=lambda table: table["voice"].str.replace("twice", "few")
    )
    few = [rows.assign(word="secret", band=NARROW) for rows in (speakers(9, name="few"), twice)]
    norms = NativeNorms.fit("american", pd.concat([speakers(20), *few], ignore_index=True))
    assert not norms.expectations.contexts.str.contains(f"secret|{NARROW}").any()
    assert norms.compare(speakers(1, band=NARROW)).empty and len(norms.compare(speakers(1))) == 40


def test_too_few_vowels_to_show_a_speakers_size_are_not_compared(norms):
    few = speakers(1).query("sound in ['v2', 'v3', 'c2']")
    assert list(norms.compare(few)["sound"]) == ["c2"]
    assert norms.compare(few[:0]).empty


def test_saved_norms_compare_one_speaker_as_they_do_among_all(norms, tmp_path):
    records.save(norms, tmp_path)
    everyone = speakers(5, seed=5)
    alone = records.load(NativeNorms, tmp_path).compare(everyone.query("speaker == 's0'"))
    pd.testing.assert_frame_equal(alone, norms.compare(everyone)[: len(alone)], check_dtype=False)
