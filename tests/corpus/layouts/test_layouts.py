import os
import re
import shutil

import numpy as np
import pytest
from praatio import textgrid

from accentkaldi.corpus import layouts
from accentkaldi.corpus.kaldi_data import FILES, assign_shards
from accentkaldi.errors import UserError
from accentkaldi.files import read_table, write_text
from accentkaldi.store.paths import OWN_LEXICON

NAMES = ["1", "13", "a", "a-b", "A", "007", "NA", "JOB", "two words", 'it\'s "so"', "$(touch x)"]
NAMES += ["李明", "王芳", "Zoë", "=1+1", "<script>", "-v", "a*", "[a]", "dr. no"]


def speakers(corpus):
    return sorted({u.speaker for u in corpus.utterances})


def write_grid(path, tiers, seconds=6):
    grid = textgrid.Textgrid()
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, seconds))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
    return path


def test_awkward_names_come_back_unchanged_and_kaldi_gets_safe_sorted_ids(corpus):
    for name in NAMES:
        corpus.add(f"{name}.wav")
    utterances = corpus.prepare()
    assert sorted(read_table(corpus.out / "data/speakers.csv")["speaker"]) == sorted(NAMES)
    assert len({u.digest for u in utterances.values()}) == len(NAMES)
    assert all(re.fullmatch("[a-z0-9][a-z0-9_-]+", u.id) for u in utterances.values())
    for name in FILES:
        lines = (corpus.out / "data/all" / name).read_bytes().splitlines()
        assert len(lines) == len(NAMES) and lines == sorted(lines)
    pairs = [line.split() for line in (corpus.out / "data/all/utt2spk").read_text().splitlines()]
    assert pairs == sorted(pairs, key=lambda pair: pair[::-1])


def test_a_folder_for_each_speaker_with_texts_beside(corpus):
    texts = {"a/01.txt": "One", "a/02.lab": "two", "b/01.TXT": "three"}
    for name, text in texts.items():
        corpus.write(name, text)
        corpus.add(f"{name[:-4]}.wav")
    corpus.add("b/untold.wav")
    corpus.add("b/latin.wav")
    corpus.write("b/latin.txt", "café".encode("latin-1"))
    found = {name: (u.speaker, u.words) for name, u in corpus.prepare(text=None).items()}
    assert found == {"a/01": ("a", ("one",)), "a/02": ("a", ("two",)), "b/01": ("b", ("three",))}
    assert "no speech was recognised" in corpus.skipped["b/untold.wav"]
    assert "UTF-8" in corpus.skipped["b/latin.wav"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["recordings/recordings/a", "recordings/recordings/b"], ["a", "b"]),
        (["ann/01"], ["ann"]),
        (["north/ann/01", "south/bob/01"], ["ann", "bob"]),
        (["north/s1/01", "south/s1/01"], ["north/s1", "south/s1"]),
        (["ann/wav/01", "bob/wav/01"], ["ann", "bob"]),
        (["ann/01", "bob"], ["ann", "bob"]),
    ],
)
def test_speakers_in_nested_folders(corpus, files, expected):
    for name in files:
        corpus.add(f"{name}.wav")
    corpus.prepare()
    assert speakers(corpus) == expected


def test_one_file_is_a_corpus(corpus):
    corpus.add("bob.wav")
    corpus.write("ann.txt", "hello")
    assert corpus.prepare(corpus=corpus.add("ann.wav"), text=None)["ann"].words == ("hello",)
    assert speakers(corpus) == ["ann"]


def test_clutter_is_passed_over_and_namesakes_are_reported(corpus):
    corpus.add("a.wav")
    corpus.add("a.flac", format="FLAC")
    corpus.add("b.wav").rename(corpus.folder / os.fsdecode(b"caf\xe9.wav"))
    for name in ("._a.wav", "__MACOSX/a.wav", "notes.docx", "out/.accentkaldi.lock"):
        corpus.write(name, "x")
    (corpus.folder / "loop").symlink_to(corpus.folder)
    corpus.out = corpus.folder / "out"
    assert list(corpus.prepare()) == list(corpus.prepare()) == ["a"]
    assert corpus.skipped.keys() == {"a.flac", "caf\ufffd.wav"}


