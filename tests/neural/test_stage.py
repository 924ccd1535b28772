import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from accentkaldi import demo
from accentkaldi.cli.commands import place
from accentkaldi.cli.commands import run as run_command
from accentkaldi.corpus.utterances import Utterance, wav_file
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, read_table
from accentkaldi.neural import devices
from accentkaldi.neural.checkpoint import find_checkpoint
from accentkaldi.neural.encoder import Encoder
from accentkaldi.pipeline import extractors
from accentkaldi.pipeline.checks import check_options
from accentkaldi.pipeline.clips.encoding import Encoding
from accentkaldi.pipeline.extractors import chosen_checkpoint
from accentkaldi.pipeline.stage import Run
from accentkaldi.store.paths import (
    FRAME_CACHE,
    NEURAL_VECTORS,
    REPORT,
    SPEAKERS,
    SPEECH_MODEL,
    WAVS,
)
from accentkaldi.store.prepared import read_utterances, write_utterances
from accentkaldi.store.settings import Settings


def read_token_vectors(out):
    return np.load(out / NEURAL_VECTORS)


def record(out, name, seed):
    utterance = Utterance(name, name, name, name, name, 0, 1, ("a",), f"{seed:040}", 1)
    (wav_file(out / WAVS, utterance.id)).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(
        wav_file(out / WAVS, utterance.id), np.random.default_rng(seed).normal(0, 0.1, 8000), 8000
    )
    return utterance


def fill(run):
    encoding, utterances = encoding_of(run), read_utterances(run.out)
    encoding.cache.keep_only(map(encoding.cache.file, utterances))
    encoding.fill({WAVS: utterances})
    tokens = [("b", 10, 20), ("a", 0, 4), ("b", 50, 60)]
    return encoding.pool(pd.DataFrame(tokens, columns=["utterance", "start", "end"]), utterances)


def encoding_of(run):
    return Encoding(run, chosen_checkpoint(run.settings))


@pytest.fixture
def run(tmp_path, save_whisper):
    write_utterances(tmp_path, [record(tmp_path, "a", 1), record(tmp_path, "b", 2)])
    return Run(Settings(tmp_path, tmp_path, neural_model=str(save_whisper()), nj=1))


@pytest.fixture
def computed(monkeypatch):
    """Run jobs in this process, and list the recordings that they were given."""
    recordings = []

    def spread(self, log, function, tasks, **arguments):
        monkeypatch.chdir(self.out)
        for task in tasks:
            recordings.extend(Path(wav).stem for wav, *_ in task)
            function(task, **arguments)

    monkeypatch.setattr(Run, "spread", spread)
    return recordings


def test_each_token_gets_the_mean_of_its_frames(run):
    vectors = fill(run)
    encoder = Encoder(chosen_checkpoint(run.settings))
    a, b = (
        encoder(*soundfile.read(wav_file(run.out / WAVS, u.id))).vectors
        for u in read_utterances(run.out)
    )
    expected = [part.astype(float).mean(0) for part in (b[5:10], a[:2], b[25:30])]
    assert vectors.dtype == np.float16
    np.testing.assert_allclose(vectors, expected, atol=3e-3)


def test_only_what_changed_is_computed_again(run, computed):
    fill(run)
    computed.clear()
    fill(run)
    assert computed == []

    write_utterances(run.out, [record(run.out, "a", 1), record(run.out, "b", 3)])
    fill(run)
    assert computed == ["b"]

    (run.out / FRAME_CACHE / "mine.npz").touch()
    fill(Run(replace(run.settings, neural_layer=0)))
    assert len(computed) == 3 and len(list((run.out / FRAME_CACHE).iterdir())) == 2 + 1


@pytest.mark.parametrize(
    "options, jobs, bits",
    [
        ({}, 2, 16),
        ({"nj": 1}, 1, 16),
        ({"device": "cpu"}, 8, 32),
        ({"cmd": "slurm"}, 8, 32),
        ({"cmd": "slurm", "device": "cuda", "nj": 3}, 3, 16),
    ],
)
def test_each_gpu_gets_one_job(run, monkeypatch, options, jobs, bits):
    launched = []
    monkeypatch.setattr(devices, "count_gpus", lambda: 2)
    monkeypatch.setattr(
        "accentkaldi.pipeline.jobs.launch.spread", lambda *given: launched.extend(given)
    )
    encoding = encoding_of(Run(replace(run.settings, **{"nj": 8} | options)))
    first = read_utterances(run.out)[0]
    encoding.fill({WAVS: [replace(first, digest=str(n), duration=600) for n in range(6)]})
    nj, tasks = launched[2], launched[5]
    assert (nj, encoding.bits, len(tasks)) == (jobs, bits, 6)
    assert launched[6]["on_gpu"] == (bits == 16)


