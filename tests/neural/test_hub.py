"""What is fetched, with a cache made here and a client that only records its calls."""

import re

import huggingface_hub
import pytest
from huggingface_hub.utils import filter_repo_objects

from accentkaldi.errors import UserError
from accentkaldi.neural.checkpoint import DEFAULT_MODELS, FILES
from accentkaldi.neural.hub import model_folder
from accentkaldi.neural.recogniser_files import DEFAULT_RECOGNISER
from accentkaldi.neural.voice_files import SEGMENTATION

COMMIT = "a" * 40
SHARDS = ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """A cached model without its weights. Any use of the network fails."""
    local = huggingface_hub.snapshot_download

    def download(name, local_files_only=False, **options):
        if not local_files_only:
            raise OSError("no network")
        return local(name, local_files_only=True, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    (folder := tmp_path / "models--lab--model/snapshots" / COMMIT).mkdir(parents=True)
    (refs := tmp_path / "models--lab--model/refs").mkdir()
    (refs / "main").write_text(COMMIT)
    for name in FILES[:2]:
        (folder / name).touch()
    return folder


@pytest.mark.parametrize("source", ["lab/model", f"lab/model@{COMMIT}"])
@pytest.mark.parametrize("weights", [("model.safetensors",), SHARDS])
def test_a_cached_model_needs_no_network(snapshot, source, weights):
    for name in weights:
        (snapshot / name).touch()
    assert model_folder(source, FILES, "") == snapshot


def test_a_model_that_is_cached_in_part_is_fetched(snapshot):
    with pytest.raises(UserError, match=r"could not be downloaded \(no network\) Try again"):
        model_folder("lab/model", FILES, "Try again")


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The options with which a model that is not in the cache is asked for."""

    def ask(source):
        calls = []
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda _, **o: calls.append(o))
        model_folder(source, FILES, "")
        return calls[-1]

    return ask


@pytest.mark.parametrize("name", [*DEFAULT_MODELS.values(), DEFAULT_RECOGNISER, SEGMENTATION])
def test_a_default_model_is_pinned(asked, name):
    assert re.fullmatch("[0-9a-f]{40}", asked(name)["revision"])
    assert asked(f"{name}@main")["revision"] == "main"


def test_weights_are_fetched_in_one_precision(asked):
    wanted = ["config.json", "model.safetensors", "model.safetensors.index.json", *SHARDS]
    copies = ["model.fp32-00001-of-00002.safetensors", "model.safetensors.index.fp32.json"]
    patterns = {name: value for name, value in asked("lab/model").items() if "patterns" in name}
    assert list(filter_repo_objects(wanted + copies, **patterns)) == wanted
