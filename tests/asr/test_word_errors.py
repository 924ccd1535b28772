import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from accentkaldi.asr import error_causes
from accentkaldi.asr.error_causes import by_variant, shares
from accentkaldi.asr.word_errors import align_words, by_speaker, by_word, rates

QUALITY = ["noise", "echo"]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(error_causes, "RESAMPLES", 3)


def made_up_speakers(random, size, accent=0.0, noise=0.0):
    """Noise raises strength, and so does having few words."""
    words, own = random.integers(5, 100, size), random.normal(size=(4, size))
    strength = own[0] + own[1] / 2 + 5 / words
    errors = random.binomial(words, expit(-2 + accent * strength + noise * own[1] + own[3] / 2))
    columns = {"words": words, "errors": errors, "wer": errors / words, "strength": strength}
    return pd.DataFrame(columns).assign(noise=own[1], echo=own[2])


def made_up_words(random, size, harm):
    """Poor speakers and hard words have more variants, but only variant 0 can do harm."""
    speaker, word = np.divmod(np.arange(size * 30), 30)
    level = random.normal(size=size)[speaker] + random.normal(size=30)[word]
    used = random.random((5, len(word))) < expit(level - 2)
    wrong = random.random(len(word)) < expit(level - 2 + harm * used[0])
    words = pd.DataFrame({"speaker": speaker, "word": word, "heard": np.where(wrong, -1, word)})
    phone, row = np.nonzero(used)
    return words, pd.DataFrame({"row": row, "phone": phone, "heard": ""})


def test_errors_are_counted_by_kind_and_by_word():
    spoken = ["six", "spoons", "of", "fresh", "snow", "peas"]
    heard, inserted = align_words(spoken, ["oh", "six", "spoons", "fresh", "snow", "bees"])
    assert (heard, inserted) == (["six", "spoons", "", "fresh", "snow", "bees"], 1)
    assert align_words(spoken, []) == ([""] * 6, 0)
    words = pd.DataFrame({"speaker": "a", "word": spoken, "heard": heard})
    assert by_speaker(words, [("a", 1)]).loc["a"].tolist() == [6, 1, 1, 1, 3, 0.5]
    assert by_word(words)[["word", "heard"]][:2].values.tolist() == [["of", ""], ["peas", "bees"]]


@pytest.mark.parametrize("size", [6, 40])
def test_intervals_hold_the_true_rate_although_speakers_differ(size):
    random = np.random.default_rng(0)
    speakers = made_up_speakers(random, 2000 * size, accent=0.5)
    true = speakers["errors"].sum() / speakers["words"].sum()
    found = rates(speakers, speakers.index.to_series() // size)
    assert 0.92 < ((found["ci_low"] < true) & (true < found["ci_high"])).mean() < 0.97


@pytest.mark.parametrize("cause, other", [("accent", "recording"), ("noise", "accent")])
def test_errors_are_put_down_to_their_cause_and_not_to_what_goes_with_it(cause, other):
    random = np.random.default_rng(0)
    found = [shares(made_up_speakers(random, 100, **{cause: 0.7}), QUALITY, 0) for _ in range(40)]
    true = "accent" if cause == "accent" else "recording"
    assert all(own[true]["p_corrected"] < 0.05 and own[true]["share"] > 0.1 for own in found)
    assert sum(own[other]["p_corrected"] < 0.05 for own in found) <= 4


def test_nothing_is_claimed_of_errors_that_go_with_nothing():
    random = np.random.default_rng(0)
    found = [shares(made_up_speakers(random, 40), QUALITY, 0) for _ in range(100)]
    claims = [min(own[n]["p_corrected"] for n in ("accent", "recording")) < 0.05 for own in found]
    assert np.mean(claims) < 0.08
    assert shares(made_up_speakers(random, 19), QUALITY, 0) == {}
    assert shares(made_up_speakers(random, 40).assign(wer=0), QUALITY, 0) == {}


def test_a_variant_is_blamed_only_for_errors_beyond_its_speakers_and_words():
    random = np.random.default_rng(0)
    found = by_variant(*made_up_words(random, 300, harm=1.5))
    assert found["phone"][found["p_corrected"] < 0.05].tolist() == [0]
    for size in 10 * [30] + [3000]:
        assert by_variant(*made_up_words(random, size, harm=0))["p_corrected"].min() > 0.01
