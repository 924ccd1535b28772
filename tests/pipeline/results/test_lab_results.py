"""results/kaldi, and the columns that make tokens.csv ready for a regression."""

import re

import numpy as np
import pandas as pd
import pytest

from accentkaldi import open_run
from accentkaldi.corpus.utterances import SpokenWord, Utterance
from accentkaldi.files import extend_table, read_table, write_table
from accentkaldi.sounds import token_context
from accentkaldi.sounds.group_pronunciations import group_lexicons

LEXICON = {"her": [("HH", "ER")], "of": [("AH", "V")], "a": [("AH",), ("EY",)]}


def read_map(path):
    return dict(line.split(None, 1) for line in path.read_text().splitlines())


def test_each_speaker_has_a_line_under_the_key_of_their_vector(demo_run):
    results = open_run(demo_run)
    keys = list(read_map(results.folder / "embeddings/speakers.scp"))
    accent, cluster, strength = (
        read_map(results.folder / f"kaldi/spk2{name}") for name in ("accent", "cluster", "strength")
    )
    assert list(accent) == list(cluster) == list(strength) == keys
    assert all(key.startswith(name) for key, name in accent.items())
    assert list(map(int, cluster.values())) == results.speakers["cluster"][keys].to_list()
    assert list(map(float, strength.values())) == results.speakers["strength"][keys].to_list()


def test_tokens_have_a_unique_key_and_agree_with_the_vowel_table(demo_run):
    results = open_run(demo_run)
    tokens = results.tokens
    assert not tokens.duplicated(["utterance", "start"]).any()
    assert set(tokens["utterance"]) == set(results.utterances["utterance"])
    touches = tokens["start"] == tokens.groupby("utterance")["end"].shift()
    assert (tokens["previous_phone"] == tokens["phone"].shift())[touches].mean() > 0.999
    means = tokens.groupby(["speaker", "vowel"])["f2_normalised"].mean()
    listed = results.vowels.set_index(["speaker", "vowel"])["f2_normalised"].dropna()
    assert means[listed.index].to_numpy() == pytest.approx(listed.to_numpy(), abs=2)


def test_neighbours_include_pauses_and_words_that_are_not_measured():
    words = [
        SpokenWord("a", 0.1, 0.2, (("AH", 0.1, 0.2),), 0),
        SpokenWord("[um]", 0.2, 0.4, (("SPN", 0.2, 0.4),), 1),
        SpokenWord("of", 0.6, 0.8, (("AH", 0.6, 0.7), ("V", 0.7, 0.8)), 3),
    ]
    utterance = Utterance("id", "ann", "ann", "talk", "", 10.0, 1, (), "", 1)
    tokens = pd.DataFrame({"position": [3, 3, 0], "start": [10.6, 10.7, 10.1]})
    tokens = tokens.assign(speaker="ann", recording="talk")
    assert token_context.neighbours(
        tokens, {utterance: words}, {"id": "key"}
    ).to_numpy().tolist() == [
        ["key", "SIL", "V", "[um]", ""],
        ["key", "AH", "", "[um]", ""],
        ["key", "", "SPN", "", "[um]"],
    ]


def test_added_columns_stay_text_and_other_rows_keep_theirs(tmp_path):
    write_table(tmp_path / "t.csv", pd.DataFrame({"word": ["=1", "007"], "name": ["", "NA"]}))
    extend_table(tmp_path / "t.csv", lambda rows: pd.DataFrame({"name": rows["word"][:1]}))
    assert (tmp_path / "t.csv").read_text() == "word,name\n'=1,'=1\n007,NA\n"
    assert read_table(tmp_path / "t.csv")["name"].to_list() == ["=1", "NA"]


def test_only_variants_that_beat_chance_enter_a_groups_lexicon():
    random, rows, group = np.random.default_rng(0), [], {}
    for n in range(40):
        group[str(n)] = name = "british" if n % 2 else "american"
        her = "AH" if name == "british" and n > 8 else "ER"
        said = [(0, "her", "HH", "HH"), (0, "her", "ER", her), (1, "of", "AH", "AH")]
        said += [(1, "of", "V", "F" if random.random() < 0.3 else "V"), (2, "a", "EY", "EY")]
        rows += [(str(n), str(n), *token) for token in said]
    columns = ["speaker", "utterance", "position", "word", "phone", "heard"]
    found = group_lexicons(pd.DataFrame(rows, columns=columns), pd.Series(group), LEXICON)
    common = {"of": {("AH", "V"): 1}, "a": {("AH",): 1 / 21, ("EY",): 1}}
    assert found["british"] == {"her": {("HH", "AH"): 1, ("HH", "ER"): 5 / 17}, **common}
    assert found["american"] == {"her": {("HH", "ER"): 1}, **common}


def test_a_groups_lexicon_follows_the_rules_of_validate_dict_dir(demo_run):
    def lines(name):
        return (demo_run / "results/kaldi" / name).read_text().splitlines()

    silence, speech = lines("silence_phones.txt"), lines("nonsilence_phones.txt")
    assert len({*silence, *speech}) == len(silence + speech)
    assert lines("optional_silence.txt") in [[phone] for phone in silence]
    assert not any(re.search(r"^#|_[BEIS]$|<eps>|\s", phone) for phone in silence + speech)
    entries = [line.split() for line in lines("lexiconp.english.txt")]
    assert len({(word, *phones) for word, _, *phones in entries}) == len(entries)
    assert "<unk>" in {word for word, *_ in entries}
    for word, probability, *phones in entries:
        assert word not in ("<s>", "</s>", "<eps>", "#0") and 0 < float(probability) <= 1
        assert phones and set(phones) <= {*silence, *speech}
