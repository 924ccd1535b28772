"""The opening sentences follow the numbers."""

import re

import pandas as pd
import pytest

from accentkaldi.files import read_json, read_table, write_json, write_table
from accentkaldi.report.naming import PhoneLabels, number
from accentkaldi.report.pairs import gather_pairs
from accentkaldi.report.prose import cautions, coverage, findings
from accentkaldi.report.prose.differences import clear_differences, sentences
from accentkaldi.report.prose.examples import Examples
from accentkaldi.store.results import Results

PHONES = PhoneLabels.of(["AE", "R"])
APART = (1, 0.5, 2, 0.01, "")
SIGNED = ["measure", "sound", "difference", "ci_low", "ci_high", "size", "direction"]


@pytest.fixture
def run(made_up, tmp_path):
    return made_up(tmp_path / "run", [f"s{n}" for n in range(24)], groups=["a", "b", "c", "b"])


@pytest.fixture
def say(run, compare):
    def opening(pairs=(), evaluation=None, **summary):
        folder = run.out / "results"
        write_json(folder / "map/map.json", read_json(folder / "map/map.json") | summary)
        write_json(folder / "evaluation.json", evaluation or {})
        if pairs:
            compare(run, pairs)
        results = Results(run.settings)
        examples = Examples.of(results)
        pairs = gather_pairs(results, examples)
        said = [
            *(*coverage.remarks(results), *findings.verdict(results, pairs)),
            *(
                *findings.directions(pairs, PHONES, examples),
                *findings.about_speakers(results, pairs),
            ),
            *findings.about_prediction(results),
            *(*cautions.of_groups(results, pairs), *cautions.of_speakers(results, pairs)),
        ]
        return " ".join(" ".join([s.claim, s.evidence, *s.points]) for s in said).replace(
            "\xa0", " "
        )

    return opening


def check(column, explained, p_value, speakers=24):
    shares = {"explained": explained, "chance": 0.04}
    return {"column": column, "speakers": speakers, "p_value": p_value, **shares}


@pytest.mark.parametrize(
    ("low", "p", "verdict"), [(-0.1, 0.009, "may differ"), (0.1, 0.06, "cannot be told apart")]
)
def test_a_difference_needs_both_its_test_and_its_interval(say, low, p, verdict):
    text = say([("a", "b", 1, low, 2, p, "")])
    assert f"The groups a and b {verdict}" in text
    assert ("p = 0.009" in text) == ("cannot be told" not in text)
    assert "differ in accent" not in text and "differs from" not in text


def test_only_the_pairs_that_differ_are_described(say):
    unclear, far = ("a", "b", 1, -1, 2, 0.3, ""), ("a", "c", 9, 8, 10, 0.01, "")
    text = say([unclear, far, ("b", "c", *APART)])
    assert "2 of the 3 pairs of groups differ in accent" in text
    assert "The furthest apart are a and c." in text
    assert "The groups a and b cannot be told apart." in text
    assert re.findall("How . differs from .", text) == ["How c differs from a"]
    assert "100% comes from /ɹ/ and /æ/, in all the words that have them." in text
    assert "Listen to “word2” and “word0”." in text


def test_every_card_has_the_same_base_and_its_differences_are_turned_to_suit(say, run):
    rows = [("variant", "θ as s", 0.5, 0.3, 0.7, 3, "commoner")] * 2
    sides = {"group_a": ["a", "b"], "group_b": ["b", "c"], "mean_a": 0.6, "mean_b": 0.1}
    table = pd.DataFrame(rows, columns=SIGNED).assign(**sides)
    write_table(run.out / "results/group_differences.csv", table)
    text = say([("a", "b", *APART), ("a", "c", *APART), ("b", "c", *APART)], reference=["s1"])
    assert re.findall(r"How (.) differs from b +/θ/ is said as \[s\] (.*?)\)", text) == [
        ("a", "more often (60% of the time, against 10%"),
        ("c", "less often (10% of the time, against 60%"),
    ]
    results = Results(run.settings)
    (turned,) = gather_pairs(results, Examples.of(results))[1].differences
    assert (turned["amount"], turned["interval"]) == ("−50 points", "−70 to −30")


def test_the_reference_speakers_are_named_or_said_to_be_lacking(say):
    text = say(reference=["s0", "s1", "s3"])
    assert "There are 3 reference speakers: b (2), a (1). No single speaker's vowels" in text
    assert "There are no reference speakers. So nothing was compared with a" in say(reference=[])


def test_the_order_of_pairs_is_hedged_where_intervals_overlap(say):
    assert "seem to be a and c" in say([("a", "b", *APART), ("a", "c", 2, 1.5, 3, 0.01, "")])