def test_a_kaldi_directory_is_read_and_left_alone(corpus):
    for name in ("wav/r one.wav", "wav/r2.wav", "wav/r3.wav"):
        corpus.add(name, corpus.speech(4))
    files = {
        "wav.scp": "r2\tsox wav/r2.wav -t wav - |\nr1 wav/r one.wav\nr3 wav/r3.wav\nr4 false |\n",
        "segments": "u3 r2 1 -1\nu1 r1 0 2\nu2\tr1\t2.0\t4.2\nlate r1 3 9\nu4 r4 0 1\nodd r1 2 x\n",
        "text": "u2 TWO\r\nu1\tONE <UNK>\r\nu3 THREE\r\nlate A\r\nu4 A\r\nodd A\r\nlone A\r\n",
        "utt2spk": "u3 13\nu1 1\nu2 1\nlate 1\nu4 1\nodd 1\n",
        "spk2gender": "13 m\n1 f\n",
        "spk2age": "1 30\n",
    }
    paths = [corpus.write(f"data/test/{name}", text) for name, text in files.items()]

    corpus.prepare(corpus=paths[0].parent, text=None, run_commands=True)

    assert [(u.speaker, u.name, u.start, u.duration, u.words) for u in corpus.utterances] == [
        ("13", "r2", 1, 3, ("three",)),
        ("1", "r1", 0, 2, ("one", "<unk>")),
        ("1", "r1", 2, 2, ("two",)),
    ]
    reasons = " ".join(corpus.skipped.values())
    assert len(corpus.skipped) == 5
    assert all(part in reasons for part in ("ends before", "failed", "no line in", "a start"))
    assert (
        corpus.out / "data/speakers.csv"
    ).read_text() == "speaker,age,sex\n1,30,female\n13,,male\n"
    assert (corpus.out / "data/all/spk2gender").read_text().split()[1::2] == ["m", "f"]
    assert {p.name: p.read_bytes().decode() for p in paths[0].parent.iterdir()} == files


def test_relative_paths_are_tried_from_the_working_directory_first(corpus, other, monkeypatch):
    corpus.add("a.wav", corpus.speech(2))
    other.add("a.wav", corpus.speech(3))
    folder = corpus.write("data/wav.scp", "a a.wav").parent
    assert corpus.prepare(corpus=folder)["a"].duration == 2
    monkeypatch.chdir(other.folder)
    assert corpus.prepare(corpus=folder)["a"].duration == 3


def test_a_pipe_is_run_again_when_its_file_changes(corpus):
    corpus.write("wav.scp", "a cat 'a b.wav' |")
    for seconds in (2, 3):
        corpus.add("a b.wav", corpus.speech(seconds))
        assert corpus.prepare(run_commands=True)["a"].duration == seconds


def test_an_id_listed_twice_is_an_error(corpus):
    corpus.write("wav.scp", "a one.wav\na two.wav\n")
    with pytest.raises(UserError, match="line 2: a is listed twice"):
        corpus.prepare()


def test_an_interview_is_cut_by_its_tiers_without_the_interviewer(corpus):
    corpus.add("talk.wav", corpus.speech(6))
    tiers = {"Kim": [(0, 1, "Where from?")], "Zoë": [(1, 3, "From Leeds."), (4, 6, "Yes")]}
    grid = write_grid(corpus.folder / "talk.TextGrid", tiers)
    grid.write_text(grid.read_text(), encoding="utf-16")  # as Praat saves it
    corpus.prepare(text=None, exclude=("kim",))
    assert [(u.speaker, u.name, u.start, u.duration, u.words) for u in corpus.utterances] == [
        ("Zoë", "talk", 1, 2, ("from", "leeds")),
        ("Zoë", "talk", 4, 2, ("yes",)),
    ]
    assert corpus.skipped == {"talk.wav [Kim]": "left out by --exclude"}
    with pytest.raises(UserError, match=r"--exclude Tim.*Kim, Zoë"):
        corpus.prepare(text=None, exclude=("Tim",))


@pytest.mark.parametrize("tier", [{"target": [(0, 1, "æ")]}, {"Reading": [(1, 3, "Good morning")]}])
def test_annotations_of_a_passage_are_not_speakers(corpus, tier):
    for name in ("ann", "bob"):
        corpus.add(f"{name}.wav", corpus.speech(6, seed=ord(name[0])))
        write_grid(corpus.folder / f"{name}.TextGrid", tier)
    assert {u.words for u in corpus.prepare().values()} == {("good", "morning")}
    assert speakers(corpus) == ["ann", "bob"]


