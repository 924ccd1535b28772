"""The encoder of OpenAI's Whisper, as far as one layer."""

from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor, nn
from transformers import WhisperConfig
from transformers.audio_utils import mel_filter_bank
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from accentkaldi.errors import UserError
from accentkaldi.neural import fast
from accentkaldi.neural.checkpoint import REMEDY, Checkpoint

RATE, FFT_SIZE, MEL_HOP = 16000, 400, 160
MEL_RANGE = 8.0  # powers of ten below the window's peak, at which the spectrum is floored


class Whisper(nn.Module):
    """Unlike Whisper's own front end, this pads no window to 30 s, which would cost most of
    the time. Each frame is normalised, since a few dimensions grow very large in some frames."""

    rate, hop, reach = RATE, 2 * MEL_HOP, FFT_SIZE

    def __init__(self, checkpoint: Checkpoint, on_cpu: bool) -> None:
        super().__init__()
        self.encoder = _load(checkpoint)
        bands = mel_filter_bank(
            1 + FFT_SIZE // 2, self.encoder.num_mel_bins, 0, RATE / 2, RATE, "slaney", "slaney"
        )
        self.bands = nn.Buffer(torch.from_numpy(bands.T).float())
        self.taper = nn.Buffer(torch.hann_window(FFT_SIZE))
        if on_cpu and checkpoint.eight_bits and fast.has_eight_bits():
            fast.use_eight_bits(self.encoder.layers)

    def widen(self, samples: np.ndarray) -> np.ndarray:
        return samples  # it learnt from telephone speech too

    def scale(self, speech: np.ndarray) -> np.ndarray:
        return speech  # it learnt from audio of any level

    def forward(self, window: Tensor) -> Tensor:
        x = nn.functional.gelu(self.encoder.conv1(self.log_mel(window)))
        x = nn.functional.gelu(self.encoder.conv2(x)).T
        x = (x + self.encoder.embed_positions.weight[: len(x)]).contiguous()[None]
        for layer in self.encoder.layers:
            x = layer(x, None)
        return nn.functional.layer_norm(x[0], x.shape[-1:])

    def log_mel(self, window: Tensor) -> Tensor:
        """(bands, steps), on the scale that the model learnt from."""
        spectrum = torch.stft(
            window, FFT_SIZE, MEL_HOP, window=self.taper, center=False, return_complex=True
        )
        levels = (self.bands @ spectrum.abs().square()).clamp(min=1e-10).log10()
        return (levels.clamp(min=levels.max() - MEL_RANGE) + 4) / 4


def _load(checkpoint: Checkpoint) -> WhisperEncoder:
    """Reads the weights of the layers that are used, and no others."""
    config = WhisperConfig.from_pretrained(checkpoint.folder, attn_implementation="sdpa")
    config.encoder_layers = checkpoint.layer
    with torch.device("meta"):
        encoder = WhisperEncoder(config)
    weights, wanted = {}, set(encoder.state_dict())
    for file in Path(checkpoint.folder).glob("model*.safetensors"):
        with safe_open(file, "pt") as tensors:
            for name in tensors.offset_keys():
                own = name.removeprefix("model.").removeprefix("encoder.")
                if "encoder." in name and own in wanted:
                    weights[own] = tensors.get_tensor(name).float()
    if missing := encoder.load_state_dict(weights, strict=False, assign=True).missing_keys:
        raise UserError(f"The model {checkpoint.source} lacks the weights {missing[0]}. {REMEDY}")
    return encoder.requires_grad_(False).eval()
