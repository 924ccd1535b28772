"""Find a model's files, in a folder or on the Hugging Face Hub."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from accentkaldi.errors import UserError


def model_folder(source: str, files: tuple[str, ...], remedy: str) -> Path:
    """`source` is a folder, NAME or NAME@REVISION, and `files` are glob patterns.

    A model that is in the Hub's cache needs no network. Its folder is named by its commit.
    """
    if Path(source).is_dir():
        return Path(source).resolve()
    name, _, revision = source.partition("@")
    folder = _in_cache(name, revision or "main")
    if all((folder / file.replace("*", "")).exists() for file in files):
        return folder
    from huggingface_hub import snapshot_download

    snapshot = partial(
        snapshot_download, name, revision=revision or None, allow_patterns=list(files)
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
