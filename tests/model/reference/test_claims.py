"""Made-up speakers: nothing is claimed of noise, and what is planted is found."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi import Parameters, Reference
from accentkaldi.analysis.evaluation import pearson_interval
from accentkaldi.analysis.self_check import check_columns
from accentkaldi.corpus.utterances import Corpus, Utterance
from accentkaldi.model.tokens.table import NO_UNIT, Tokens

PHONES, WIDTH = 8, 24
SMALL = Parameters(axes=12, word_variance=0.5)  # a made-up word has two independent tokens


def made_up(seed, accents, words=20, first_word=0, prefix="s", sessions=1, context=0.5):
    """A corpus and its tokens. `accents` has a row for each speaker: how much of each of four.

    A word has two phones. The phones, words and accents sound the same whatever the seed.
    """
    fixed, random, size = np.random.default_rng(0), np.random.default_rng(seed + 1), len(accents)
    sounds = 4 * fixed.standard_normal((PHONES, WIDTH))
    habits = fixed.standard_normal((4, PHONES, WIDTH)) + fixed.standard_normal((4, 1, WIDTH))
    slot = np.arange(2 * first_word, 2 * (first_word + words)) // 2
    phone = fixed.integers(PHONES, size=400)[2 * first_word :][: len(slot)]
    contexts = context * fixed.standard_normal((400, WIDTH))[2 * first_word :][: len(slot)]
    vectors = sounds[phone] + contexts + np.einsum("sa,atw->stw", accents, habits[:, phone])
    vectors += random.standard_normal(vectors.shape) * np.linspace(0.3, 1.5, WIDTH)

    names = [f"{prefix}{number:03}" for number in range(size)]
    units = pd.DataFrame(
        {"slot": slot, "word": [f"w{s}" for s in slot], "phone": phone.astype(str)}
    )
    table = pd.DataFrame({"speaker": names}).merge(units.reset_index(names="unit"), "cross")
    part, position = np.divmod(table.pop("slot") - first_word, words // sessions)
    table = table.assign(utterance=table["speaker"] + part.astype(str), position=position)
    table = table.assign(start=0, end=random.integers(14, 18, len(table)))
    if first_word:
        table["unit"] = NO_UNIT
    text = tuple(units["word"][: len(units) // sessions : 2])
    utterances = [
        Utterance(f"{name}{n}", name, name, name, "", 0, 9, text, f"{name}{n}", 1, session=f"{n}")
        for name in names
        for n in range(sessions)
    ]
    columns = {f"column{n}": random.choice(list("abc"), size) for n in range(5)}
    voices = {"pitch": random.uniform(90, 250, size), "snr_db": random.uniform(20, 40, size)}
    tokens = Tokens(table, units, pd.DataFrame(voices, names), vectors.reshape(-1, WIDTH))
    groups = pd.DataFrame({"accent": np.argmax(accents, 1).astype(str), **columns}, names)
    return Corpus(utterances, 16000, groups), tokens


def in_groups(size, groups=3, amount=0.6):
    return amount * np.eye(4)[np.arange(size) % groups]


def measured(corpus, tokens, reference=None):
    return (reference or Reference.fit(corpus, tokens, None, SMALL)).measure(corpus, tokens)


def placed(reference, corpus, tokens):
    speakers = reference.measure(corpus, tokens).speakers
    return speakers[speakers["placed"]]


def claims(found):
    return {
        "branch": bool(np.isfinite(found.map["tree"]["support"]).any()),
        "cluster": len(found.map["clusters"]) > 1,
        "word": any(found.speakers["words"]),
        "column": any(check["p_corrected"] <= 0.05 for check in found.map["self_check"]),
    }


def test_each_kind_of_claim_is_seldom_made_of_noise():
    sizes = [20] * 22 + [40] * 16 + [200] * 2
    runs = (measured(*made_up(seed, np.zeros((size, 4)))) for seed, size in enumerate(sizes))
    made = pd.DataFrame(map(claims, runs)).sum()
    assert made.max() <= 4, made  # of 40; a test at 5% stays within that 95% of the time


def test_one_accent_in_many_degrees_is_a_continuum():
    degrees = np.random.default_rng(0).normal(0, 0.6, (10, 40, 4))
    found = [claims(measured(*made_up(seed, own))) for seed, own in enumerate(degrees)]
    assert sum(own["cluster"] or own["branch"] for own in found) <= 1


@pytest.mark.parametrize("size", [20, 40, 200])
def test_planted_accents_are_found(size):
    corpus, tokens = made_up(0, in_groups(size, amount=1.2))
    corpus = replace(corpus, reference_speakers=tuple(tokens.speakers.index[::3]))
    found = measured(corpus, tokens)
    assert all(claims(found).values())
    assert (
        pd.crosstab(found.speakers["cluster"], corpus.speaker_table["accent"]) > 0
    ).sum().sum() == 3


@pytest.fixture(scope="module")
def reference():
    corpus, tokens = made_up(0, in_groups(90), words=40)
    corpus = replace(corpus, reference_speakers=tuple(tokens.speakers.index[::3]))
    return Reference.fit(corpus, tokens, "accent", SMALL)


@pytest.mark.parametrize("first_word", [0, 100])
def test_a_stranger_gets_no_group_and_a_member_their_own_whatever_they_say(reference, first_word):
    corpus, tokens = made_up(1, in_groups(120, groups=4), 40, first_word, prefix="new")
    found, true = placed(reference, corpus, tokens), corpus.speaker_table["accent"]
    assert found["predicted_group"][true == "3"].isna().mean() > 0.9
    assert (found["predicted_group"] == true)[true != "3"].mean() > 0.85
    assert set(found["flags"]) == {"other text" if first_word else ""}

    training = reference.strengths["strength"].groupby(np.arange(90) % 3).mean()
    gap = training[1] - training[0]
    assert found["strength"][true == "0"].mean() == pytest.approx(training[0], abs=0.3 * gap)
    of_nearest = found["nearest"].map(pd.concat([reference.speaker_table["accent"], true]))
    assert (of_nearest == true).mean() > 0.9


def test_strength_does_not_drift_and_its_interval_covers_the_truth(reference):
    corpus, tokens = made_up(2, np.tile([0, 0.6, 0, 0], (200, 1)), 40, prefix="new")
    truth = placed(reference, corpus, tokens)["strength"].mean()
    for words in (3, 10):
        start = np.random.default_rng(words).integers(41 - words, size=200)[tokens.speaker]
        clips = tokens.where((tokens.table["position"] - start).between(0, words - 1).to_numpy())
        found = placed(reference, corpus, clips)
        assert found["strength"].mean() == pytest.approx(truth, abs=0.1 * (truth - 1))
        covered = (found["strength_low"] < truth) & (truth < found["strength_high"])
        assert covered.mean() >= 0.9


def test_an_interval_from_other_words_covers_the_strength_in_the_passage():
    """New contexts that move a sound this far distort a strength, as real ones do."""
    accents = 2 * in_groups(90)
    corpus, tokens = made_up(0, accents, 40, context=3)
    corpus = replace(corpus, reference_speakers=tuple(tokens.speakers.index[::3]))
    reference = Reference.fit(corpus, tokens, None, SMALL)
    same, other = (
        placed(reference, *made_up(2, accents, 40, first, "new", context=3)) for first in (0, 100)
    )
    assert same["strength"].between(other["strength_low"], other["strength_high"]).mean() >= 0.9


def test_faults_are_flagged_and_copies_and_clips_shape_nothing():
    corpus, tokens = made_up(3, in_groups(12))
    said = tokens.table["speaker"].map({"s001": 2, "s002": 14}).fillna(20)
    tokens = tokens.where((tokens.table["position"] < said).to_numpy())
    tokens = replace(tokens, speakers=tokens.speakers.assign(clipping=np.eye(12)[3]))
    copy = [replace(u, digest="s0000") if u.speaker == "s004" else u for u in corpus.utterances]
    found = measured(replace(corpus, utterances=copy), tokens)

    flags = found.speakers["flags"]
    assert flags[flags != ""].to_dict() == {
        "s001": "incomplete; little speech",
        "s002": "incomplete",
        "s003": "clipped",
        "s004": "same audio",
    }
    assert list(found.speakers.index[found.speakers["placed"]]) == ["s001", "s004"]
    assert len(found.map["tree"]["linkage"]) == 9
    assert "s001" in set(found.neighbours["speaker"]) - set(found.neighbours["neighbour"])


def test_speakers_who_share_no_word_are_compared_by_their_phones():
    corpus, tokens = made_up(4, in_groups(30), words=60)
    early, speaker = tokens.table["position"] < 30, tokens.table["speaker"]
    kept = early.where(speaker == "s000", ~early | ~speaker.isin(["s001", "s003"]))
    distances = measured(corpus, tokens.where(kept.to_numpy())).distances["s000"]
    assert distances["s003"] < distances["s001"]  # the first has their accent


def test_groups_that_cannot_be_told_apart_are_given_to_nobody():
    corpus, tokens = made_up(5, np.zeros((48, 4)))
    found = Reference.fit(corpus, tokens, "column0", SMALL).measure(corpus, tokens)
    assert found.speakers["predicted_group"].isna().all()


def test_flagged_speakers_shape_nothing():
    corpus, tokens = made_up(6, in_groups(30))
    few = (tokens.table["speaker"] != "s001") | (tokens.table["position"] < 2)
    without = tokens.select(tokens.speakers.index.drop("s001"))
    a, b = (
        Reference.fit(corpus, own, "accent", SMALL)
        for own in (tokens.where(few.to_numpy()), without)
    )
    assert a.distances["best"] == pytest.approx(b.distances["best"])
    assert a.groups.back_end.means == pytest.approx(b.groups.back_end.means)


def test_a_change_between_sessions_is_found_only_where_there_is_one(reference):
    before, after = (
        made_up(5, np.tile(accent, (60, 1)), 40, prefix="new", sessions=2)
        for accent in ([0.6, 0, 0, 0], [0, 1.2, 0, 0])
    )
    corpus, tokens = before
    changes = reference.measure(corpus, tokens).session_changes
    assert len(changes) == 60 and (changes["p_value"] < 0.05).mean() <= 0.1
    assert not (changes["p_corrected"] < 0.05).any()

    changed = (tokens.table["utterance"] == "new0001").to_numpy()[:, None]
    tokens = replace(tokens, vectors=np.where(changed, after[1].vectors, tokens.vectors))
    changes = reference.measure(corpus, tokens).session_changes
    assert list(changes.loc[changes["p_corrected"] < 0.05, "speaker"]) == ["new000"]


@pytest.mark.parametrize("size", [3, 5, 12])
def test_a_correlations_interval_seldom_excludes_zero_for_independent_values(size):
    random = np.random.default_rng(size)
    ends = np.array([pearson_interval(*random.standard_normal((2, size)), 0) for _ in range(400)])
    assert (ends.prod(1) > 0).mean() <= 0.07


def test_one_column_among_hundreds_is_found_and_codes_are_categories():
    random, code = np.random.default_rng(0), np.arange(24) % 4 + 1
    points = random.standard_normal(24) + 6 * np.isin(code, [1, 4])
    table = pd.DataFrame(random.standard_normal((24, 200))).assign(code=code.astype(str))
    checks = check_columns(abs(points[:, None] - points), table, seed=0)
    assert sum(check["p_value"] < 0.05 for check in checks) > 3
    assert checks[-1]["column"] == "code" and checks[-1]["p_corrected"] <= 0.05


def test_many_random_columns_are_seldom_claimed():
    claimed = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        points, table = random.standard_normal(24), pd.DataFrame(random.standard_normal((24, 20)))
        checks = check_columns(abs(points[:, None] - points), table, seed=0)
        claimed.append(any(check["p_corrected"] <= 0.05 for check in checks))
    assert np.mean(claimed) <= 0.1
