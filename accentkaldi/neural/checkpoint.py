"""Find a pretrained model's files, and say exactly which they are. Imports no torch."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accentkaldi.errors import UserError
from accentkaldi.files import read_json

KINDS = ("wav2vec2", "hubert", "wavlm", "data2vec-audio", "unispeech", "unispeech-sat")
CONFIGS = ("config.json", "preprocessor_config.json")
FILES = (*CONFIGS, "model*.safetensors*")
ACCENT_DEPTH = 0.6  # earlier layers hold more of the voice, later ones more of the spelling
# The deepest layer up to which 8-bit arithmetic is known to leave a model's distances alone.
CHECKED_IN_8_BITS = {"facebook/wav2vec2-base-960h": 10}
REMEDY = "Name another with --neural-model, or use --features mfcc, which needs no model."


@dataclass(frozen=True)
class Checkpoint:
    source: str  # finds the same files again: a folder, or NAME@COMMIT on the Hugging Face Hub
    folder: str
    digest: str  # of the files
    layer: int  # 0 is the input of the first transformer block
    width: int
    eight_bits: bool


def find_checkpoint(source: str, layer: int | None = None) -> Checkpoint:
    """`source` is a folder, NAME or NAME@REVISION. Downloads the model if it is not at hand."""
    if Path(source).is_dir():
        folder, name = Path(source).resolve(), ""
        pinned = str(folder)
    else:
        name, _, revision = source.partition("@")
        folder = _download(name, revision or None)
        pinned = f"{name}@{folder.name}"
    config = _read_config(source, folder)
    depth = config["num_hidden_layers"]
    layer = round(depth * ACCENT_DEPTH) if layer is None else layer
    if not 0 <= layer <= depth:
        raise UserError(
            f"The model {source} has no layer {layer}. "
            f"Give --neural-layer from 0 to {depth}, or use --features mfcc."
        )
    eight_bits = layer <= CHECKED_IN_8_BITS.get(name, -1)
    return Checkpoint(
        pinned, str(folder), _digest(folder), layer, config["hidden_size"], eight_bits
    )


def _download(name: str, revision: str | None) -> Path:
    """A copy in the Hub's cache is preferred: it needs no network, and does not change."""
    import huggingface_hub as hub

    try:
        whole = (*CONFIGS, "model.safetensors")
        cached = [hub.try_to_load_from_cache(name, file, revision=revision) for file in whole]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(FILES)))
    except Exception as error:  # the Hub's client and its HTTP library share no base class
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"The model {name} is not a folder, and could not be downloaded ({reason}) {REMEDY}"
        ) from None


def _read_config(source: str, folder: Path) -> dict[str, Any]:
    from safetensors import SafetensorError, safe_open

    weights = list(folder.glob("model*.safetensors"))
    if not weights:
        raise UserError(
            f"The model {source} has no model.safetensors. Other formats can run code, so they "
            f"are not read; save_pretrained() of transformers converts them. {REMEDY}"
        )
    try:
        config: dict[str, Any] = read_json(folder / "config.json")
        for file in weights:
            safe_open(file, "numpy")
    except (OSError, ValueError, SafetensorError) as error:
        raise UserError(f"The model {source} cannot be read ({error}). {REMEDY}") from None
    if config.get("model_type") not in KINDS:
        raise UserError(
            f"The model {source} is of the type {config.get('model_type')}, "
            f"not one of {', '.join(KINDS)}. {REMEDY}"
        )
    return config


def _digest(folder: Path) -> str:
    total = hashlib.sha1()
    for file in sorted(file for pattern in FILES for file in folder.glob(pattern)):
        with file.open("rb") as stream:
            total.update(hashlib.file_digest(stream, "sha1").digest())
    return total.hexdigest()
