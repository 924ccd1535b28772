"""Words that a lexicon lacks, and languages that have none."""

from collections import Counter

import pytest

from accentkaldi.corpus.pronunciations import Dictionary
from accentkaldi.corpus.text import split_words
from accentkaldi.errors import UserError
from accentkaldi.kaldi.lang import NOISE_ID, Lang
from accentkaldi.phonetics import espeak

DUTCH = "armen ɑ r m ə n\ndeeg d eː x\nvolk v ɔ l k\nvuur v y r\nogen oː ɣ ə n\n"


def pronounce(text, language="en", lexicon=None):
    dictionary = Dictionary(lexicon, language)
    return dictionary.pronounce(Counter(split_words(text, dictionary.vocabulary)))


def test_new_english_words_are_generated_in_arpabet():
    found = pronounce("the cat and the zorbleton sat by a flirtometer, привет, b2b <unk>")
    assert " ".join(found.generated["zorbleton"]) == "Z AO R B AH L T AH N"
    assert found.generated["flirtometer"][:4] == ("F", "L", "ER", "T")
    assert set(found.generated) == {"zorbleton", "flirtometer"}
    assert found.missing == ["привет", "b2b"]


def test_a_language_needs_no_lexicon_and_gets_no_english_numbers():
    found = pronounce("Deeg, 12 duiven en het weekend", "nl")
    assert found.lexicon["duiven"] == [("d", "œy", "v", "ə", "n")]
    assert found.lexicon["weekend"] == [("w", "iː", "k", "ɛ", "n", "d")]
    assert (found.generated, found.missing) == ({}, ["12"])


def test_tones_are_no_phones_and_letter_names_are_no_pronunciation():
    assert espeak.pronounce(["你好"], "cmn") == {"你好": ("n", "i", "χ", "ɑu")}
    assert espeak.pronounce(["你好"], "de") == {}


def test_generated_words_take_the_lexicons_own_symbols(tmp_path):
    lexicon = tmp_path / "lexicon.txt"
    lexicon.write_text(DUTCH.replace("eː", "e"))
    assert pronounce("veeg", "nl", lexicon).generated == {"veeg": ("v", "e", "x")}
    for ipa, sampa in {"ɑ": "A", "ə": "@", "eː": "e:", "oː": "o:", "ɔ": "O", "ɣ": "G"}.items():
        lexicon.write_text(lexicon.read_text().replace(ipa, sampa))
    assert pronounce("vogen", "nl", lexicon).generated == {"vogen": ("v", "o:", "G", "@", "n")}


def test_a_dutch_lexicon_gets_no_english_pronunciations(tmp_path):
    (tmp_path / "lexicon.txt").write_text(DUTCH)
    found = pronounce("deeg vuur schaap", "en", tmp_path / "lexicon.txt")
    assert (found.generated, found.missing) == ({}, ["schaap"])


def test_a_wrong_language_is_named():
    with pytest.raises(UserError, match="--language"):
        pronounce("duiven naalden pijpen")
    with pytest.raises(UserError, match="--language xx is not a language"):
        espeak.check_language("xx")


def test_a_phone_that_the_model_lacks_is_aligned_as_its_nearest():
    lang = Lang.of({"she": [("SH", "IY")], "two": [("T", "UW")], "chat": [("CH", "AE", "T")]})
    ids = lang.extended({"x": [("ZH", "Y", "UH", "JH", "?")]}).phone_id
    assert [lang.phones[ids[p] - 1] for p in ("ZH", "Y", "UH", "JH")] == ["SH", "IY", "UW", "CH"]
    assert ids["?"] == NOISE_ID
