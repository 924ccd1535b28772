"""Placing speech that is not the reference's passage, with a text and without."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

from accentkaldi import demo, open_run
from accentkaldi.cli.main import main
from accentkaldi.files import read_table
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances

RATE = 16000
# The passage's own words in a new order, so that the audio can be cut from a reading of it.
PHRASES = [
    ("young", "birds sing"),
    ("walking", "home along the shore"),
    ("three", "huge oranges"),
    ("noisy", "market"),
    ("father", "drove his old car"),
]


def place(reference, corpus, out):
    options = ["--out", out, "--nj", 1]
    return main(list(map(str, ["place", reference, corpus, *options])))


@pytest.fixture(scope="module")
def placed(demo_run, tmp_path_factory):
    root = tmp_path_factory.mktemp("any")
    (corpus := root / "corpus").mkdir()
    columns = ["name", "channel", "start", "length", "word"]
    ctm = pd.read_csv(demo_run / paths.CTM, sep=" ", names=columns)
    ctm = ctm[ctm["name"] == "american_m1"].reset_index()
    man, woman = (soundfile.read(demo.AUDIO / f"american_{v}.ogg")[0] for v in ("m1", "f2"))
    parts = []
    for first, rest in PHRASES:
        rows = ctm[ctm["word"].to_list().index(first) :].head(1 + len(rest.split()))
        start, end = rows["start"].iloc[0], rows["start"].iloc[-1] + rows["length"].iloc[-1]
        parts += [man[round(start * RATE) : round(end * RATE)], np.zeros(RATE // 4)]
    other, text = np.concatenate(parts), " ".join(" ".join(phrase) for phrase in PHRASES)
    recordings = {
        "reader": (woman, None),
        "other": (other, text.replace("birds", "birdz").replace("car", "caj")),
        "memo": (other[: len(other) - 1], None),
        "wrong": (other[1:], "Seven tall sheep ate green apples beside my kitchen window today"),
        "noise": (np.random.default_rng(0).normal(size=5 * RATE) / 20, None),
        "unreadable": (other[2:], "{\\rtf1 young birds sing}"),
    }
    for name, (samples, words) in recordings.items():
        soundfile.write(corpus / f"{name}.wav", samples, RATE)
        if words:
            (corpus / f"{name}.txt").write_text(words)
    assert place(demo_run, corpus, root / "out") == 0
    return root / "out"


def words_of(out, speaker):
    tokens = read_table(out / paths.ALIGNED[0]).query("speaker == @speaker")
    return tokens.groupby("position")["word"].first().to_list()


def test_a_text_beside_the_recording_is_used_with_its_new_words(placed):
    assert words_of(placed, "other")[:4] == ["young", "birdz", "sing", "walking"]
    unknown = read_table(placed / paths.UNKNOWN_WORDS).set_index("word")
    assert unknown["generated"]["birdz"] == "B ER D Z"


def test_only_what_does_not_fit_the_passage_is_transcribed(placed):
    assert [u.speaker for u in read_utterances(placed) if u.automatic] == ["memo"]
    assert "automatic text" in open_run(placed).speakers.loc["memo", "flags"]
    assert len(words_of(placed, "reader")) > 50
    said = " ".join(" ".join(phrase) for phrase in PHRASES).split()
    found = words_of(placed, "memo")
    assert len(set(found) & set(said)) >= max(4, 0.7 * len(set(found)))
    assert "automatic, by whisper-base: memo" in (placed / paths.REPORT).read_text()


def test_what_cannot_be_measured_is_skipped_for_the_true_reason(placed):
    skipped = read_table(placed / paths.SKIPPED)
    reasons = {file.rpartition("/")[2]: reason for file, reason in skipped.to_numpy()}
    assert reasons.keys() == {"wrong.wav", "noise.wav", "unreadable.wav"}
    assert "does not match the text" in reasons["wrong.wav"]
    assert "no speech was recognised" in reasons["noise.wav"]
    assert "rich text" in reasons["unreadable.wav"]


def test_an_unreadable_transcript_alone_is_not_replaced(placed, demo_run, tmp_path, capsys):
    assert place(demo_run, placed.parent / "corpus/unreadable.wav", tmp_path / "out") == 1
    assert "rich text" in capsys.readouterr().err


def test_an_automatic_text_can_be_corrected_and_given_back(placed, demo_run, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    shutil.copy(placed.parent / "corpus/memo.wav", corpus)
    grid = (placed / paths.AUTOMATIC_TEXT / "memo.TextGrid").read_text()
    assert "shore" in grid
    (corpus / "memo.TextGrid").write_text(grid.replace("shore", "shoar"))
    shutil.copy(placed.parent / "corpus/reader.wav", corpus)
    assert place(demo_run, corpus, tmp_path / "out") == 0
    assert not read_utterances(tmp_path / "out")[0].automatic
    assert "shoar" in words_of(tmp_path / "out", "memo")


def test_one_recording_with_no_reference_is_told_how_to_make_one(tmp_path, capsys):
    assert main(["place", str(demo.AUDIO / "american_m1.ogg"), "--out", str(tmp_path / "me")]) == 1
    assert "Make one with" in capsys.readouterr().err
