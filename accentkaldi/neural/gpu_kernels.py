"""The steps of `kernels.py` in PyTorch, with products in half precision."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from accentkaldi.neural.kernels import Layer


def torch_device(name: str) -> torch.device:
    # TF32 would silently round what is meant to stay in float32.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    # cuDNN's attention compiles again for each length of window.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device(name)


class GpuKernels:
    """The sum of the layers stays in float32, since a few of its dimensions grow very large."""

    def __init__(self, device: str) -> None:
        self.device = torch_device(device)

    def array(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, device=self.device)

    def numpy(self, x: Tensor) -> np.ndarray:
        return x.cpu().numpy()

    def join(self, parts: list[Tensor], axis: int = 0) -> Tensor:
        return torch.cat(parts, axis)

    def linear(self, weight: np.ndarray, bias: np.ndarray, exact: bool = False) -> Layer:
        kind = torch.float32 if exact else torch.float16
        parameters = [self.array(values).to(kind) for values in (weight, bias)]
        return lambda x: functional.linear(x.to(kind), *parameters)

    def norm(self, weight: np.ndarray, bias: np.ndarray) -> Layer:
        gain, offset = self.array(weight), self.array(bias)
        return partial(functional.layer_norm, normalized_shape=bias.shape, weight=gain, bias=offset)

    def gelu(self, x: Tensor) -> Tensor:
        return functional.gelu(x)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, heads: int) -> Tensor:
        split = (x.unflatten(1, (heads, -1)).transpose(0, 1)[None] for x in (queries, keys, values))
        return functional.scaled_dot_product_attention(*split)[0].transpose(0, 1).flatten(1)
