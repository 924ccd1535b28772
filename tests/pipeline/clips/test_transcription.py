"""Recordings with no text: their voices, their words and their language. The speech is synthetic,
except in the test that needs ../shared."""

import shutil

import numpy as np
import pytest
import soundfile

from accentkaldi import demo
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Findings
from accentkaldi.corpus.prepare import Script
from accentkaldi.errors import UserError
from accentkaldi.model.tokens.alignment_files import write_automatic_text
from accentkaldi.pipeline.clips.transcription import NO_SPEECH, with_text
from accentkaldi.pipeline.stage import Run
from accentkaldi.store.settings import Settings

RATE, TURN = 16000, 4  # samples a second, and seconds


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """The clips and the findings of the corpus in `tmp_path`, with jobs run in this process."""

    def spread(self, log, function, tasks, **arguments):
        for task in tasks:
            function(task, **arguments)

    def hear(**options):
        options = {"recogniser": "openai/whisper-tiny"} | options
        settings, findings = Settings(tmp_path / "corpus", tmp_path / "out", **options), Findings()
        clips = list_corpus(settings.request(None), findings)
        return with_text(Run(settings), clips, Script(None, None), findings), findings

    for name in ("corpus", "out"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(Run, "spread", spread)
    monkeypatch.chdir(tmp_path / "out")
    return hear


@pytest.fixture
def talk(tmp_path, heard):
    """A man and a woman take turns."""
    voices = [soundfile.read(demo.AUDIO / f"american_{name}.ogg")[0] for name in ("m1", "f2")]
    turns = [voices[n % 2][n * TURN * RATE :][: TURN * RATE] for n in range(4)]
    soundfile.write(tmp_path / "corpus/talk.wav", np.concatenate(turns), RATE)
    return tmp_path / "corpus/talk.wav"


def test_two_voices_are_two_speakers_and_their_textgrid_can_be_given_back(talk, heard):
    clips, findings = heard()
    for clip in clips:
        turns = np.linspace(clip.start, clip.end)[8:-8] // TURN
        assert {f"talk_voice{turn % 2 + 1:.0f}" for turn in turns} == {clip.speaker}
    assert sum(clip.end - clip.start for clip in clips) > 3 * TURN
    assert "talk_voice1, talk_voice2" in findings.notes[0]

    write_automatic_text(talk.parent, clips)
    back = heard()[0]
    assert [(c.speaker, c.start, c.text) for c in back] == [
        (c.speaker, c.start, c.text) for c in clips
    ]
    assert not any(clip.automatic for clip in back)


def test_turns_that_are_given_are_kept_and_transcribed(talk, heard):
    rows = (f"SPEAKER talk 1 {t} {TURN} - - {who} - -\n" for t, who in ((0, "Tom"), (4, "Ann")))
    talk.with_suffix(".rttm").write_text("".join(rows))
    clips = heard()[0]
    assert [(c.speaker, c.start, c.end) for c in clips] == [("Tom", 0, 4), ("Ann", 4, 8)]
    assert "Thursday" in clips[0].text and clips[1].automatic


def test_without_the_voice_models_a_run_says_so_and_goes_on(talk, heard, monkeypatch):
    def fail():
        raise UserError("No network.")

    monkeypatch.setattr("accentkaldi.pipeline.clips.speech_to_text.find_voice_models", fail)
    clips, findings = heard()
    assert {clip.speaker for clip in clips} == {"talk"}
    assert "taken as one speaker's" in findings.notes[0]


def test_one_reader_keeps_their_name_and_each_bad_file_has_its_reason(heard, tmp_path):
    corpus = tmp_path / "corpus"
    shutil.copy(demo.AUDIO / "english_f1.ogg", corpus / "ann.ogg")
    soundfile.write(corpus / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 3 * RATE), RATE)
    soundfile.write(corpus / "silence.wav", np.zeros(RATE), RATE)
    soundfile.write(corpus / "click.wav", np.ones(9), RATE)
    (corpus / "empty.wav").touch()
    clips, findings = heard()
    assert {clip.speaker for clip in clips} == {"ann"}
    reasons = {file.rpartition("/")[2]: reason for file, reason in findings.skipped}
    assert reasons["noise.wav"] == reasons["silence.wav"] == NO_SPEECH
    assert "shorter than" in reasons["click.wav"] and "empty" in reasons["empty.wav"]


def test_dutch_is_named_and_a_strong_accent_is_not(heard, shared, tmp_path):
    words = [soundfile.read(f) for f in sorted((shared / "data/gtrp/audio/Laren").glob("*.flac"))]
    dutch = np.concatenate([np.pad(samples, 2000) for samples, _ in words])
    soundfile.write(tmp_path / "corpus/dutch.wav", dutch, words[0][1])
    shutil.copy(shared / "data/saa/audio/arabic1.flac", tmp_path / "corpus")
    clips, findings = heard()
    [(file, reason)] = findings.skipped
    assert file.endswith("dutch.wav") and "in Dutch" in reason and "--language nl" in reason
    assert {clip.speaker for clip in clips} == {"arabic1"}

    (tmp_path / "corpus/arabic1.flac").unlink()
    assert {clip.speaker for clip in heard(language="nl")[0]} == {"dutch"}
