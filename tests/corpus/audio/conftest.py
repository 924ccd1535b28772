import subprocess

import pytest
import soundfile

from accentkaldi import demo
from accentkaldi.corpus.audio.convert import read_mono
from accentkaldi.corpus.audio.decoding import open_audio
from accentkaldi.corpus.listing import Clip, Source


@pytest.fixture(scope="session")
def voices():
    """Four seconds of each of two synthetic voices, at 16 kHz."""
    names = "american_m1", "scottish_f2"
    return [soundfile.read(demo.AUDIO / f"{name}.ogg", 64000)[0] / 2 for name in names]


@pytest.fixture
def ffmpeg(tmp_path):
    """Run it in `tmp_path`, and return the file that it made."""

    def run(words):
        subprocess.run(["ffmpeg", "-v", "error", "-y", *words.split()], cwd=tmp_path, check=True)
        return tmp_path / words.split()[-1]

    return run


@pytest.fixture
def heard():
    """A recording as a command hears it, mono at 16 kHz, and what is said to be unused."""

    def read(file, channel=None, **source):
        clip = Clip(Source(str(file), **source), "", "", None, channel=channel)
        with open_audio(clip.source, 600) as audio:
            return read_mono(clip, audio, 0, audio.seconds, 16000), " ".join(audio.unused)

    return read
