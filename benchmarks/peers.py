"""The architectures of other accent classifiers, with random weights, in PyTorch on one core.

    python benchmarks/peers.py RECORDING...    # runs ECAPA-TDNN on each

Random weights cost as much as trained ones, and say nothing of accuracy. The classifiers' small
heads are left out. A long recording is heard in windows of the most that Vox-Profile takes.
"""

import sys
from collections.abc import Callable
from math import ceil

import numpy as np
import torch
from measure import RATE, read

WINDOW_SECONDS = 15

Model = Callable[[np.ndarray], list]


def windows(samples: np.ndarray) -> list[np.ndarray]:
    return np.array_split(samples, ceil(len(samples) / RATE / WINDOW_SECONDS))


def ecapa() -> Model:
    """As in CommonAccent's hparams/inference_ecapa_tdnn.yaml."""
    from speechbrain.lobes.features import Fbank
    from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN

    features = Fbank(n_mels=80)
    model = ECAPA_TDNN(
        input_size=80, activation=torch.nn.LeakyReLU, channels=[1024, 1024, 1024, 1024, 3072],
        kernel_sizes=[5, 3, 3, 3, 1], dilations=[1, 2, 3, 4, 1], attention_channels=128,
        lin_neurons=192,
    ).eval()  # fmt: skip
    return _by_window(lambda x: model((mel := features(x)) - mel.mean(1, keepdim=True)))


def xlsr() -> Model:
    """facebook/wav2vec2-large-xlsr-53, which CommonAccent's train_w2v2_xlsr.yaml names."""
    from transformers import Wav2Vec2Config, Wav2Vec2Model

    config = Wav2Vec2Config(
        hidden_size=1024, intermediate_size=4096, num_hidden_layers=24, num_attention_heads=16,
        conv_bias=True, feat_extract_norm="layer", do_stable_layer_norm=True,
    )  # fmt: skip
    return _by_window(Wav2Vec2Model(config).eval())


def whisper_large() -> Model:
    """The encoder of large-v3. As in Vox-Profile's whisper_accent.py, it pads to 15 s, not 30."""
    from transformers import WhisperConfig, WhisperFeatureExtractor
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    config = WhisperConfig(
        num_mel_bins=128, d_model=1280, encoder_ffn_dim=5120, encoder_layers=32,
        encoder_attention_heads=20, max_source_positions=750,
    )  # fmt: skip
    model = WhisperEncoder(config).eval()
    features = WhisperFeatureExtractor(config.num_mel_bins, chunk_length=WINDOW_SECONDS)
    return _by_window(lambda x: model(**features(x[0], sampling_rate=RATE, return_tensors="pt")))


def _by_window(forward: Callable[[torch.Tensor], object]) -> Model:
    torch.set_num_threads(1)
    forward = torch.inference_mode()(forward)
    return lambda samples: [forward(torch.from_numpy(w)[None]) for w in windows(samples)]


if __name__ == "__main__":
    classify = ecapa()
    for file in sys.argv[1:]:
        classify(read(file))
