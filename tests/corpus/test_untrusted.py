"""A corpus from someone else runs nothing, opens nothing else, and leaks nothing."""

import pytest

import accentkaldi
from accentkaldi.cli.main import main


@pytest.fixture
def piped(corpus):
    corpus.add("a.wav")
    corpus.write("wav.scp", "a touch ran; cat a.wav |\n")
    return corpus


@pytest.mark.parametrize("command", ["validate", "run"])
def test_a_command_is_shown_and_not_run(piped, capsys, command):
    options = ["--text", str(piped.passage), "--out", str(piped.out), "--stop-stage", "0"]
    assert main([command, str(piped.folder), *options]) == 1
    said = "".join(capsys.readouterr())
    assert "touch ran; cat a.wav" in said and "--run-commands" in said
    assert not (piped.folder / "ran").exists()

    assert main([command, str(piped.folder), *options, "--run-commands"]) == 0
    assert (piped.folder / "ran").exists()


@pytest.mark.parametrize(
    ("line", "runs"), [("--run-commands", True), ("run_commands=false", False)]
)
def test_a_config_file_sets_the_switch(piped, line, runs):
    options = ["--text", str(piped.passage), "--config", str(piped.write("conf", line))]
    main(["validate", str(piped.folder), *options])
    assert (piped.folder / "ran").exists() == runs


@pytest.mark.parametrize("value", [True, False])
def test_python_sets_the_switch(monkeypatch, value):
    given = []
    monkeypatch.setattr("accentkaldi.cli.handover.call", given.extend)
    monkeypatch.setattr(accentkaldi, "open_run", str)
    accentkaldi.run("corpus", "out", run_commands=value)
    assert [word for word in given if "commands" in word] == ["--run-commands"] * value


def test_no_command_is_written_into_the_run(corpus):
    corpus.add("a.wav")
    lines = ["a KEY=s3cret cat a.wav |", "b cat s3cret |", "c ( s3cret |", "d fetch --key s3cret"]
    corpus.write("wav.scp", "\n".join(lines))
    assert list(corpus.prepare(run_commands=True)) == ["a"]
    assert corpus.skipped.keys() == {"wav.scp [b]", "wav.scp [c]", "wav.scp [d]"}
    assert not [p for p in corpus.out.rglob("*") if p.is_file() and b"s3cret" in p.read_bytes()]


@pytest.mark.parametrize("name", ["list.wav", "list.mp3", "list.m3u8", "list"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile private.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nprivate.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_refused(corpus, name, text):
    corpus.add("good.wav")
    corpus.add("private.mp3", format="MP3")
    corpus.write(name, text)
    corpus.write("wav.scp", f"good good.wav\nlist {name}\n")
    assert list(corpus.prepare()) == ["good"]
    assert "not audio" in corpus.skipped[name]


def test_audio_named_like_a_playlist_is_only_audio(corpus):
    corpus.add("a.m3u")
    assert corpus.prepare()["a"].duration == 2
