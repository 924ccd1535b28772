import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

from accentkaldi import demo
from accentkaldi.commands import place
from accentkaldi.corpus.utterances import Utterance, wav_file
from accentkaldi.errors import UserError
from accentkaldi.files import write_table
from accentkaldi.neural.encoder import Encoder
from accentkaldi.pipeline import runner
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages.vectors import STAGE, chosen_checkpoint
from accentkaldi.store.paths import ALIGNED, FRAME_CACHE, NEURAL_VECTORS, WAVS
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


def align(out, *tokens):
    table = pd.DataFrame(tokens, columns=["utterance", "start", "end"])
    for name in ALIGNED:
        rows = table.assign(speaker=table["utterance"])
        write_table(out / name, rows.drop_duplicates("speaker") if "speakers" in name else rows)


@pytest.fixture
def run(tmp_path, save_model):
    write_utterances(tmp_path, [record(tmp_path, "a", 1), record(tmp_path, "b", 2)])
    align(tmp_path, ("b", 10, 20), ("a", 0, 4), ("b", 50, 60))
    return Run(Settings(tmp_path, tmp_path, neural_model=str(save_model()[1]), nj=1))


@pytest.fixture
def computed(monkeypatch):
    """Run jobs in this process, and list the recordings that they were given."""
    recordings = []

    def spread(self, log, function, tasks, **arguments):
        monkeypatch.chdir(self.out)
        for task in tasks:
            recordings.extend(wav for wav, _ in task)
            function(task, **arguments)

    monkeypatch.setattr(Run, "spread", spread)
    return recordings


def test_each_token_gets_the_mean_of_its_frames(run):
    STAGE.run(run)
    encoder = Encoder(chosen_checkpoint(run.settings))
    a, b = (
        encoder(*soundfile.read(wav_file(run.out / WAVS, u.id))).vectors
        for u in read_utterances(run.out)
    )
    expected = [part.astype(float).mean(0) for part in (b[5:10], a[:2], b[25:30])]
    assert read_token_vectors(run.out).dtype == np.float16
    np.testing.assert_allclose(read_token_vectors(run.out), expected, atol=3e-3)


def test_only_what_changed_is_computed_again(run, computed):
    STAGE.run(run)
    computed.clear()
    align(run.out, ("a", 0, 9), ("b", 5, 9))
    STAGE.run(run)
    assert computed == [] and len(read_token_vectors(run.out)) == 2

    write_utterances(run.out, [record(run.out, "a", 1), record(run.out, "b", 3)])
    STAGE.run(run)
    assert computed == ["b"]

    (run.out / FRAME_CACHE / "mine.npz").touch()
    STAGE.run(Run(replace(run.settings, neural_layer=1)))
    assert len(computed) == 3 and len(list((run.out / FRAME_CACHE).iterdir())) == 2 + 1


def test_place_uses_the_references_model_and_layer_and_needs_its_folder(save_model, tmp_path):
    folder, corpus = save_model()[1], tmp_path / "corpus"
    corpus.mkdir()
    for name in ("american_f1", "english_m1"):
        shutil.copy(demo.AUDIO / f"{name}.ogg", corpus)
    options = {"features": "wav2vec2", "neural_model": str(folder), "neural_layer": 1, "nj": 1}
    runner.run(Settings(corpus, tmp_path / "run", text=demo.OPTIONS["text"], **options))
    saved = tmp_path / "run/reference"
    assert str(folder.parent) not in (saved / "reference.json").read_text()

    with pytest.raises(UserError, match="Give --neural-model that folder"):
        place.main(saved, corpus, tmp_path / "placed")
    place.main(saved, corpus, tmp_path / "placed", neural_model=str(folder), nj=1)
    ours, theirs = (read_token_vectors(tmp_path / name) for name in ("placed", "run"))
    np.testing.assert_array_equal(ours, theirs)

    shutil.copy(save_model(seed=1)[1] / "model.safetensors", folder)
    with pytest.raises(UserError, match="has changed"):
        place.main(tmp_path / "run", corpus, tmp_path / "placed")


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda d: (d / "model.safetensors").rename(d / "pytorch_model.bin"), "no model.safet"),
        (lambda d: (d / "model.safetensors").write_text("version git-lfs"), "cannot be read"),
        (lambda d: (d / "config.json").unlink(), "cannot be read"),
        (lambda d: (d / "config.json").write_text('{"model_type": "whisper"}'), "type whisper"),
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
    with pytest.raises(UserError, match="from 0 to 3"):
        chosen_checkpoint(replace(run.settings, neural_layer=4))
