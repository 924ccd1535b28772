"""Find the two published models that tell voices apart. Later runs need no network."""

from pathlib import Path

import numpy as np

from accentkaldi.neural.hub import model_folder
from accentkaldi.setup.environment import home
from accentkaldi.setup.voice_weights import voice_weights

SEGMENTATION, ONNX = "onnx-community/pyannote-segmentation-3.0", "onnx/model.onnx"
REMEDY = "It tells voices apart."
# The encoder's file is a pickle of PyTorch's, and is never loaded as one. Its bytes are pinned, so
# each tensor is read from its place there.
PLACES = {
    "linear.bias": (6_699, (256,)),
    "linear.weight": (7_731, (256, 256)),
    "lstm.weight_ih_l0": (269_883, (1024, 40)),
    "lstm.weight_hh_l0": (433_723, (1024, 256)),
    "lstm.weight_ih_l1": (1_482_299, (1024, 256)),
    "lstm.weight_hh_l1": (2_530_875, (1024, 256)),
    "lstm.weight_ih_l2": (3_579_451, (1024, 256)),
    "lstm.weight_hh_l2": (4_628_027, (1024, 256)),
    "lstm.bias_ih_l0": (5_676_603, (1024,)),
    "lstm.bias_hh_l0": (5_680_699, (1024,)),
    "lstm.bias_ih_l1": (5_684_795, (1024,)),
    "lstm.bias_hh_l1": (5_688_891, (1024,)),
    "lstm.bias_ih_l2": (5_692_987, (1024,)),
    "lstm.bias_hh_l2": (5_697_083, (1024,)),
}


def find_voice_models() -> tuple[Path, Path]:
    """The files of the segmentation model and of the voice encoder."""
    return model_folder(SEGMENTATION, (ONNX,), REMEDY) / ONNX, voice_weights(home())


def read_voice_weights(file: Path) -> dict[str, np.ndarray]:
    return {
        name: np.fromfile(file, "<f4", int(np.prod(shape)), offset=offset).reshape(shape)
        for name, (offset, shape) in PLACES.items()
    }