def test_copies_of_a_recording_are_named(corpus):
    corpus.add("ann.wav")
    shutil.copy(corpus.folder / "ann.wav", corpus.folder / "ann - Copy.wav")
    corpus.prepare()
    assert "ann = ann - Copy" in " ".join(corpus.audio["notes"])


def test_tiers_named_for_a_role_are_not_one_person(corpus):
    for name in ("ann", "bob"):
        corpus.add(f"{name}.wav", corpus.speech(6))
        tiers = {"Interviewer": [(0, 1, "go on")], "Participant": [(1, 3, "well then")]}
        write_grid(corpus.folder / f"{name}.TextGrid", tiers)
    corpus.prepare(text=None, exclude=("Interviewer",))
    assert speakers(corpus) == ["ann_Participant", "bob_Participant"]


@pytest.mark.parametrize("names", [("words", "phones"), ("ann - words", "ann - phones"), "wp"])
def test_an_alignment_is_not_an_interview(corpus, names):
    corpus.add("ann.wav", corpus.speech(6))
    intervals = [(0, 1, "good"), (1, 2, "day")], [(0, 0.5, "G"), (0.5, 1, "UH"), (1, 2, "D")]
    write_grid(corpus.folder / "ann.TextGrid", dict(zip(names, intervals, strict=True)))
    corpus.prepare()
    assert [(u.speaker, u.duration, u.words[1]) for u in corpus.utterances] == [
        ("ann", 6, "morning")
    ]


def test_a_damaged_textgrid_is_named(corpus):
    corpus.add("a.wav")
    corpus.add("b.wav")
    corpus.write("b.TextGrid", b"ooBinaryFile\x08TextGrid\xff")
    corpus.prepare()
    assert "b.TextGrid" in corpus.skipped["b.wav"]


def test_placed_speakers_read_the_runs_passage_under_names_of_their_own(corpus, other):
    corpus.add("ann.wav")
    corpus.prepare()
    corpus.passage.unlink()
    for name in ("ann", "ann_new", "bob"):
        other.add(f"{name}.wav")
    utterances = other.prepare(base=corpus.out, text=None, group_by="accent")
    assert speakers(other) == ["ann_new", "ann_new_new", "bob"]
    assert utterances["ann"].words == ("good", "morning")


def test_placed_text_follows_the_lexicon_that_the_run_keeps(corpus, other):
    corpus.add("ann.wav")
    corpus.write("ann.txt", "good morning")
    corpus.prepare(text=None)
    write_text(corpus.out / OWN_LEXICON, "3 t r w a\n")
    other.add("bob.wav")
    other.write("bob.txt", "3")
    assert other.prepare(base=corpus.out, text=None)["bob"].words == ("3",)


def test_too_many_words_are_refused_before_any_audio_is_read(corpus, monkeypatch):
    monkeypatch.setattr("accentkaldi.corpus.listing.MOST_WORDS", 3)
    corpus.add("ann.wav")
    corpus.add("bob.wav")
    with pytest.raises(UserError, match="4 words, and the limit is 3"):
        corpus.prepare()
    assert not (corpus.out / "data/wav").exists()


def test_too_many_speakers_are_refused_before_any_audio_is_read(corpus, monkeypatch):
    monkeypatch.setattr(layouts, "MAX_SPEAKERS", 3)
    corpus.write("wav.scp", "".join(f"{n} {n}.wav\n" for n in range(4)))
    with pytest.raises(UserError, match="4 speakers, and the limit is 3"):
        corpus.prepare()


@pytest.mark.parametrize("count", [1, 3, 4, 5, 400])
def test_shards_are_even_runs_of_whole_speakers(count):
    lengths = np.random.default_rng(count).uniform(10, 50, count)
    shards = list(assign_shards({f"{n:03}": s for n, s in enumerate(lengths)}).values())
    assert shards == sorted(shards)
    assert set(shards) == set(range(1, max(min(count, 4), round(lengths.sum() / 300)) + 1))
    assert np.bincount(shards, lengths).max() < 360


def test_the_speechocean_directory(corpus, shared):
    assert len(corpus.prepare(corpus=shared / "data/speechocean762/test", text=None)) == 240
    assert len(speakers(corpus)) == 12
