import unicodedata

import pandas as pd
import pytest

from accentkaldi import demo
from accentkaldi.corpus.transcripts.ipa import read_ipa
from accentkaldi.errors import UserError
from accentkaldi.structures.ipa_phones import read_phone_table

PASSAGE = ("ask", "her", "to", "bring", "her", "cheese")
ROWS = [
    ["speaker", "ask", "her1", "to", "bring", "her2", "cheese"],
    ["007", "æsk", "hɚ", "tʰə", "bɹɪ̃ŋ", "ɚ", "tʃiːz"],
    ["NA", "ask", "xɛr", "tu", "brĩŋɡ", "", "tʃis"],
    ["ana b", "ɑsk", "hə", "tə", "bɹɪŋ", "hɜː", "ʃiz̥"],
]


def joined(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def running(template):
    return "".join(template.format(name, " ".join(words)) for name, *words in ROWS[1:])


@pytest.fixture
def read(tmp_path):
    def read(text, passage=PASSAGE):
        (tmp_path / "ipa.txt").write_text(text, encoding="utf-8")
        return read_ipa(tmp_path / "ipa.txt", passage)

    return read


CLEAN = joined(ROWS)
SAME = {
    "tabs": joined(ROWS, "\t"),
    "semicolons, BOM and CRLF": "\ufeff" + joined(ROWS, ";").replace("\n", "\r\n"),
    "title and empty rows": "Transcripts, 2024\n\n" + CLEAN.replace("\n", "\n,,,,,,\n"),
    "capital headers": joined([[cell.upper() for cell in ROWS[0]], *ROWS[1:]]),
    "repeated headers": CLEAN.replace("her1", "her").replace("her2", "her"),
    "numbered headers": joined([["speaker", *(f"w{i}" for i in range(6))], *ROWS[1:]]),
    "no corner": CLEAN.removeprefix("speaker"),
    "columns reversed": joined([row[::-1] for row in ROWS]),
    "a column of facts": joined([[r[0], "x" if i else "sex", *r[1:]] for i, r in enumerate(ROWS)]),
    "a dash for a missing word": CLEAN.replace(",,", ",-,"),
    "cells in brackets": joined([ROWS[0], *([n, *(f"[{w}]" for w in ws)] for n, *ws in ROWS[1:])]),
    "NFC": unicodedata.normalize("NFC", CLEAN),
    "NFD": unicodedata.normalize("NFD", CLEAN),
    "look-alikes": CLEAN.replace("tʃ", "ʧ").translate(str.maketrans("əɡæʃː", "әgӕ∫:")),
    "ties and stress": CLEAN.replace("tʃ", "ˈt͡ʃ").replace("ɚ", "ə˞"),
    "a row twice": CLEAN + joined(ROWS[-1:]),
    "running": running("{} [{}]\n"),
    "running, under the name": running("{}:\n[{}]\n\n").replace("sk ", "sk,\n"),
    "running, in a table": "language,speaker,ipa\n" + running("x,{},[{}]\n"),
    "running, no brackets": "speaker\tipa\n" + running("{}\t{}\n"),
    "running, repeats and fillers": running("{} [{}]\n").replace("tə bɹɪŋ", "tə ʔʌm bɹɪŋ bɹɪŋ"),
}


def test_the_word_table(read):
    table = read(CLEAN)
    assert list(table["speaker"]) == ["007", "NA", "ana b"]
    assert list(table["5_her"]) == ["ə˞", "", "hɜː"]
    assert table["3_to"][0] == "tʰə"


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_other_ways_to_save_it_give_the_same_table(read, text):
    pd.testing.assert_frame_equal(read(text), read(CLEAN))


def test_a_workbook(read, tmp_path):
    pd.DataFrame(ROWS).to_excel(tmp_path / "ipa.xlsx", header=False, index=False)
    pd.testing.assert_frame_equal(read_ipa(tmp_path / "ipa.xlsx", PASSAGE), read(CLEAN))


@pytest.mark.parametrize("text", [CLEAN, SAME["running"], SAME["a column of facts"]])
def test_the_file_can_tell_the_words_itself(read, text):
    assert (read(text, None).to_numpy() == read(CLEAN).to_numpy()).all()


def test_skipped_words_are_found_though_no_transcript_is_whole(read):
    table = read_ipa(demo.OPTIONS["ipa"], None)
    passage = [column.partition("_")[2] for column in table.columns[1:]]
    for row in table.index:
        table.iloc[row, 1 + row] = ""
    text = "".join(f"{name} [{' '.join(words)}]\n" for name, *words in table.to_numpy())
    pd.testing.assert_frame_equal(read(text, passage), table)


def test_an_unknown_symbol_is_reported_and_kept(read, caplog):
    assert read(CLEAN.replace("tu", "t§u"))["3_to"][1] == "t§u"
    assert "U+00A7" in caplog.text
    assert "t§u of NA" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (joined(ROWS[1:]), "no header"),
        (joined([row[1:] for row in ROWS]), "no column of names"),
        (joined(ROWS[:1]), "no transcripts"),
        (CLEAN + "NA,a,b,c,d,e,f\n", "two different transcripts of NA"),
        (CLEAN + ",a,b,c,d,e,f\n", "names no speaker"),
        ("speaker,one,two\na,wʌn,tu\n", "not the words of the passage"),
        ("speaker,ask,her\na,{sk,h3`\nb,A:sk,h@\n", "not IPA"),
        (SAME["running"].replace("]", "", 1), "bracket"),
        ("[æsk hɚ tə bɹɪŋ]\n", "speaker's name"),
        ("a [" + "æsk " * 50 + "]\n", "50 words"),
    ],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        ",a,ɡ,tʰ\na,0,2,1.5\nɡ,2,0,1\ntʰ,1.5,1,0\n",
        "Distances\nphone;tʰ;g;a\ntʰ;0\ng;1;0\na;1,5;2;0\n",
        "first,second,distance\na,ɡ,2\ntʰ,a,1.5\nɡ,tʰ,1\n",
        "a\tɡ\t2\na\ttʰ\t1.5\nɡ\ttʰ\t1\n",
    ],
)
def test_phone_tables(tmp_path, text):
    (tmp_path / "phones.csv").write_text(text, encoding="utf-8")
    table = read_phone_table(tmp_path / "phones.csv")
    assert table.phones == ["a", "tʰ", "ɡ"]
    assert table.distances.tolist() == [[0, 1.5, 2], [1.5, 0, 1], [2, 1, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,1\na,c,1\n", "lacks the distance from b to c"),
        ("a,b,1\na,c,-1\nb,c,1\n", "'-1' cannot be"),
        (",a,b\na,1,0.2\nb,0.2,1\n", "0 between a phone and itself"),
        ("just words\n", "not a table"),
    ],
)
def test_mistakes_in_phone_tables_are_named(tmp_path, text, cause):
    (tmp_path / "phones.csv").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=cause):
        read_phone_table(tmp_path / "phones.csv")
