"""A builder of small corpora, whose speech is bursts of noise."""

import subprocess
import zlib

import numpy as np
import pytest
import soundfile

from accentkaldi.corpus.utterances import read_utterances
from accentkaldi.files import read_json, read_table
from accentkaldi.pipeline.directory import write_record
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.settings import Settings
from accentkaldi.pipeline.stages import data, tables


class Corpus:
    def __init__(self, root):
        self.folder, self.out, self.passage = root / "corpus", root / "out", root / "passage.txt"
        self.folder.mkdir(parents=True)
        self.passage.write_text("Good morning.")

    @staticmethod
    def speech(seconds=2.0, rate=16000, seed=0):
        """Loud from 0.25 to 0.75 s of each second."""
        time = np.arange(round(seconds * rate)) / rate
        loudness = np.where(abs(time % 1 - 0.5) < 0.25, 0.1, 0.001)
        return np.random.default_rng(seed).normal(size=len(time)) * loudness

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def add(self, name, samples=None, rate=16000, **format):
        if samples is None:
            samples = self.speech(rate=rate, seed=zlib.crc32(name.encode()))
        path = self.write(name, b"")
        soundfile.write(path, samples, rate, **{"format": "WAV", **format})
        return path

    def add_encoded(self, name, *options):
        source, path = self.add(".source.wav"), self.folder / name
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, path], check=True)
        return path

    def prepare(self, base=None, corpus=None, **options):
        """Run the first two stages, and return the utterances by recording."""
        settings = Settings(corpus or self.folder, self.out, **{"text": self.passage, **options})
        write_record(Run(settings, base), finished=False)
        for stage in (data, tables):
            stage.STAGE.run(Run(settings, base))
        return {u.name: u for u in self.utterances}

    def samples(self, utterance):
        return soundfile.read(self.out / utterance.wav)[0]

    @property
    def utterances(self):
        return read_utterances(self.out)

    @property
    def audio(self):
        return read_json(self.out / data.AUDIO)

    @property
    def skipped(self):
        rows = read_table(self.out / data.SKIPPED).to_numpy()
        return {file.removeprefix(str(self.folder)).strip("/ "): reason for file, reason in rows}


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path / "first")


@pytest.fixture
def other(tmp_path):
    return Corpus(tmp_path / "second")