def test_a_confounded_pair_is_never_called_two_accents(say, run):
    rows = pd.DataFrame([("f2", "BATH", -300, -400, -200, -3, "backer")], columns=SIGNED)
    write_table(run.out / "results/group_differences.csv", rows.assign(group_a="a", group_b="b"))
    assert "The BATH vowel is fronter (F2 +300 Hz)." in say([("a", "b", *APART)])
    text = say([("a", "b", *APART[:-1], "noise")], self_check=[check("accent", 0.3, 0.005)])
    assert "a and b cannot be called different accents" in text and "the distance: noise." in text
    assert "so this may not be accent" in text
    for claim in ("differ in accent", "BATH", "Nothing measured"):
        assert claim not in text


def test_the_text_is_named_as_a_confound(say):
    text = say([("a", "b", *APART[:-1], "noise, text")])
    assert "Noise and the text could explain the distance." in text
    assert "Different words sound different" in text and "differ in accent" not in text


def test_the_groups_are_trusted_on_their_own_evidence(run, compare):
    compare(run, [("a", "b", *APART), ("a", "c", *APART)])
    folder, scores = run.out / "results", {"map_vs_transcripts": {"value": 0.74}}
    cepstral = read_table(folder / "accent_distances.csv").assign(p_corrected=[0.01, 0.4])
    write_table(folder / "accents/cepstral_distances.csv", cepstral)
    write_json(folder / "evaluation.json", scores)
    results = Results(run.settings)
    pairs = gather_pairs(results, Examples.of(results))
    text = " ".join(f"{s.claim} {s.evidence}" for s in cautions.of_groups(results, pairs))
    assert "rests on 24 speakers" in text and "0.74" not in text
    assert "agrees in part" in text and "finds 1 of the 2 differences" in text


def test_what_the_second_method_withholds_is_said(say, run, compare):
    compare(run, [("a", "b", *APART[:-1], "noise")])
    folder = run.out / "results"
    (folder / "accent_distances.csv").rename(folder / "accents/cepstral_distances.csv")
    assert "beat chance, but in cepstra noise could explain it" in say([("a", "b", *APART)])


@pytest.mark.parametrize("confusion", [[[6, 0], [1, 11]], [[4, 2], [4, 8]]])
def test_groups_that_are_guessed_well_are_not_said_to_be_indistinguishable(say, confusion):
    entry = {
        "value": 0.94,
        "baseline": {"value": 0.5},
        "groups": ["a", "b"],
        "confusion": confusion,
    }
    text = say([("a", "b", 1, -1, 2, 0.3, "")], {"group_balanced_accuracy": entry})
    well = confusion[0][0] == 6
    assert ("guessed right 94%" in text, "may differ" in text) == (well, well)
    assert ("cannot be told apart" in text) != well


def test_the_rate_of_a_few_words_is_not_given_as_a_phonemes():
    said = {
        "to": "T AH",
        "into": "IH N T AH",
        "bags": "B AE G Z",
        "bob": "B AA B",
        "kids": "K IH D Z",
        "soup": "S UW P",
    }
    lexicon = {word: [tuple(phones.split())] for word, phones in said.items()}
    rows = [(n, word, phone) for n, word in enumerate(said) for phone in lexicon[word][0]]
    tokens = pd.DataFrame(rows, columns=["position", "word", "phone"]).assign(utterance="u")
    tokens = tokens.assign(
        stress=1 * (tokens["phone"] != "AH"), vowel=tokens["phone"].map({"AE": "TRAP"})
    )
    for word in ("to", "into"):
        lexicon[word].append((*lexicon[word][0][:-1], "UW"))
    found = [
        ("variant", "ʌ as u in listed words", 0.6, 0.5, 0.7, 3, "commoner"),
        ("f2", "TRAP", 300, 200, 400, 2, "fronter"),
        ("variant", "final devoicing", 0.2, 0.1, 0.3, 1, "commoner"),
    ]
    rows = [
        row | {"rates": (0.96, 0.36)}
        for row in clear_differences(pd.DataFrame(found, columns=SIGNED))
    ]
    heard = tokens["phone"].replace({"UW": "AY"})  # a change that only transcripts teach
    tokens = tokens.assign(heard=heard, changed=heard != tokens["phone"])
    examples = Examples(tokens, lexicon)
    assert examples.label(("variant", "u as aɪ")) == "[aɪ] for /u/ in “soup”"
    told = list(sentences(rows, {}, examples.narrow, findings.TOLD).values())
    assert told[0].startswith("Final devoicing occurs more often")
    assert told[1].startswith("“to” and “into” keep a full [u] more often (96% of the time")
    assert told[2].startswith("The TRAP vowel of “bags” is fronter")


