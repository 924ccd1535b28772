from dataclasses import replace

import pytest

from accentkaldi.corpus.transcripts.hypotheses import read_hypotheses
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.errors import UserError

ANN = Utterance("ann-1", "ann", "ann", "ann lee", "", 0, 1, ("a",), "", 1)
PARTS = [replace(ANN, id=f"bo-{n}", speaker="bo", name="bo", segment=f"bo_{n}") for n in (1, 2)]


def read(tmp_path, text, utterances=(ANN, *PARTS)):
    (tmp_path / "hyp").write_text(text)
    notes = []
    return dict(read_hypotheses(tmp_path / "hyp", list(utterances), None, notes).values), notes


def test_words_are_spelt_as_the_texts_are_and_an_empty_line_is_scored(tmp_path):
    found, notes = read(
        tmp_path, "\ufeffann%20lee\t6 Spoons, [Music] please.\r\n\nBO_1\nbo_2 <unk>"
    )
    assert found == {"ann-1": "six spoons please", "bo-1": "", "bo-2": ""} and not notes


def test_a_recording_stands_for_its_parts_and_what_is_not_scored_is_named(tmp_path):
    found, notes = read(tmp_path, "audio/bo.wav a b\ncy c\n")
    assert found == {"bo-1 bo-2": "a b"}
    assert [note.rpartition(": ")[2] for note in notes] == ["cy.", "ann%20lee."]
    found, [note] = read(tmp_path, "ann-1 a", [replace(ANN, automatic=True)])
    assert found == {} and "automatic" in note


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "no lines"),
        ("bo_1,a b", "names none"),
        ("bo_1 a\nbo_1 b", "differ for bo_1"),
        ("bo a\nbo_1 a", "differ for bo_1"),
        ("bo_1 0.93 a b\nbo_2 -1.5 a", "more columns"),
        ("bo_1 a b 12\nbo_2 a 7", "more columns"),
        ("bo_1\ta b\ta c\nbo_2\ta\ta", "more columns"),
        ("bo 1 bo 0.0 1.5 a b\nann-1 1 ann 0.0 2.5 a", "more columns"),
    ],
)
def test_a_file_that_cannot_be_scored_says_why(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


def test_a_ctm_gives_each_recordings_words_in_order_of_time(tmp_path):
    ctm = ";; made by a lab\nbo 1 10.5 0.2 c 0.9\nbo 1 2.0 0.3 b\nann-1 A 0 0.1 <unk>\n"
    assert read(tmp_path, ctm) == ({"ann-1": "", "bo-1 bo-2": "b c"}, [])
