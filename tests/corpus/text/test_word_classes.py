"""What the user's table, the dictionary and a transcript say of a word's sounds."""

import pandas as pd
import pytest

from accentkaldi.corpus.text.lexicon import read_lexicon
from accentkaldi.corpus.text.word_classes import read_word_classes
from accentkaldi.errors import UserError
from accentkaldi.phonetics import arpabet
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.phonetics.lexical_sets import lexical_sets
from accentkaldi.phonetics.transcribed import transcribed_phones
from accentkaldi.sounds.timing import timing

ENGLISH = Inventory.of(arpabet.IPA)


def read(tmp_path, text):
    (tmp_path / "classes.csv").write_text(text, "utf-8")
    return dict(read_word_classes(tmp_path / "classes.csv").to_numpy())


@pytest.mark.parametrize(
    "text",
    [
        "word,class\nask,BATH\ncan't,BATH\ncat,TRAP\n",
        "\ufeffMy classes;\r\nLexical set;Words\r\nBATH;Ask, can’t\r\n;\r\nTRAP ;CAT\r\n",
        "word\tclass\tnote\nask.\tBath\tx\ncan't\tBATH.\nask\tbath\ncat\tTRAP\n",
    ],
)
def test_a_table_of_classes_is_read_as_people_type_it(tmp_path, text):
    assert read(tmp_path, text) == {"ask": "BATH", "can't": "BATH", "cat": "TRAP"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ask,BATH\n", "needs a header"),
        ("word,class\n", "no words"),
        ("word,class\nask,\n", "needs words and one class"),
        ("word,class\nask,past,BATH\n", "needs words and one class"),
        ("word,class\nask,BATH\nask,TRAP\n", "two classes: ask"),
    ],
)
def test_a_doubtful_table_of_classes_is_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("word", "phones", "sets"),
    [
        ("cat", "K AE1 T", ["TRAP"]),
        ("asking", "AE1 S K IH0 NG", ["BATH", ""]),
        ("father", "F AA1 DH ER0", ["PALM", "lettER"]),
        ("store", "S T AO1 R", ["FORCE"]),
        ("north", "N AO1 R TH", ["NORTH"]),
        ("merry", "M EH1 R IY0", ["", "happY"]),
        ("and", "AE1 N D", [""]),
    ],
)
def test_lexical_sets(word, phones, sets):
    assert lexical_sets(word, [phones.split()]) == sets


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("THOUGHT", "caught bought cause chalk call talked law broad salt"),
        ("LOT", "cot on want watch doll stop"),
        ("CLOTH", "off dog frogs long crossed"),
        ("NORTH", "born cord war"),
        ("FORCE", "borne stored stores"),
        ("CURE", "poor sure tour moor"),
        ("", "read live"),
    ],
)
def test_a_set_follows_from_all_of_a_words_forms(name, words):
    cmudict = read_lexicon(None, stress=True)
    for word in words.split():
        assert lexical_sets(word, cmudict[word]) == [name], word


@pytest.mark.parametrize(
    ("ipa", "phones", "said"),
    [
        ("stɔː", "S T AO R", ["S", "T", "AO", ""]),
        ("t̪ʰɹiː", "TH R IY", ["T", "R", "IY"]),
        ("əsnæk", "S N AE K", ["S", "N", "AE", "K"]),
        ("bɹʌdɚ", "B R AH DH ER", ["B", "R", "AH", "D", "ER"]),
        ("fɔɹ", "F ER", ["F", "AO R"]),
        ("", "F ER", None),
    ],
)
def test_a_transcript_names_what_was_said_for_each_phone(ipa, phones, said):
    assert transcribed_phones(ipa, phones.split(), ENGLISH, listed=["AO R"]) == said


def test_speech_rate_and_rhythm_leave_out_pauses():
    lengths = pd.Series([10, 5, 10, 15] * 4)  # a consonant, a short vowel, a consonant, a long one
    end = lengths.cumsum() + 100 * (lengths.index >= 10)
    table = pd.DataFrame({"phone": ["T", "AA"] * 8, "start": end - lengths, "end": end})
    found = timing(table.assign(speaker="ann", utterance="u"), ENGLISH.vowels)
    assert len(found) == 6
    assert found[["speech_rate", "npvi"]].mean().to_list() == pytest.approx([5, 100])
