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
    from huggingface_hub import snapshot_download

    name, _, revision = source.partition("@")
    snapshot = partial(
        snapshot_download, name, revision=revision or None, allow_patterns=list(files)
    )
    with suppress(OSError, ValueError):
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
