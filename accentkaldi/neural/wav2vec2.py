"""wav2vec2 and the models that are built like it, as far as one layer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from scipy.signal import butter, sosfiltfilt

from accentkaldi.errors import UserError
from accentkaldi.files import read_json
from accentkaldi.neural.checkpoint import REMEDY, Checkpoint
from accentkaldi.neural.gpu_kernels import torch_device

MIRRORED_FROM, MIRROR_GAIN = 2500 / 8000, 0.7  # the first as a share of the highest frequency


class Wav2Vec2:
    def __init__(self, checkpoint: Checkpoint, gpu: str | None = None) -> None:
        preprocessor = Path(checkpoint.folder) / "preprocessor_config.json"
        options = read_json(preprocessor) if preprocessor.exists() else {}
        self.rate: int = options.get("sampling_rate", 16000)
        self.normalise = options.get("do_normalize", True)
        self.device, self.half = torch_device(gpu or "cpu"), bool(gpu)
        self.model: Any = _load(checkpoint).to(self.device)
        config, self.hop, self.reach = self.model.config, 1, 1
        for kernel, stride in zip(config.conv_kernel, config.conv_stride, strict=True):
            self.reach += (kernel - 1) * self.hop
            self.hop *= stride

    def widen(self, samples: np.ndarray) -> np.ndarray:
        return with_mirrored_band(samples)

    def scale(self, speech: np.ndarray) -> np.ndarray:
        return (speech - speech.mean()) / (speech.std() + 1e-7) if self.normalise else speech

    @torch.inference_mode()
    def __call__(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """One at a time: most of these models normalise over time, so padding would show."""
        with torch.autocast(self.device.type, torch.float16, enabled=self.half):
            outputs = (self.model(torch.tensor(w[None], device=self.device)) for w in windows)
            return [output.last_hidden_state[0].cpu().numpy() for output in outputs]


def with_mirrored_band(samples: np.ndarray) -> np.ndarray:
    """Fill the empty upper half of the spectrum with an image of the top of the lower half.

    The model learnt on wideband speech, and without some hiss there it mishears fricatives.
    """
    image = sosfiltfilt(butter(4, MIRRORED_FROM, "high", output="sos"), samples)
    image[1::2] *= -1
    return (samples + MIRROR_GAIN * image).astype(np.float32)


def _load(checkpoint: Checkpoint) -> Any:
    """The model without its later layers, so that its output is `hidden_states[layer]`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
    cut_short = checkpoint.layer < config.num_hidden_layers
    config.update({"num_hidden_layers": checkpoint.layer, "add_adapter": False})
    model, loading = transformers.AutoModel.from_pretrained(
        checkpoint.folder,
        config=config,
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if missing := sorted(set(loading["missing_keys"]) - {"masked_spec_embed"}):
        raise UserError(f"The model {checkpoint.source} lacks the weights {missing[0]}. {REMEDY}")
    if cut_short and getattr(config, "do_stable_layer_norm", False):
        model.encoder.layer_norm = torch.nn.Identity()  # it belongs after the last layer
    return model.eval()
