"""Failures that may pass are told from those that stay, and no audio is cut short in silence."""

import errno
from pathlib import Path

import pytest

from accentkaldi.corpus.audio import decoding
from accentkaldi.corpus.audio.decoding import Unavailable, Unusable
from accentkaldi.errors import UserError


@pytest.fixture
def piped(corpus, heard):
    corpus.add("a.wav", corpus.speech(25))
    return lambda command: heard("wav.scp [a]", command=command, directory=str(corpus.folder))[0]


@pytest.mark.parametrize(
    ("command", "seconds"),
    [
        ("ulimit -f 64; sox a.wav -t wav -", 25),  # as on a full disk, no file can take it all
        ("cat a.wav | sox -t wav - -t wav - trim 0 1", 1),
        ("ffmpeg -v error -i a.wav -f wav - | sox -V1 -t wav - -t wav - trim 0 1", 1),
        ("cat a.wav # a comment", 25),
        ("echo 7 >&2; exec cat a.wav", 25),
    ],
)
def test_a_command_is_heard_to_its_end(piped, command, seconds):
    assert len(piped(command)) == seconds * 16000


@pytest.mark.parametrize(
    "command",
    [
        "no-such-program a.wav",
        "true",
        "head -c 64000 a.wav",
        "(tail -c 64000 a.wav; exit 3) | sox -t s16 -r 16000 -c 1 - -t wav -",
        "echo sox WARN: No space left on device >&2; cat a.wav",
        "echo '<html>Try later</html>'",
    ],
)
def test_a_command_that_fails_or_stops_early_may_work_later(piped, command, caplog):
    with pytest.raises(Unavailable, match=r"command in wav\.scp failed"):
        piped(command)
    assert not caplog.text


def test_a_failed_commands_message_reaches_only_the_terminal(corpus, caplog):
    corpus.add("a.wav")
    corpus.write("wav.scp", "a a.wav\nb cat s3cret |\n")
    assert list(corpus.prepare(run_commands=True)) == ["a"]
    assert "cat: s3cret" in caplog.text
    assert "s3cret" not in str(corpus.skipped)


def test_a_full_temporary_folder_stops_the_command(corpus, heard, monkeypatch):
    monkeypatch.setattr(decoding, "SpooledTemporaryFile", lambda _: Path("/dev/full").open("r+b"))  # noqa: SIM115
    with pytest.raises(UserError, match="TMPDIR"):
        heard(corpus.add("a.ogg", format="OGG"))


def test_only_a_file_that_cannot_be_opened_may_work_later(corpus, heard, monkeypatch):
    with pytest.raises(Unusable, match="not audio") as lasting:
        heard(file := corpus.write("a.wav", "text"))
    assert not isinstance(lasting.value, Unavailable)

    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "open", refuse)  # chmod does not hold back root
    with pytest.raises(Unavailable, match="permissions"):
        heard(file)
