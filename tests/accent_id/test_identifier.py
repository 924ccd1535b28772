"""`accentkaldi.Identifier` and the command `similarity`, with the real speech model."""

import io
import pickle
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

import accentkaldi
from accentkaldi import UserError
from accentkaldi.accent_id.excerpts import duration, excerpts, stretches
from accentkaldi.cli.commands.similarity import margin_of_mean
from accentkaldi.cli.main import main
from accentkaldi.corpus.listing import Clip, Source

GERMAN = (
    "Morgen Nachmittag gehen wir alle zusammen auf den Markt, um Obst und frischen Fisch zu "
    "kaufen. Danach fahren wir mit dem Zug nach Hause, und kochen etwas für die ganze Familie."
)


def test_every_form_of_a_recording_gives_one_answer(identifier, voice, tmp_path):
    samples, rate = voice("american_f1", 2)
    soundfile.write(file := tmp_path / "a.wav", samples, rate, "FLOAT")
    first = identifier.identify(samples, rate)
    assert first.accent == max(first.probabilities, key=first.probabilities.get)
    assert first.strength_low < first.strength < first.strength_high
    forms = [
        file,
        {"array": samples.tolist(), "sampling_rate": rate, "path": "elsewhere"},
        {"bytes": file.read_bytes(), "path": None},
        np.stack([samples, samples]),
        (samples[:, None] * 2**31).astype(np.int32),
    ]
    for found in identifier.identify(forms, rate):
        assert found.vector @ first.vector > 0.99 and found.accent == first.accent
    assert (
        identifier.identify((soxr.resample(samples, rate, 44100), 44100)).vector @ first.vector
        > 0.9
    )


@pytest.mark.parametrize(
    ("given", "rate", "message"),
    [
        (np.zeros((8, 16000)), 16000, "shape"),
        (np.zeros((1, 1, 16000)), 16000, "shape"),
        (np.zeros(0), 16000, "shape"),
        (np.zeros(16000, complex), 16000, "floats or signed"),
        (np.full(16000, np.nan), 16000, "NaN"),
        (None, 16000, "must be a path"),
        ({"text": "hello"}, None, "must be a path"),
        ("no such.wav", None, "no such.wav cannot be used"),
        *(
            (np.zeros(16000), rate, "needs its rate")
            for rate in (None, 16, "16000", np.nan, 8e3 + 0.5)
        ),
    ],
)
def test_a_mistake_is_a_user_error(identifier, given, rate, message):
    with pytest.raises(UserError, match=message):
        identifier.identify(given, rate)


def test_the_function_for_corpora_sends_arrays_to_the_class():
    with pytest.raises(UserError, match="Identifier"):
        accentkaldi.identify(np.zeros(16000))


def test_too_little_speech_is_an_answer_and_no_error(identifier, voice):
    samples, rate = voice("american_f1", 0.6)
    brief, silent, scrap = identifier.identify([samples, 0 * samples, samples[:100]], rate)
    assert brief.accent is silent.accent is scrap.accent is None
    assert brief.flags == "little speech" and "no speech" in silent.flags and "short" in scrap.flags
    assert np.isnan(identifier.similarity(brief, brief)).all()


def test_threads_and_copies_agree(identifier, voice):
    recordings = [voice(name, 1.5) for name in ("american_f1", "scottish_m1")]
    alone = [identifier.identify(*recording).vector for recording in recordings]
    copy = pickle.loads(pickle.dumps(identifier))  # as datasets.map makes; it has loaded nothing
    with ThreadPoolExecutor(4) as pool:
        together = [found.vector for found in pool.map(copy.identify, 2 * recordings)]
    assert np.array_equal(together, 2 * alone)


def test_another_language_gets_no_accent(identifier):
    sound = subprocess.check_output(["espeak-ng", "-v", "de", "--stdout", GERMAN])
    found = identifier.identify(*soundfile.read(io.BytesIO(sound)))  # synthetic
    assert (found.accent, found.flags) == (None, "it seems to be in German")


def test_pairs_are_scored_and_a_bad_one_says_why(
    identifier, voice, tmp_path, encoded, capsys, caplog
):
    for name, who, seconds in (
        ("a", "american_f1", 3),
        ("b", "scottish_m1", 3),
        ("c", "english_f1", 0.5),
    ):
        soundfile.write(tmp_path / f"{name}.wav", *voice(who, seconds))
    rows = ["A;B;system;note", "a.wav;./a.wav;x;=1+1", "a.wav;b.wav;x;-2", "b.wav;a.wav;y;007"]
    (tmp_path / "pairs.csv").write_text("\n".join([*rows, "a.wav;c.wav;y;", "lost.wav;a.wav;y;"]))
    assert main(["similarity", str(tmp_path / "pairs.csv"), "--group-by", "system"]) == 0
    assert sorted(encoded) == [0.5, 3, 3]
    table = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"note": str})
    assert table["note"][:3].to_list() == ["'=1+1", "-2", "007"]
    expected = identifier.similarity(*identifier.identify([tmp_path / "a.wav", tmp_path / "b.wav"]))
    scores = table[["similarity", "same_accent"]].to_numpy()
    assert scores[1] == pytest.approx(expected, abs=1e-5) and scores[2] == pytest.approx(scores[1])
    assert scores[0, 0] == pytest.approx(1) and scores[0, 1] >= scores[1, 1]
    assert np.isnan(scores[3:]).all() and table["reason"][:3].isna().all()
    assert table["reason"][3] == "b: little speech" and table["reason"][4].startswith(
        "a: there is no"
    )
    mean = f"{scores[:2, 0].mean():.3f}"
    assert re.search(rf"x: similarity {mean} \(95% interval .* Pairs: 2", caplog.text)


def test_a_table_is_printed_in_utf8_whatever_the_locale(identifier, voice, tmp_path, monkeypatch):
    soundfile.write(tmp_path / "a.wav", *voice("american_f1", 2))
    (tmp_path / "pairs.csv").write_text("a,b,name\na.wav,a.wav,Zoë\n", "utf-8")
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["similarity", str(tmp_path / "pairs.csv")]) == 0
    assert "Zoë".encode() in stream.buffer.getvalue()


def test_pairs_that_share_a_recording_widen_the_interval():
    random, covered = np.random.default_rng(0), []
    files = pd.DataFrame({"a": np.arange(10).repeat(10), "b": np.arange(100)})
    for _ in range(200):
        scores = pd.Series(random.normal(size=10).repeat(10) + random.normal(size=100))
        covered.append(abs(scores.mean()) < margin_of_mean(scores, files))
    assert 0.9 < np.mean(covered) < 0.99


def test_excerpts_are_spread_over_short_utterances_and_within_a_long_one():
    hour = Clip(Source("talk"), "talk", "ann", None, 0, 3600)
    many = [replace(hour, start=start, end=start + 7.2) for start in np.arange(500) * 7.2]
    for clips in ([hour], many):
        chosen = stretches(excerpts({clip: [clip] for clip in clips}, 60))
        assert duration(chosen) == pytest.approx(60)
        assert {clip.start // 900 for clip in chosen} == {0, 1, 2, 3}


@pytest.mark.parametrize(("seconds", "is_named"), [(3.2, True), (7, False)])
def test_only_a_voice_that_says_most_stands_for_a_recording(identifier, voice, seconds, is_named):
    (first, rate), (second, _) = voice("american_f1", 8), voice("scottish_m1", seconds)
    found = identifier.identify(np.r_[first, second], rate)
    assert (found.accent is not None) == ("main voice only" in found.flags) == is_named
    assert len(found.voices) == (0 if is_named else 2)
