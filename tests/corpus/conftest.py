"""A builder of small corpora, whose speech is bursts of noise."""

import subprocess
import zlib
from dataclasses import replace
from itertools import chain
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import soundfile

from accentkaldi.cli.commands.place import unpack
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Findings
from accentkaldi.corpus.utterances import wav_file
from accentkaldi.files import read_json, read_table
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.tokens.front_end import FrontEnd
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages import data, tables
from accentkaldi.store.directory import read_record, write_record
from accentkaldi.store.inputs import read_front_end
from accentkaldi.store.paths import BAND, UNUSABLE, WAVS
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings


def unfitted_reference(run):
    """What the first stages of `place` need of a reference, from a run that went no further."""
    stored = Settings.restored(read_record(run)["settings"], features="mfcc")
    names = pd.Index({utterance.speaker for utterance in read_utterances(run)})
    return SimpleNamespace(
        front_end=read_front_end(stored),
        speakers=SimpleNamespace(names=names),
        extractor=Extractor(FrontEnd(), *[None] * 4, ""),
        speaker_table=pd.DataFrame(index=names),
    )


def give_passage_to_all(run, clips, passage, rate):
    return [replace(clip, text=clip.text or " ".join(passage)) for clip in clips]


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

    def add_grid(self, name, *tiers, seconds=20):
        """Praat's short form. A tier is its name, and then each interval's start, end and text."""
        values = ["ooTextFile", "TextGrid", 0, seconds, "<exists>", len(tiers)]
        for tier, *intervals in tiers:
            values += ["IntervalTier", tier, 0, seconds, len(intervals), *chain(*intervals)]
        lines = [f'"{v}"' if isinstance(v, str) and v != "<exists>" else str(v) for v in values]
        return self.write(
            name,
            "File type = {}\nObject class = {}\n\n".format(*lines) + "\n".join(lines[2:]) + "\n",
        )

    def list(self, corpus=None, passage=None, **options):
        """The clips, with no audio converted."""
        self.findings = Findings()
        settings = Settings(corpus or self.folder, self.out, **options)
        return list_corpus(settings.request(passage), self.findings)

    def turns(self, **options):
        return sorted((c.speaker, c.start, c.end, c.text) for c in self.list(**options))

    def speakers(self, **options):
        return sorted({clip.speaker for clip in self.list(**options)})

    @property
    def said(self):
        """All that `list` told the user."""
        return "\n".join(self.findings.notes + self.findings.skipped_lines())

    def prepare(self, base=None, corpus=None, **options):
        """Run the first two stages, and return the utterances by recording."""
        options = {"text": self.passage, "recogniser": "openai/whisper-tiny", **options}
        settings = Settings(corpus or self.folder, self.out, **options)
        write_record(settings, base, finished=False)
        run = Run(settings, base, base and unfitted_reference(base))
        with patch("accentkaldi.pipeline.clips.newcomers._give_passage", give_passage_to_all):
            for step in (*[unpack] * bool(base), data.prepare_data, tables.match_tables):
                step(run)
        return {u.name: u for u in self.utterances}

    def samples(self, utterance):
        return soundfile.read(wav_file(self.out / WAVS, utterance.id))[0]

    @property
    def utterances(self):
        return read_utterances(self.out)

    @property
    def audio(self):
        return read_json(self.out / BAND)

    @property
    def skipped(self):
        rows = read_table(self.out / UNUSABLE).to_numpy()
        return {file.removeprefix(str(self.folder)).strip("/ "): reason for file, reason in rows}


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path / "first")


@pytest.fixture
def other(tmp_path):
    return Corpus(tmp_path / "second")
