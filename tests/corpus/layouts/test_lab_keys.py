"""A Kaldi lab's own ids, and a corpus that is listed without its texts."""

import re
from dataclasses import replace

import pytest

from accentkaldi.corpus.kaldi_data import speaker_id, utterance_id
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Findings, Request
from accentkaldi.corpus.utterances import as_keys, utterance_keys
from accentkaldi.files import read_arrays, write_arrays

SPEAKERS = {"007-a": "007", "007-b/1": "007", "file": "file", "zoë+1": "zoë"}


def write_lab(corpus, speakers):
    paths = {key: corpus.add(f"{n}.wav") for n, key in enumerate(speakers)}
    corpus.write("wav.scp", "".join(f"{key} {path}\n" for key, path in paths.items()))
    corpus.write("utt2spk", "".join(f"{key} {name}\n" for key, name in speakers.items()))


def written(corpus, name):
    return dict(map(str.split, (corpus.out / "data/all" / name).read_text().splitlines()))


def test_the_labs_ids_are_kept(corpus, other):
    write_lab(corpus, SPEAKERS)
    corpus.prepare()
    assert written(corpus, "utt2spk") == SPEAKERS
    assert all((corpus.out / path).is_file() for path in written(corpus, "wav.scp").values())
    write_lab(other, {"007-c": "007"})
    other.prepare(base=corpus.out)
    assert written(other, "utt2spk") == {"007-c": "007"}


@pytest.mark.parametrize("speakers", [{"1": "bob", "2": "ann"}, {"a" * 300: "a"}, {"a1": "a b"}])
def test_ids_that_kaldi_would_refuse_are_replaced(corpus, speakers):
    write_lab(corpus, speakers)
    corpus.prepare()
    assert all(key.startswith(f"{name}-") for key, name in written(corpus, "utt2spk").items())
    assert "Kaldi would refuse" in corpus.audio["notes"][0]
    assert {clip.key: clip.speaker for clip in corpus.list()} == speakers


def test_pieces_of_an_utterance_and_voices_in_it_get_ids_of_their_own(corpus):
    write_lab(corpus, {"ann-1": "ann"})
    (clip,) = corpus.list()
    assert utterance_id(replace(clip, start=30.0, segment="30 to 60 s")) == "ann-1-0003000"
    assert speaker_id(replace(clip, speaker="ann_voice2")) != speaker_id(clip) == "ann"


def test_no_two_names_share_a_key_and_a_labs_id_is_its_own(corpus):
    ids = ["a%20b%20c", "a%20b%20c~", "50%", "zoë"]
    keys = as_keys([*ids, "a b c", "a%20b c", "a b%20c", "x y"])
    assert [keys[name] for name in [*ids, "x y"]] == [*ids, "x%20y"]
    assert len(set(keys.values())) == 8 and keys == as_keys(reversed(keys))

    corpus.add("Ann Lee.wav")
    corpus.add("Ann%20Lee.wav")
    by_name = corpus.prepare()
    keys = utterance_keys(corpus.utterances)
    assert [keys[by_name[name].id] for name in sorted(by_name)] == ["Ann%20Lee~", "Ann%20Lee"]


def test_an_array_may_have_any_utterances_name(tmp_path):
    write_arrays(tmp_path / "a.npz", **dict.fromkeys([*SPEAKERS, "path"], 1))
    assert list(read_arrays(tmp_path / "a.npz")) == [*SPEAKERS, "path"]


def test_the_labs_ids_make_a_valid_data_directory(corpus, valid_data_dir):
    write_lab(corpus, SPEAKERS)
    corpus.prepare()
    assert valid_data_dir(corpus.out / "data/all")["spk2utt"]["007"] == "007-a 007-b/1"


def without_texts(corpus):
    findings = Findings()
    clips = list_corpus(Request(corpus, ignore_texts=True), findings)
    assert not findings.skipped and not re.search(r"\.txt|\.docx", " ".join(findings.notes))
    return sorted((clip.speaker, clip.start, clip.text) for clip in clips)


def test_texts_can_be_ignored_while_turns_are_kept(corpus):
    for name in ("a", "b", "c", "talk"):
        corpus.add(f"{name}.wav")
    corpus.write("a.txt", "Ann: hello there\nBob: good morning")
    corpus.write("b.docx", "words")
    corpus.write("c final.txt", "good morning")
    corpus.add_grid("talk.TextGrid", ("Ann", (0, 1, "hello there")), ("Bob", (1, 2, "good day")))
    expected = [("Ann", 0), ("Bob", 1), ("a", 0), ("b", 0), ("c", 0)]
    assert without_texts(corpus.folder) == [(*turn, None) for turn in expected]
    manifest = corpus.write("m.csv", "path,speaker,text\na.wav,x,\nb.wav,y,hello\n")
    assert without_texts(manifest) == [("x", 0, None), ("y", 0, None)]
    write_lab(corpus, {"x1": "x", "y1": "y"})
    corpus.write("text", "x1 hello\n")
    assert without_texts(corpus.folder) == [("x", 0, None), ("y", 0, None)]
