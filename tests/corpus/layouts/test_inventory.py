"""Every file is used or named, and corpora are read as they are downloaded."""

import gzip
import json

import numpy as np
import pytest

from accentkaldi.errors import UserError


def fill(corpus, names):
    for name in names.split():
        corpus.add(name, corpus.speech(0.1))


def json_lines(rows):
    return "\n".join(map(json.dumps, rows))


def test_the_decoder_says_what_is_a_recording(corpus):
    path = corpus.add_encoded("ann.qta", "-c:a", "aac", "-f", "mov")
    corpus.add_encoded("bob", "-f", "ac3")
    assert corpus.speakers() == ["ann", "bob"] and not corpus.said
    assert corpus.speakers(corpus=path) == ["ann"]


@pytest.mark.parametrize(
    "layout", [{}, {"wav.scp": "ann ann.wav"}, {"metadata.csv": "path,text\nann.wav,hi"}]
)
def test_each_file_that_is_not_used_is_named_once_with_its_remedy(corpus, layout):
    fill(corpus, "ann.wav")
    strays = {"more.zip": "Unpack", "x.parquet": "metadata.csv", "bob.pcm": "WAV", "a.png": ""}
    strays |= {"old/wav.scp": "its folder", "notes.txt": ""}
    for name, text in (dict.fromkeys(strays, "\0") | layout).items():
        corpus.write(name, text)
    corpus.write(".cy.m4a.icloud", "")
    assert corpus.speakers(speakers=corpus.write("s.csv", "speaker,age\nann,3")) == ["ann"]
    for name, remedy in strays.items():
        (line,) = (note for note in corpus.findings.notes if name in note)
        assert remedy in line
    assert "cy.m4a: it is still in iCloud" in corpus.said
    assert "s.csv" not in corpus.said and "ann.wav" not in corpus.said


def test_many_files_of_one_kind_do_not_hide_another(corpus):
    fill(corpus, "ann.wav")
    for name in [*(f"{n}.png" for n in range(20)), "z.db"]:
        corpus.write(name, "\0")
    corpus.list()
    assert "z.db" in corpus.said


def test_a_corpus_that_is_still_packed_says_so(corpus):
    path = corpus.write("all.tar.gz", gzip.compress(b"x"))
    for given in (corpus.folder, path):
        with pytest.raises(UserError, match="Unpack"):
            corpus.list(given)


@pytest.mark.parametrize(
    ("names", "speakers"),
    [
        ("train/1.wav train/2.wav test/3.wav", "1 2 3"),
        ("train/1.wav validation/audios/1.wav", "train/1 validation/1"),
        ("dev-clean/ann/1.wav train-clean-100/bob/1.wav train-clean-100/cy/1.wav", "ann bob cy"),
        ("en_train_0/a.wav en_train_1/b.wav", "a b"),
        ("Dev/1.wav Dev/2.wav Val/1.wav", "Dev Val"),
        ("test/1.wav test/2.wav ann/1.wav", "ann test"),
    ],
)
def test_a_split_is_no_person(corpus, names, speakers):
    fill(corpus, names)
    assert corpus.speakers() == speakers.split()


@pytest.mark.parametrize(
    "names",
    ["train/us/1.wav test/us/1.wav", "week1/ann.wav week2/ann.wav", "train/ann.wav test/ann.wav"],
)
def test_one_name_in_two_parts_is_asked_about(corpus, names):
    fill(corpus, names)
    with pytest.raises(UserError, match="--layout"):
        corpus.list()


def test_metadata_may_hold_only_labels_and_the_texts_lie_beside(corpus):
    fill(corpus, "us/1.wav us/2.wav uk/3.wav")
    corpus.write("us/1.txt", "hello")
    corpus.write("metadata.csv", "file_name,accent\nus/1.wav,US\nus/2.wav,US\nuk/3.wav,UK")
    assert [(c.speaker, c.text, *c.facts) for c in corpus.list()] == [
        ("1", "hello", ("accent", "US")),
        ("2", None, ("accent", "US")),
        ("3", None, ("accent", "UK")),
    ]