@pytest.mark.parametrize(
    ("dropped", "label"),
    [(["and"], "/d/ dropped, mostly in “and”"), (["and", "red", "need"], "/d/ dropped")],
)
def test_a_variant_that_one_word_accounts_for_names_that_word(dropped, label):
    tokens = pd.DataFrame({"word": ["and", "red", "need", "kid"] * 5, "phone": "D", "stress": 1})
    changed = tokens["word"].isin(dropped) | (tokens.index == 3)
    tokens = tokens.assign(heard=tokens["phone"].mask(changed, ""), changed=changed, vowel=None)
    examples = Examples(tokens.assign(utterance="u", position=tokens.index), {"a": [("AH",)]})
    assert examples.label(("variant", "d dropped")) == label
    row = pd.DataFrame([("variant", "d dropped", 0.2, 0.1, 0.3, 1, "commoner")], columns=SIGNED)
    rows = [row | {"rates": (0.3, 0.1)} for row in clear_differences(row)]
    (told,) = sentences(rows, {}, examples.narrow, findings.TOLD).values()
    scope = label.removeprefix("/d/ dropped")
    assert told == f"/d/ is dropped more often (30% of the time, against 10%){scope}."


def test_flags_automatic_text_and_generated_pronunciations_are_named(say, run):
    def add(path, **columns):
        write_table(run.out / path, read_table(run.out / path).assign(**columns))

    add(
        "results/speakers.csv",
        flags=["clipped; incomplete", "clipped", "automatic text", *[""] * 21],
    )
    unknown = pd.DataFrame({"word": ["zorp", "r2d2", "[tree]"], "generated": ["Z AO R P", "", ""]})
    write_table(run.out / "results/unknown_words.csv", unknown)
    text = say()
    assert "Flagged “clipped”: s0, s1." in text and "Flagged “incomplete”: s0." in text
    assert "Flagged “automatic text”: s2." in text
    assert "guessed: zorp (Z AO R P)." in text and "no pronunciation for r2d2." in text
    assert "a word that the recogniser doubted: [tree]." in text


def test_a_column_is_named_only_if_it_beats_chance(say):
    assert "No column" in say(self_check=[check("accent", 0.3, 0.2)])
    assert "The best is “accent”" in say(self_check=[check("accent", 0.06, 0.005)])
    assert "“accent” best tells" in say(self_check=[check("accent", 0.3, 0.005)])


@pytest.mark.parametrize(
    ("explained", "p", "verdict"),
    [(0.3, 0.005, "may not be accent"), (0.3, 0.2, "not clear"), (0.05, 0.005, "explain little")],
)
def test_other_influences_are_weighed(say, explained, p, verdict):
    assert verdict in say(self_check=[check("age", explained, p)])


def test_a_column_must_beat_the_best_of_all_that_were_tried(say):
    assert "No column" in say(self_check=[check("accent", 0.3, 0.005) | {"p_corrected": 0.4}])


def test_every_column_that_explains_much_is_a_finding_and_a_caution(say):
    text = say(self_check=[check("accent", 0.5, 0.005), check("source", 0.34, 0.005, 11)])
    share = "“source” (34% among the 11 of 24 speakers who have a value; chance 4%)"
    assert f"beat chance: {share}" in text and f"are explained: {share}" in text
    assert "50% of the differences among all 24 speakers, where chance would give 4%" in text
    assert "sound different according to “source”." in text


def test_neighbours_of_one_sex_are_not_passed_over(say):
    sex = check("sex", 0.05, 0.005) | {"same_neighbour": 0.9, "same_neighbour_chance": 0.5}
    assert "may sway who is nearest" in say(self_check=[sex])


def test_a_correlation_whose_interval_covers_zero_is_not_claimed(say):
    entry = {"strength_vs_ratings": {"value": -0.4, "ci": [-0.8, 0.1]}}
    assert "no clear correlation" in say(evaluation=entry)


def test_a_prediction_whose_interval_covers_zero_is_not_claimed(say):
    assert "unclear whether" in say(evaluation={"best_speaker_open": {"value": 0.1, "ci": [-1, 1]}})


@pytest.mark.parametrize(("accuracy", "gap"), [(0.55, 0.05), (0.94, 0.4), (0.94, 0.05)])
def test_weak_guesses_and_rough_probabilities_are_told_apart(say, accuracy, gap):
    figures = {
        "group_balanced_accuracy": {"value": accuracy, "baseline": {"value": 0.5}},
        "group_calibration_error": {"value": gap},
    }
    text = say(evaluation=figures)
    assert ("too near to rely" in text, "is rough" in text) == (accuracy < 0.9, gap > 0.1)


def test_a_map_is_not_scored_on_transcripts_it_learnt_from(say):
    scores = {"map_vs_transcripts": {"value": 0.99}, "acoustic_vs_transcripts": {"value": 0.61}}
    text = say(evaluation=scores, learned=True)
    assert "0.61" in text
    assert "0.99" not in text


def test_only_arpabet_is_turned_into_ipa():
    assert PhoneLabels.of(["S", "T", "{"]).label("S") == "/S/"
    assert PHONES.label("AE", "bath") == "/æ/ as in “bath”"


def test_numbers():
    values = [1234.5, 12.345, 0.012345, -0.5, -1e-9, float("nan"), None]
    assert [*map(number, values)] == ["1,234", "12.3", "0.0123", "−0.500", "0.0000", "n/a", "n/a"]