def test_frames_from_a_gpu_and_a_cpu_are_never_mixed(run, computed, monkeypatch):
    exact = fill(run)
    monkeypatch.setattr(devices, "count_gpus", lambda: 1)
    monkeypatch.setattr("accentkaldi.pipeline.jobs.gpus.take", lambda out: 0)
    monkeypatch.setattr("accentkaldi.neural.gpu_kernels.torch_device", lambda name: "cpu")
    half = fill(run)
    assert computed == ["a", "b"] * 2
    assert ["-16-" in file.name for file in (run.out / FRAME_CACHE).iterdir()] == [True, True]
    np.testing.assert_allclose(half, exact, atol=0.02)


def test_a_missing_gpu_is_named_at_once(run, monkeypatch):
    monkeypatch.setattr(devices, "count_gpus", lambda: 0)
    with pytest.raises(UserError, match="--device cpu"):
        check_options(replace(run.settings, device="cuda"))


def test_whisper_needs_no_torch_and_reports_to_nobody():
    program = (
        "import os, sys, accentkaldi.neural.encoder, accentkaldi.neural.recogniser; "
        "print({'torch', 'transformers'} & sys.modules.keys(), os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set() 1\n"


def test_a_default_run_and_place_with_its_model_layer_and_folder(save_whisper, tmp_path):
    folder, corpus = tmp_path / "models/tiny", tmp_path / "corpus"
    shutil.copytree(find_checkpoint("openai/whisper-tiny").folder, folder)
    corpus.mkdir()
    for name in ("american_f1", "english_m1"):
        shutil.copy(demo.AUDIO / f"{name}.ogg", corpus)
    options = {"neural_model": str(folder), "neural_layer": 1, "nj": 1}
    run_command.run(corpus, tmp_path / "run", text=demo.OPTIONS["text"], **options)
    saved = tmp_path / "run/reference"
    assert str(folder.parent) not in (saved / "reference.json").read_text()

    with pytest.raises(UserError, match="If you trust that model, give it as --neural-model"):
        place.main(saved, corpus, tmp_path / "placed")
    (heard := tmp_path / "heard").write_text("american_f1\n")
    place.main(saved, corpus, tmp_path / "placed", neural_model=str(folder), hypotheses=heard, nj=1)
    assert read_table(tmp_path / "placed" / SPEAKERS)["wer"].dropna().tolist() == [1]
    assert "word error rate is 100.0%" in (tmp_path / "placed" / REPORT).read_text()
    ours, theirs = (read_token_vectors(tmp_path / name) for name in ("placed", "run"))
    np.testing.assert_array_equal(ours, theirs)
    model = read_json(tmp_path / "placed" / SPEECH_MODEL)
    assert (model["family"], model["layer"], ours.shape[1]) == ("whisper", 1, 384)
    assert ours.std(0).min() > 0 and (tmp_path / "run" / REPORT).exists()

    shutil.copy(save_whisper(seed=1) / "model.safetensors", folder)
    extractors._find.cache_clear()  # as in a new process
    with pytest.raises(UserError, match="has changed"):
        place.main(tmp_path / "run", corpus, tmp_path / "placed")


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda d: (d / "model.safetensors").rename(d / "pytorch_model.bin"), "no model.safet"),
        (lambda d: (d / "model.safetensors").write_text("version git-lfs"), "cannot be read"),
        (lambda d: (d / "config.json").unlink(), "cannot be read"),
        (lambda d: (d / "config.json").write_text('{"model_type": "bert"}'), "type bert"),
        (shutil.rmtree, "not a folder"),
    ],
)
def test_a_model_that_cannot_be_had_names_the_remedy(save_model, damage, message):
    folder = save_model()[1]
    damage(folder)
    with pytest.raises(UserError, match=f"{message}.*--features mfcc"):
        chosen_checkpoint(Settings(folder, folder, neural_model=str(folder)))


def test_the_layer_follows_the_depth_and_must_exist(run):
    assert chosen_checkpoint(run.settings).layer == 2
    with pytest.raises(UserError, match="from 0 to 2"):
        chosen_checkpoint(replace(run.settings, neural_layer=4))
