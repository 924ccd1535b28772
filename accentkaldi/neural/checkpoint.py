"""Find a pretrained model's files, and say exactly which they are. Imports no torch."""

import hashlib
import json
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from accentkaldi.errors import UserError
from accentkaldi.files import read_json
from accentkaldi.neural.hub import model_folder

FILES = ("config.json", "preprocessor_config.json", "model*.safetensors*")
DEFAULT_MODELS = {"whisper": "openai/whisper-small", "wav2vec2": "facebook/wav2vec2-base-960h"}
LIKE_WAV2VEC2 = ("wav2vec2", "hubert", "wavlm", "data2vec-audio", "unispeech", "unispeech-sat")
FAMILIES = {"whisper": "whisper"} | dict.fromkeys(LIKE_WAV2VEC2, "wav2vec2")  # by type of model
# Earlier layers hold more of the voice, and later ones more of the spelling.
ACCENT_DEPTH = {"whisper": 0.75, "wav2vec2": 0.6}
# The deepest layer up to which 8-bit arithmetic is known to leave a model's distances alone.
CHECKED_IN_8_BITS = {"openai/whisper-small": 10}
FLOATS = {"F16": "<f2", "F32": "<f4", "F64": "<f8"}
REMEDY = "Name another with --neural-model, or use --features mfcc, which needs no model."


@dataclass(frozen=True)
class Checkpoint:
    source: str  # finds the same files again: a folder, or NAME@COMMIT on the Hugging Face Hub
    folder: str
    digest: str  # of the files
    layer: int  # 0 is the input of the first transformer block
    width: int
    eight_bits: bool
    family: str  # as --features names it


def find_checkpoint(source: str, layer: int | None = None) -> Checkpoint:
    """`source` is a folder, NAME or NAME@REVISION. Downloads the model if it is not at hand."""
    folder = model_folder(source, FILES, REMEDY)
    name = "" if Path(source).is_dir() else source.partition("@")[0]
    pinned = f"{name}@{folder.name}" if name else str(folder)
    config = _read_config(source, folder)
    family = FAMILIES[config["model_type"]]
    if family == "wav2vec2" and not (find_spec("torch") and find_spec("transformers")):
        raise UserError(f"The model {source} needs `pip install torch transformers`.")
    sizes = (
        ("encoder_layers", "d_model")
        if family == "whisper"
        else ("num_hidden_layers", "hidden_size")
    )
    depth, width = (config[size] for size in sizes)
    layer = round(depth * ACCENT_DEPTH[family]) if layer is None else layer
    if not 0 <= layer <= depth:
        raise UserError(
            f"The model {source} has no layer {layer}. "
            f"Give --neural-layer from 0 to {depth}, or use --features mfcc."
        )
    eight_bits = layer <= CHECKED_IN_8_BITS.get(name, -1)
    digest = _encoder_digest(folder) if family == "whisper" else _digest(folder)
    return Checkpoint(pinned, str(folder), digest, layer, width, eight_bits, family)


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
    if config.get("model_type") not in FAMILIES:
        raise UserError(
            f"The model {source} is of the type {config.get('model_type')}, "
            f"not one of {', '.join(FAMILIES)}. {REMEDY}"
        )
    return config


def _digest(folder: Path) -> str:
    total = hashlib.sha1()
    for file in sorted(file for pattern in FILES for file in folder.glob(pattern)):
        with file.open("rb") as stream:
            total.update(hashlib.file_digest(stream, "sha1").digest())
    return total.hexdigest()


def _encoder_digest(folder: Path) -> str:
    """Of the encoder's weights alone, so that it is the same with the decoder and without."""
    total = hashlib.sha1()
    for name, tensor in tensors(folder).items():
        if "encoder." in name:
            total.update(tensor.data)
    return total.hexdigest()


def tensors(folder: Path) -> dict[str, np.ndarray]:
    """Mapped from their files, since safetensors' own reader would copy each one."""
    found = {}
    for file in sorted(folder.glob("model*.safetensors")):
        contents = np.asarray(np.memmap(file, mode="r"))
        start = 8 + int.from_bytes(contents[:8], "little")
        for name, entry in sorted(json.loads(bytes(contents[8:start])).items()):
            if name != "__metadata__":
                if entry["dtype"] not in FLOATS:
                    raise UserError(f"{file} holds {entry['dtype']}. Save it as float32. {REMEDY}")
                values = contents[start:][slice(*entry["data_offsets"])]
                found[name] = values.view(FLOATS[entry["dtype"]]).reshape(entry["shape"])
    return found
