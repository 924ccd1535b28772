import unicodedata

import pytest

from accentkaldi.corpus.text.lexicon import read_lexicon
from accentkaldi.corpus.text.words import Vocabulary, read_passage, split_words
from accentkaldi.errors import UserError


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("‘It’s’ the DOGS' “ﬁsh”—isn´t it?", "it's the dogs fish isn't it"),
        ("well-known,snow‑peas--and\u00a0so\u00adon...yes", "well known snow peas and soon yes"),
        ("6 spoons, 21st, 3-year", "six spoons twenty first three year"),
        ("1,250 in 1984.", "one thousand two hundred fifty in nineteen eighty four"),
        ("2.50% & 007", "two point five zero percent and zero zero seven"),
        ("Fish&nbsp;&amp; chips, it&#39;s R&B;", "fish and chips it's r&b"),
        ("1,2,3 Bob.5", "one two three bob five"),
        ("<UNK> [laugh] _it_ [door slams] (laughs)", "<unk> [laugh] it [door_slams] [laughs]"),
        (
            "{LS} We ((Stella)) *ask (( )) xxx (.) ((laughs))",
            "[ls] we stella ask [unclear] [xxx] [laughs]",
        ),
        ("th- the thing- b-bring it - now-- ok", "[th-] the [thing-] [b-] bring it now ok"),
        ("$5, £13.60 at 9:00; 1/2, -5° .5 3,5 #1 2-3", "$5 £13.60 at 9:00 1/2 -5 .5 3,5 #1 2-3"),
        ("AT&T, e.g. the U.S. in the 1980s", "at&t [e_g] the u s in the 1980s"),
        ("The naïve fiancée café, Günaydın", "the naive fiancee cafe günaydın"),
        ("हिन्दी भाषा। Привет", "हिन्दी भाषा привет"),
        (unicodedata.normalize("NFD", "Café"), "cafe"),
    ],
)
def test_typed_text_gives_the_clean_words(typed, clean):
    assert split_words(typed) == tuple(clean.split())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("the\tDH AH\tchecked\n", "column after"),
        ("{\\rtf1 the DH AH}", "RTF"),
        ("the,DH AH\ncall,K AO L\n", "commas"),
        ('"the"\t"DH AH"\n', "quotes"),
    ],
)
def test_what_is_not_plain_words_and_phones_is_refused(tmp_path, text, cause):
    (tmp_path / "lexicon").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_lexicon(tmp_path / "lexicon")


def test_another_language_follows_its_own_lexicon():
    words = {"peut-être", "aujourd'hui", "l'", "eau", "3", "po'", "grand", "père"}
    expected = ("peut-être", "aujourd'hui", "l'", "eau", "3", "5", "po'", "grand", "père")
    assert split_words("Peut-être aujourd’hui l’eau 3, 5 po’ grand-père", words) == expected
    assert split_words("5", {"five"}) == ("five",)


def test_a_token_that_the_lexicon_lists_stays_whole():
    listed = ("%um", "i._b._m.", "$ay", "uh-huh", "th-", "$5")
    words = {*listed, "uh", "huh", "um", "i", "door", "{lg}"}
    assert split_words("%UM, i._b._m. $Ay uh-huh th- $5.", words) == listed
    assert split_words("{LG} [the door slams]", words) == ("[lg]", "[the_door_slams]")


def test_a_passage_saved_on_windows(tmp_path):
    path = tmp_path / "passage.txt"
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_bytes("Good\r\n(morning)\r\n".encode(encoding))
        assert read_passage(path, None) == ("good", "morning")
    for contents, message in [("Café".encode("latin-1"), "UTF-8"), (b" ... ", "no words")]:
        path.write_bytes(contents)
        with pytest.raises(UserError, match=message):
            read_passage(path, None)


@pytest.mark.parametrize(
    "text",
    [
        "the DH AH\nthe DH IY\n",
        "THE\t1.0\tDH AH0\r\nTHE\t0.3\tDH AH1\r\nTHE 1 DH IY0\r\n\r\n",
        "the\t0.99\t0.01\t1.5\t1.1\tDH AH0\nthe\t0.2\t0.1\t1.0\t1.0\tDH IY0\n",
        "the\t1.0E+00\tDH\u00a0AH0\nthe\t0,5\tDH IY0\n",
        ";;; comment\nTHE  DH AH0\nTHE(1)  DH IY0 # stressed\n",
    ],
)
def test_lexicon_formats(tmp_path, text):
    (tmp_path / "lexicon").write_text(text)
    assert read_lexicon(tmp_path / "lexicon") == {"the": [("DH", "AH"), ("DH", "IY")]}


def test_digits_that_are_not_arpabet_stress_are_kept(tmp_path):
    (tmp_path / "lexicon").write_text("妈 m a1\n爱 AI4\n安 AY1 N\n二 ER4\neux 2\n")
    lexicon = read_lexicon(tmp_path / "lexicon")
    assert list(lexicon.values()) == [
        [("m", "a1")],
        [("AI4",)],
        [("AY1", "N")],
        [("ER4",)],
        [("2",)],
    ]


def test_a_word_without_phones_is_an_error(tmp_path):
    (tmp_path / "lexicon").write_text("a AH\nthe\n")
    with pytest.raises(UserError, match="line 2: 'the' has no phones"):
        read_lexicon(tmp_path / "lexicon")


def test_cmudict_is_the_default():
    assert read_lexicon(None)["the"] == [("DH", "AH"), ("DH", "IY")]


@pytest.mark.parametrize(
    ("text", "vocabulary", "words"),
    [
        ("let 's go we 'll see", None, "let's go we'll see"),
        ("do n't , ca n't , don 't , gon na", None, "don't can't don't gonna"),
        ("it &apos;s it ' s it’ s", None, "it's it's it's"),
        ("<unk> 's here", None, "<unk> [s] here"),
        ("the letter 's' and the boys' toys", None, "the letter s and the boys toys"),
        ("let 's", Vocabulary("en", {"let", "'s"}), "let 's"),
        ("let 's", Vocabulary("en-gb", ()), "let's"),
        ("is 't", Vocabulary("nl", ()), "is 't"),
        ("IGNORE_TIME_SEGMENT_IN_SCORING", None, "[ignore_time_segment_in_scoring]"),
    ],
)
def test_english_clitics_are_joined_again(text, vocabulary, words):
    assert split_words(text, vocabulary) == tuple(words.split())