def test_common_voices_spontaneous_speech(corpus):
    fill(corpus, "audios/a.mp3 audios/b.mp3")
    header = "client_id\taudio_id\taudio_file\tduration_ms\tprompt\ttranscription"
    rows = [f"x\t1\t{name}.mp3\t100\tWhat do you do all day?\tI {name}" for name in "ab"]
    path = corpus.write("ss-corpus-en.tsv", "\n".join([header, *rows]))
    corpus.write("ss-reported-audios-en.tsv", "client_id\taudio_file\treason\ny\ta.mp3\tnoisy")
    assert corpus.turns(corpus=path) == corpus.turns() == [("x", 0, None, f"I {n}") for n in "ab"]
    assert "ss-reported-audios-en.tsv" in corpus.said and "prompt" in corpus.said


def test_a_list_of_a_few_recordings_is_named_and_does_not_replace_the_rest(corpus):
    fill(corpus, "a.wav b.wav c.wav")
    corpus.write("few.csv", "path,text\na.wav,hello")
    assert corpus.speakers() == ["a", "b", "c"] and "give it as the corpus" in corpus.said


@pytest.mark.parametrize("path", ["/old/home/set/x/{}.wav", "{{data_root}}/set/x/{}.wav", "{}.wav"])
def test_a_manifest_may_have_another_machines_paths(corpus, path):
    fill(corpus, "set/x/a.wav set/x/b.wav")
    rows = {name: {"wav": path.format(name), "spk_id": name, "words": "hi"} for name in "ab"}
    clips = corpus.list(corpus.write("train.json", json.dumps(rows, indent=1)))
    assert [c.source.file for c in clips] == [f"{corpus.folder}/set/x/{n}.wav" for n in "ab"]


def test_a_file_of_that_name_in_another_folder_is_not_the_one_listed(corpus):
    fill(corpus, "test/1.wav")
    (clip,) = corpus.list(corpus.write("m.csv", "path,speaker\ntrain/1.wav,x"))
    assert clip.source.file.endswith("train/1.wav")


@pytest.mark.parametrize(("offset", "speakers"), [(0, ["Ann", "Tom"]), (4, ["Ann"])])
def test_a_row_may_name_its_turns(corpus, offset, speakers):
    fill(corpus, "talk.wav")
    turn = "SPEAKER talk 1 {} 3 <NA> <NA> {} <NA> <NA>\n"
    corpus.write("turns/x.rttm", turn.format(0, "Tom") + turn.format(5, "Ann"))
    row = {"audio_filepath": "talk.wav", "offset": offset, "duration": None, "label": "infer"}
    row |= {"text": "-", "num_speakers": 2, "rttm_filepath": "turns/x.rttm", "uem_filepath": None}
    clips = corpus.list(corpus.write("in.json", json.dumps(row)))
    assert sorted(c.speaker for c in clips) == speakers and not any(c.facts for c in clips)


def test_a_row_may_name_its_text(corpus):
    fill(corpus, "a.wav b.wav")
    corpus.write("said/one.txt", "good morning")
    path = corpus.write("m.csv", "path,speaker,text\na.wav,x,said/one.txt\nb.wav,y,said/gone.txt")
    assert corpus.turns(corpus=path) == [("x", 0, None, "good morning")]
    assert "gone.txt is not a file" in corpus.said


def test_each_time_has_the_unit_of_its_header(corpus):
    fill(corpus, "a.wav")
    path = corpus.write("m.csv", "path,speaker,offset,duration_ms\na.wav,x,1.5,500\na.wav,x,3,-1")
    assert corpus.turns(corpus=path) == [("x", 1.5, 2, None), ("x", 3, None, None)]


def lhotse(start):
    source = {"type": "file", "channels": [0, 1], "source": "call.wav"}
    said = {"id": "s", "recording_id": "r", "start": start, "duration": 0.5, "channel": 1}
    said |= {"text": "hello", "speaker": "ann", "custom": {"accent": "uk"}}
    return {"id": "r", "sources": [source], "duration": 2.0}, said


