"""Find a model's files, in a folder or on the Hugging Face Hub."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from accentkaldi.errors import UserError

# The default models. Their bare names mean these commits, whatever becomes of their repositories.
PINNED = {
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "facebook/wav2vec2-base-960h": "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
    "onnx-community/pyannote-segmentation-3.0": "733a93b6473d019a773298e08cefa686894b1854",
}
# Copies of the weights in another precision, such as model.fp32-00001-of-00002.safetensors.
VARIANTS = ["model.*.safetensors", "model.safetensors.index.*.json"]


def model_folder(source: str, files: tuple[str, ...], remedy: str) -> Path:
    """`source` is a folder, NAME or NAME@REVISION, and `files` are glob patterns.

    A model that is in the Hub's cache needs no network. Its folder is named by its commit.
    """
    if Path(source).is_dir():
        return Path(source).resolve()
    name, _, revision = source.partition("@")
    revision = revision or PINNED.get(name, "main")
    folder = _in_cache(name, revision)
    if all((folder / file.replace("*", "")).exists() for file in files):
        return folder
    from huggingface_hub import snapshot_download

    snapshot = partial(
        snapshot_download,
        name,
        revision=revision,
        allow_patterns=list(files),
        ignore_patterns=VARIANTS,
    )
    with suppress(OSError, ValueError):  # weights that lie in several files
        folder = Path(str(snapshot(local_files_only=True)))
        if all(any(folder.glob(file)) for file in files):  # another program may have left a part
            return folder
    try:
        return Path(str(snapshot()))
    except Exception as error:  # the Hub's client and its HTTP library share no base class
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"The model {name} is not a folder, and could not be downloaded ({reason}) {remedy}"
        ) from None


def _in_cache(name: str, revision: str) -> Path:
    """By the cache's documented layout, since the client takes a second to import."""
    from huggingface_hub import constants

    model = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    with suppress(OSError, ValueError):
        revision = (model / "refs" / revision).read_text()
    return model / "snapshots" / revision
