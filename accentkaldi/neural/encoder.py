"""Run a wav2vec2-like model as far as one layer."""

from pathlib import Path
from typing import Any

import numpy as np
import soxr
import torch
import transformers
from scipy.signal import butter, sosfiltfilt

from accentkaldi.corpus.pauses import without_silence
from accentkaldi.errors import UserError
from accentkaldi.files import read_json
from accentkaldi.neural import fast
from accentkaldi.neural.checkpoint import REMEDY, Checkpoint
from accentkaldi.neural.frames import Frames, windows

MIRRORED_FROM, MIRROR_GAIN = 2500 / 8000, 0.7  # the first as a share of the highest frequency


class Encoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        preprocessor = Path(checkpoint.folder) / "preprocessor_config.json"
        options = read_json(preprocessor) if preprocessor.exists() else {}
        self.rate = options.get("sampling_rate", 16000)
        self.normalise = options.get("do_normalize", True)
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.model = _load(checkpoint).requires_grad_(False).to(self.device)

        eight_bits = checkpoint.eight_bits and self.device == "cpu" and fast.has_eight_bits()
        convolutions = fast.Convolutions(self.model.feature_extractor.conv_layers, eight_bits)
        self.hop, self.reach = convolutions.hop, convolutions.reach
        if self.device == "cpu":
            self.model.feature_extractor = convolutions
            positions = self.model.encoder.pos_conv_embed
            if hasattr(positions, "conv"):  # data2vec has short kernels in its place
                positions.conv = fast.LongConvolution(positions.conv)
        if eight_bits:
            fast.use_eight_bits(self.model.encoder.layers)

    @torch.inference_mode()
    def __call__(self, samples: np.ndarray, rate: int) -> Frames:
        """The frames of mono audio. Memory depends on the window, not on the recording."""
        samples = soxr.resample(samples.astype(np.float32), rate, self.rate)
        samples = np.pad(samples, (0, max(self.reach - len(samples), 0)))
        if 2 * rate == self.rate:
            samples = with_mirrored_band(samples)
        kept = np.flatnonzero(without_silence(samples, self.rate))
        speech = samples[kept]
        if self.normalise:
            speech = (speech - speech.mean()) / (speech.std() + 1e-7)
        count = (len(speech) - self.reach) // self.hop + 1
        parts = []
        for seen, wanted in windows(count):
            window = speech[seen.start * self.hop : seen[-1] * self.hop + self.reach]
            output = self.model(torch.from_numpy(window)[None].to(self.device))
            parts.append(output.last_hidden_state[0, wanted].half().cpu().numpy())
        middles = kept[np.arange(count) * self.hop + self.reach // 2]
        return Frames(middles / self.rate, np.concatenate(parts))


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
