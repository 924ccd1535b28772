"""Whisper's encoder beside other libraries: the same layers on the same windows, on one core.

pip install ctranslate2 openvino nncf && opt_in_out --opt_out
python benchmarks/encoder.py FOLDER_FOR_CONVERTED_MODELS [RECORDING ...]
"""

import argparse
import time
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch
from torch import Tensor, nn
from transformers import WhisperForConditionalGeneration

from accentkaldi import demo
from accentkaldi.neural.checkpoint import DEFAULT_MODELS, Checkpoint, find_checkpoint
from accentkaldi.neural.frames import WINDOW_FRAMES
from accentkaldi.neural.whisper import Whisper
from accentkaldi.neural.whisper_layers import RATE, log_mel

Encode = Callable[[np.ndarray], np.ndarray]  # (1, bands, steps) to (1, frames, width)
ROUNDS = 3  # the quickest counts
PHONE_FRAMES, PADDED_STEPS = 4, 3000


def shortened(checkpoint: Checkpoint) -> WhisperForConditionalGeneration:
    """The layers that we use, and a random decoder, on which CTranslate2 insists."""
    sizes = {"encoder_layers": checkpoint.layer, "decoder_layers": 1}
    model = WhisperForConditionalGeneration.from_pretrained(
        checkpoint.folder, dtype=torch.float32, **sizes
    )
    model.model.encoder.layer_norm.reset_parameters()
    return model.eval()


class Unpadded(nn.Module):
    """The layers of transformers, which itself takes nothing but 30 s."""

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, mel: Tensor) -> Tensor:
        x = nn.functional.gelu(self.encoder.conv1(mel))
        x = nn.functional.gelu(self.encoder.conv2(x)).transpose(1, 2)
        x = (x + self.encoder.embed_positions.weight[: x.shape[1]]).contiguous()
        for layer in self.encoder.layers:
            x = layer(x, None)
        return self.encoder.layer_norm(x)


def exported(plain: Unpadded, folder: Path, example: Tensor) -> Encode:
    """ONNX Runtime as its manual has it: exported, and quantised with one scale for a window."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    exact, small = folder / "float32.onnx", folder / "int8.onnx"
    if not small.exists():
        axes = {"input_names": ["mel"], "dynamic_axes": {"mel": {2: "steps"}}}
        torch.onnx.export(plain, example, exact, dynamo=False, **axes)
        quantize_dynamic(exact, small, ["MatMul"], per_channel=True, reduce_range=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(small, options)
    return lambda mel: session.run(None, {"mel": mel})[0]


def in_openvino(folder: Path, calibration: list[np.ndarray]) -> Encode:
    """The exported model: in 8 bits by NNCF, or with no `calibration` as OpenVINO chooses."""
    import nncf
    import openvino

    model = openvino.Core().read_model(folder / "float32.onnx")
    if calibration:
        kind = nncf.ModelType.TRANSFORMER
        model = nncf.quantize(model, nncf.Dataset(calibration), model_type=kind)
    compiled = openvino.compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": 1})
    return lambda mel: compiled(mel)[0]


def ctranslate(model: WhisperForConditionalGeneration, folder: Path) -> Encode:
    import ctranslate2
    from ctranslate2.converters.transformers import WhisperLoader

    if not (folder / "model.bin").exists():
        spec = WhisperLoader().get_model_spec(deepcopy(model))  # it changes the weights
        spec.register_vocabulary([str(number) for number in range(model.config.vocab_size)])
        spec.validate()
        spec.optimize("int8")
        folder.mkdir(exist_ok=True)
        spec.save(str(folder))
    whisper = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=1)
    return lambda mel: np.array(whisper.encode(ctranslate2.StorageView.from_array(mel)))


def compare(rivals: dict[str, Callable], inputs: list, seconds_of_audio: float) -> None:
    """In turn, so that all share any load. The first is the measure of the others."""
    seconds = np.empty((ROUNDS, len(inputs), len(rivals)))
    means = {}
    for turn, number, rival in np.ndindex(seconds.shape):
        began = time.process_time()
        frames = [*rivals.values()][rival](inputs[number])
        seconds[turn, number, rival] = time.process_time() - began
        phones = frames[: len(frames) // PHONE_FRAMES * PHONE_FRAMES]
        means[rival, number] = phones.reshape(-1, PHONE_FRAMES, frames.shape[1]).mean(1)
    spent = seconds.min(0).sum(0)
    found = [np.concatenate([means[r, n] for n in range(len(inputs))]) for r in range(len(rivals))]
    spread = np.linalg.norm(found[0] - found[0].mean(0))
    for name, own, values in zip(rivals, spent, found, strict=True):
        change = np.linalg.norm(values - found[0]) / spread
        print(
            f"{name:34} {seconds_of_audio / own:5.1f} times real time, {spent[0] / own:.2f} times "
            f"the first; phone-length means differ by {change:.1%}"
        )


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "recordings", type=Path, nargs="*", default=sorted(demo.AUDIO.iterdir())[:2]
    )
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    torch.set_num_threads(1)
    checkpoint = find_checkpoint(DEFAULT_MODELS["whisper"])
    ours, model = Whisper(checkpoint), shortened(checkpoint)
    plain = Unpadded(model.model.encoder).eval()

    read = (soundfile.read(path, dtype="float32", always_2d=True) for path in arguments.recordings)
    speech = np.concatenate([soxr.resample(x.mean(1), rate, RATE) for x, rate in read])
    size = WINDOW_FRAMES * ours.hop
    windows = list(speech[: len(speech) // size * size].reshape(-1, size))

    def mel(window: np.ndarray) -> np.ndarray:
        return log_mel(window, ours.encoder.filters).T[None].copy()

    def padded(window: np.ndarray) -> np.ndarray:
        whole = mel(np.pad(window, (0, 30 * RATE + ours.reach - size)))[..., :PADDED_STEPS]
        return plain.encoder(torch.from_numpy(whole))[0][0, : WINDOW_FRAMES - 1].numpy()

    runtime = exported(plain, arguments.folder, torch.from_numpy(mel(windows[0])))
    translator = ctranslate(model, arguments.folder / "ctranslate2")
    default, quantised = (in_openvino(arguments.folder, w) for w in ([], [*map(mel, windows)]))
    rivals = {
        "transformers' layers, float32": lambda w: plain(torch.from_numpy(mel(w)))[0].numpy(),
        "transformers, padded to 30 s": padded,
        "ONNX Runtime, exported, 8 bits": lambda window: runtime(mel(window))[0],
        "CTranslate2, 8 bits": lambda window: translator(mel(window))[0],
        "OpenVINO, its default precision": lambda window: default(mel(window))[0],
        "OpenVINO, 8 bits": lambda window: quantised(mel(window))[0],
        "ours, 8 bits": lambda window: ours([window])[0],
    }
    compare(rivals, windows, len(windows) * size / RATE)
    short = {
        "ours, clips of 1 s, one by one": lambda clips: np.vstack([ours([c])[0] for c in clips]),
        "ours, clips of 1 s, together": lambda clips: np.vstack(ours(clips)),
    }
    compare(short, [np.split(windows[0], size // RATE)], size / RATE)


if __name__ == "__main__":
    main()
