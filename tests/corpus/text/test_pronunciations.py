"""Words that a lexicon lacks, and languages that have none."""

from collections import Counter

import pytest

from accentkaldi.corpus.text.lexicon import read_lexicon
from accentkaldi.corpus.text.pronunciations import Dictionary
from accentkaldi.corpus.text.words import split_words
from accentkaldi.errors import UserError
from accentkaldi.kaldi.lang import NOISE_ID, Lang
from accentkaldi.phonetics import espeak
from accentkaldi.phonetics.inventory import Inventory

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


@pytest.mark.parametrize(
    ("language", "text", "sounds"),
    [
        ("cs", "v s k led", "v, s, k, l e t"),
        ("ru", "В с к", "v, s, k"),
        ("pt", "É o", "ɛ, u"),
        ("fr", "y va-t-il, l' eau", "i, v a t i l, l, o"),
        ("en-gb", "A 'cat'", "ɐ, k a t"),
        ("nl", "’s 'k 't 'n hond", "s, k, ə t, ə n, h ɔ n t"),
        ("it", "l' è", "l, e"),
        ("tr", "Irmak ırmak İki iki", "ɯ r m a k, i k ɪ"),
        ("cmn", "麻 马 妈", "m ɑ, m ɑ, m ɑ"),
        ("vi", "má", "m aː"),
        ("es-AR", "cena", "s e n a"),
        ("en_CA", "car", "k ɑːɹ"),
    ],
)
def test_words_are_pronounced_as_within_a_sentence(language, text, sounds):
    found = pronounce(text, language).lexicon
    words = split_words(text, Dictionary(None, language).vocabulary)
    assert ", ".join(" ".join(form) for (form,) in map(found.get, dict.fromkeys(words))) == sounds


def test_a_variety_that_stands_in_for_another_is_named():
    assert "es-ar, so words are pronounced as in es-419" in espeak.check_language("es-ar")[0]
    assert "as in en-gb" in espeak.check_language("en-au")[0]
    assert espeak.check_language("pt-BR") == espeak.check_language("fr") == []


def test_vowels_are_vowels_in_every_phone_set():
    danish = {p for form in espeak.pronounce(["en", "mama", "ny"], "da").values() for p in form}
    assert Inventory.of(danish).vowels == danish - {"n", "m"} >= {"ʔe", "ʔɑ"}
    assert Inventory.of(["ja", "j", "y", "t"]).vowels == {"ja", "y"}
    assert Inventory.of(["y", "uw", "t", "ah"]).vowels == {"uw", "ah"}


@pytest.mark.parametrize(
    "lines", ["a /eɪ/\nplease /pliːz/", "please pli:z\ncall kO:l", DUTCH + "schaap sxaːp"]
)
def test_phones_without_spaces_are_refused(tmp_path, lines):
    (tmp_path / "lexicon.txt").write_text(lines)
    with pytest.raises(UserError, match="spaces between the phones"):
        read_lexicon(tmp_path / "lexicon.txt")


def test_slashes_and_syllable_marks_are_no_phones(tmp_path):
    (tmp_path / "lexicon.txt").write_text("also\t/ˈ ɔː l . s oʊ/\n[noise] [noise]")
    found = read_lexicon(tmp_path / "lexicon.txt")
    assert found == {"also": [("ɔː", "l", "s", "oʊ")], "[noise]": [("[noise]",)]}