@pytest.mark.parametrize("form", ["cuts", "supervisions"])
def test_lhotses_manifests(corpus, form):
    corpus.add("call.wav", np.stack([corpus.speech()] * 2, 1))
    recording, said = lhotse(0.25 if form == "cuts" else 1.25)
    faster = recording | {"id": "fast", "transforms": [{"name": "Speed", "kwargs": {}}]}
    cut = {"id": "c", "start": 1.0, "duration": 1.0, "supervisions": [said], "type": "MonoCut"}
    files = {
        "cuts": {"cuts": [cut | {"recording": each} for each in (recording, faster)]},
        "supervisions": {
            "recordings": [recording, faster],
            "supervisions": [said, said | {"recording_id": "fast"}],
        },
    }
    packed = {name: gzip.compress(json_lines(rows).encode()) for name, rows in files[form].items()}
    paths = [corpus.write(f"m/x_{name}_dev.jsonl.gz", data) for name, data in packed.items()]
    for given in (corpus.folder, *paths):
        (clip,) = corpus.list(given)
        assert (clip.speaker, clip.text, clip.start, clip.end) == ("ann", "hello", 1.25, 1.75)
        assert (clip.channel, clip.facts) == (1, (("accent", "uk"),))
        assert "perturbed copy" in corpus.said and "not used" not in corpus.said


def test_lhotses_commands_are_neither_run_nor_shown(corpus):
    recording, _ = lhotse(0)
    recording["sources"][0] |= {"type": "command", "source": "fetch s3cret"}
    assert corpus.list(corpus.write("recordings.jsonl", json.dumps(recording))) == []
    assert "type command" in corpus.said and "s3cret" not in corpus.said


@pytest.mark.parametrize("name", ["utt2spk", "segments", "text", "wav.scp"])
def test_an_empty_file_in_a_data_directory_is_refused(corpus, name):
    corpus.write("wav.scp", "a a.wav")
    corpus.write(name, "\n")
    with pytest.raises(UserError, match=f"{name} is empty"):
        corpus.list()


def test_a_data_directory_says_more_than_its_main_files(corpus):
    corpus.write("wav.scp", "x-a call.wav\nx-b call.wav")
    corpus.write("reco2file_and_channel", "x-a call A\nx-b call B")
    corpus.write("utt2accent", "x-a uk\nx-b us")
    corpus.write("utt2dur", "x-a 2\nx-b 2")
    found = [(c.channel, *c.facts) for c in corpus.list()]
    assert found == [(0, ("accent", "uk")), (1, ("accent", "us"))]
    assert "no utt2spk" in corpus.said and "utt2dur" in corpus.said


@pytest.mark.parametrize("copy", ["sp0.9-ann", "rev1-ann", "ann-babble", "rev1-sp1.1-ann", "odd"])
def test_copies_for_training_are_left_out_and_their_commands_are_not_needed(corpus, copy):
    corpus.write("wav.scp", f"ann ann.wav\nbob-noise bob.wav\n{copy} sox ann.wav -t wav - |")
    corpus.write("utt2uniq", "odd ann\nann ann")
    assert corpus.speakers() == ["ann", "bob-noise"]
    assert f"[{copy}]: it is a perturbed copy" in corpus.said and not corpus.findings.lost


def test_in_a_folder_only_speed_marks_a_copy(corpus):
    fill(corpus, "ann.wav ann_sp0.9.wav bob.wav bob-noise.wav")
    assert corpus.speakers() == ["ann", "bob", "bob-noise"]


def test_metadata_may_have_a_title_and_notes(corpus):
    fill(corpus, "a.wav")
    corpus.write("metadata.csv", "My study,,\nfile,accent,notes\na.wav,uk,she had a bad cold")
    assert dict(corpus.list()[0].facts)["accent"] == "uk"


def test_a_damaged_manifest_is_not_passed_over(corpus):
    fill(corpus, "a.wav")
    corpus.write("train.jsonl", '{"path": "a.wav", "text": "hi"}\n{"path": ')
    with pytest.raises(UserError, match="line 2"):
        corpus.list()


def test_of_copies_with_no_original_one_is_kept(corpus):
    corpus.write("wav.scp", "rev1-ann a.wav\nrev2-ann b.wav\nsp1.0-bob c.wav\nsp1.1-bob d.wav")
    assert corpus.speakers() == ["rev1-ann", "sp1.0-bob"]
