import json

import numpy as np
import pytest

from accentkaldi.errors import UserError
from accentkaldi.files import read_table

TEXTS = {"a": '"Good morning', "b": 'he said, "to you"', "c": 'Bye now"'}
ROWS = [("a", "007", "male_masculine"), ("b", "007", ""), ("c", "NA", "female_feminine")]
EXPECTED = [("007", 0, None, TEXTS["a"]), ("007", 0, None, TEXTS["b"]), ("NA", 0, None, TEXTS["c"])]


@pytest.fixture
def clips(corpus):
    for name in TEXTS:
        corpus.add(f"clips/{name}.mp3")
    return corpus


def common_voice(corpus):
    lines = [f"{who}\t{n}.mp3\t{TEXTS[n]}\t{ord(n)}\t{sex}\tScots" for n, who, sex in ROWS]
    header = "client_id\tpath\tsentence\tup_votes\tgender\taccents"
    return corpus.write("validated.tsv", "\n".join([header, *lines]))


def nemo(corpus):
    rows = [
        {"audio_filepath": str(corpus.folder / f"clips/{n}.mp3"), "duration": 2.0}
        | {"text": TEXTS[n], "speaker": who, "gender": sex or None, "accents": "Scots"}
        for n, who, sex in ROWS
    ]
    return corpus.write("manifest.json", "\n".join(map(json.dumps, rows)))


def hugging_face(corpus):
    quoted = {name: '"' + text.replace('"', '""') + '"' for name, text in TEXTS.items()}
    lines = [f"{n}.mp3,{quoted[n]},{who},{sex},Scots" for n, who, sex in ROWS]
    header = "file_name,transcription,speaker_id,gender,accents"
    return corpus.write("clips/metadata.csv", "\r\n".join([header, *lines]))


@pytest.mark.parametrize("write", [common_voice, nemo, hugging_face])
def test_a_manifest_or_its_folder_is_a_corpus(clips, write):
    path = write(clips)
    assert clips.turns(corpus=path) == clips.turns() == EXPECTED
    clips.prepare(corpus=path, text=None, group_by="accents")
    table = read_table(clips.out / "data/speakers.csv").to_numpy().tolist()
    assert table == [["007", "male", "Scots"], ["NA", "female", "Scots"]]


def test_text_and_speakers_are_optional(clips):
    path = clips.write("list.csv", "path\nclips/a.mp3\nclips\\b\n")
    assert clips.turns(corpus=path) == [("a", 0, None, None), ("b", 0, None, None)]


def test_rows_may_be_parts_of_a_recording(clips):
    rows = [
        "path;speaker;session;offset;duration;text",
        "a.mp3;x;may;0,5;1;hi",
        "a.mp3;x;may;1,5;0,5;bye",
    ]
    found = clips.list(corpus=clips.write("list.csv", "\n".join(rows)))
    assert [(c.start, c.end, c.session) for c in found] == [(0.5, 1.5, "may"), (1.5, 2, "may")]


def test_an_offset_that_is_left_out_is_zero_but_a_lost_start_is_not(clips):
    rows = [{"offset": 1, "duration": 0.5}, {"duration": 1}, {"end": 2}]
    lines = (json.dumps({"path": "a.mp3", "speaker": "x", **row}) for row in rows)
    found = clips.list(corpus=clips.write("list.jsonl", "\n".join(lines)))
    assert [(clip.start, clip.end) for clip in found] == [(1, 1.5), (0, 1)]
    assert "[row 3, a.mp3]: its row has an end, but no start" in clips.said


def test_a_row_may_name_its_channel(clips):
    path = clips.write("list.csv", "path,speaker,channel\na.mp3,x,1\na.mp3,y,0\n")
    assert [(c.speaker, c.channel) for c in clips.list(corpus=path)] == [("x", 1), ("y", 0)]


def test_bad_rows_are_named(clips):
    rows = "path,speaker,text\na.mp3,x,hi\nb.mp3,,hi\nc.mp3,x,\ngone.mp3,x,hi\n"
    clips.prepare(corpus=clips.write("list.csv", rows), text=None)
    reasons = " ".join(clips.skipped.values())
    assert len(clips.utterances) == 1
    assert all(part in reasons for part in ("no speaker", "no text", "no such file"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("list.csv", "clip,text\na.mp3,hi\n", "no column of audio files"),
        ("list.csv", "path,said\na.mp3,good morning to you\n", "If said is what is said"),
        ("list.csv", "path,text\na.mp3,hi\na.mp3,bye\n", "rows that differ"),
        ("list.jsonl", '{"path": "a.mp3"}\n{"path": \n', "line 2"),
    ],
)
def test_an_unclear_manifest_gets_a_message(clips, name, text, message):
    with pytest.raises(UserError, match=message):
        clips.list(corpus=clips.write(name, text))


def test_a_speaker_table_named_metadata_is_no_manifest(clips):
    clips.write("metadata.csv", "filename,age\na.mp3,30\n")
    assert clips.speakers() == ["a", "b", "c"]


def test_librispeech(corpus):
    for speaker, chapter in (("19", "198"), ("19", "227"), ("26", "495")):
        stem = f"dev-clean/{speaker}/{chapter}/{speaker}-{chapter}"
        corpus.add(f"{stem}-0000.flac")
        corpus.write(f"{stem}.trans.txt", f"{speaker}-{chapter}-0000 CHAPTER {chapter}\n")
    assert [(c.speaker, c.session, c.text) for c in corpus.list()] == [
        ("19", "198", "CHAPTER 198"),
        ("19", "227", "CHAPTER 227"),
        ("26", "495", "CHAPTER 495"),
    ]


@pytest.mark.parametrize("values", ["A B", "[0] [1]", "left R", "0.0 1.0", "1 2"])
def test_channels_as_tools_name_them(corpus, values):
    corpus.add("a.wav", np.stack([corpus.speech()] * 2, 1))
    rows = "path,speaker,channel\na.wav,x,{}\na.wav,y,{}\na.wav,z,rear".format(*values.split())
    assert [c.channel for c in corpus.list(corpus=corpus.write("list.csv", rows))] == [0, 1]
    assert "its channel, rear, is not known" in corpus.said


@pytest.mark.parametrize(("path", "who"), [("audio_filepath", "label"), ("wav", "Sprecher")])
def test_speakers_under_another_header_and_in_another_case(clips, path, who):
    names = enumerate(["Tom", "Ann", "ann", "Tom"])
    rows = [{path: "a.mp3", "offset": n, "duration": 0.5, who: name} for n, name in names]
    assert clips.speakers(corpus=clips.write("m.json", json.dumps(rows))) == ["Ann", "Tom"]


def test_times_in_milliseconds(clips):
    path = clips.write("list.csv", "path,speaker,start_ms,end_ms\na.mp3,x,200,550\n")
    assert clips.turns(corpus=path) == [("x", 0.2, 0.55, None)]
