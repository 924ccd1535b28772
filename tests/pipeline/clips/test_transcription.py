"""Recordings with no text: their voices, their words and their language. The speech is synthetic,
except in the test that needs ../shared."""

import re
import shutil

import numpy as np
import pytest
import soundfile

from accentkaldi import demo
from accentkaldi.corpus.kaldi_data import utterance_id
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Findings
from accentkaldi.corpus.prepare import Script
from accentkaldi.model.tokens.alignment_files import write_automatic_text
from accentkaldi.phonetics.espeak import check_language
from accentkaldi.pipeline.clips.transcription import NO_SPEECH, another_language, with_text
from accentkaldi.pipeline.clips.voices import divide
from accentkaldi.pipeline.stage import Run
from accentkaldi.store import paths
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
    assert [c.segment for c in clips] == [f"{c.speaker}-{100 * c.start:07.0f}" for c in clips]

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


@pytest.mark.parametrize(("seconds", "doubtful", "voice"), [(4, 12, 1), (20, 3, 0), (2, 0.8, 0)])
def test_a_voice_is_numbered_unless_nearly_all_the_speech_is_its_own(seconds, doubtful, voice):
    division = divide(np.zeros(25 * RATE), lambda _: ([[(0, seconds)]], doubtful), start=2)
    assert [(n, start, end) for n, (start, end, _) in division.pieces] == [(voice, 2, 2 + seconds)]


def test_the_one_voice_that_is_kept_of_an_interview_is_not_named_as_it(heard, shared, tmp_path):
    shutil.copy(shared / "data/interviews/KY25A_1.flac", tmp_path / "corpus/raw.flac")
    assert {clip.speaker for clip in heard()[0]} == {"raw_voice1"}


def test_a_labs_utterance_keeps_its_id_and_a_failure_is_tried_again(
    heard, tmp_path, monkeypatch, caplog
):
    """Its command fails at first, though none of its files changes."""
    monkeypatch.setattr("accentkaldi.corpus.audio.cutting.LONGEST_SECONDS", 4)
    monkeypatch.setattr("accentkaldi.corpus.audio.cutting.SHORTEST_SECONDS", 2)
    wav = tmp_path / "a.wav"
    soundfile.write(wav, soundfile.read(demo.AUDIO / "american_m1.ogg", 6 * RATE)[0], RATE)
    (tmp_path / "corpus/wav.scp").write_text(f"a-1 $PROGRAM {wav} |\n")
    (tmp_path / "corpus/utt2spk").write_text("a-1 a\n")
    monkeypatch.setenv("PROGRAM", "not_installed")
    clips, findings = heard(run_commands=True)
    assert not clips and findings.lost == 1 and "not_installed" in caplog.text
    assert not list((tmp_path / "out" / paths.RECOGNISED).iterdir())
    monkeypatch.setenv("PROGRAM", "cat")
    [clip], findings = heard(run_commands=True)
    assert (utterance_id(clip), clip.segment, clip.start, clip.end) == ("a-1", "", 0, 6)
    assert "Thursday" in clip.text and not findings.lost
    assert "copy data/all/text" in findings.notes[-1]


@pytest.mark.parametrize(("code", "advised"), [("nl", 1), ("zh", 1), ("tl", 0), ("jw", 0)])
def test_only_a_language_that_is_accepted_is_advised(code, advised):
    named = re.findall(r"--language (\w+)", another_language(code))
    assert [check_language(language) for language in named] == [[]] * advised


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
