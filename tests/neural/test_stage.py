import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

from accentkaldi.corpus.utterances import Utterance, read_utterances, write_utterances
from accentkaldi.errors import UserError
from accentkaldi.files import write_table
from accentkaldi.neural.encoder import Encoder
from accentkaldi.pipeline.aligned import ALIGNED
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.settings import Settings
from accentkaldi.pipeline.stages.neural import CACHE, STAGE, check_model, read_token_vectors


def record(out, name, seed):
    utterance = Utterance(name, name, name, name, name, 0, 1, ("a",), f"digest{seed}", 1)
    (out / utterance.wav).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(out / utterance.wav, np.random.default_rng(seed).normal(0, 0.1, 8000), 8000)
    return utterance


def align(out, *tokens):
    table = pd.DataFrame(tokens, columns=["utterance", "start", "end"])
    for name in ALIGNED:
        write_table(out / name, table.assign(speaker=table["utterance"]))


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
    encoder = Encoder(check_model(run.settings))
    a, b = (encoder(*soundfile.read(run.out / u.wav)).vectors for u in read_utterances(run.out))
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
    assert computed == ["data/wav/b.wav"]

    STAGE.run(Run(replace(run.settings, neural_layer=1)))
    assert len(computed) == 3 and len(list((run.out / CACHE).iterdir())) == 2


def test_place_uses_the_model_and_layer_of_its_base(run, computed, save_model, tmp_path_factory):
    STAGE.run(Run(replace(run.settings, neural_layer=1)))
    out = shutil.copytree(run.out, tmp_path_factory.mktemp("place") / "out")
    shutil.rmtree(out / "exp/neural")
    placing = Run(Settings(out, out), base=run.out)
    STAGE.run(placing)
    np.testing.assert_array_equal(read_token_vectors(out), read_token_vectors(run.out))

    shutil.copy(save_model(seed=1)[1] / "model.safetensors", run.settings.neural_model)
    with pytest.raises(UserError, match="has changed"):
        STAGE.run(placing)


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
        check_model(Settings(folder, folder, neural_model=str(folder)))


def test_the_layer_follows_the_depth_and_must_exist(run):
    assert check_model(run.settings).layer == 2
    with pytest.raises(UserError, match="from 0 to 3"):
        check_model(replace(run.settings, neural_layer=4))
