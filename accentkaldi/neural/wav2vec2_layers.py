"""Faster forms of wav2vec2's layers for the CPU."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from accentkaldi.neural.kernels import CpuKernels

BLOCK_FRAMES = 50  # the first convolution's output for this many frames stays in the CPU's cache


class Linear8(nn.Module):
    """A linear layer in 8-bit integers."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        bias = torch.zeros(len(weight)) if bias is None else bias
        self.product = CpuKernels(eight_bits=True).linear(weight.numpy(), bias.numpy())

    def forward(self, frames: Tensor) -> Tensor:
        rows = self.product(frames.flatten(0, -2).numpy())
        return torch.from_numpy(rows).unflatten(0, frames.shape[:-1])


class Convolutions(nn.Module):
    """The waveform encoder as matrix products on (time, channels), a block of time at once."""

    def __init__(self, layers: nn.ModuleList, eight_bits: bool) -> None:
        super().__init__()
        self.layers: list = list(layers)
        self.products: list[Callable[[Tensor], Tensor]] = []
        self.hop, self.reach = 1, 1  # samples between output frames, and samples that each sees
        for index, layer in enumerate(self.layers):
            weight, bias = layer.conv.weight.transpose(1, 2).flatten(1), layer.conv.bias
            exact = partial(nn.functional.linear, weight=weight, bias=bias)
            self.products.append(Linear8(weight, bias) if eight_bits and index else exact)
            self.reach += (layer.conv.kernel_size[0] - 1) * self.hop
            self.hop *= layer.conv.stride[0]

    def forward(self, waveform: Tensor) -> Tensor:
        """(1, samples) to (1, channels, frames)."""
        samples, products = waveform[0, :, None], list(self.products)
        if isinstance(getattr(self.layers[0], "layer_norm", None), nn.GroupNorm):
            products[0] = _normalised_over_time(self.layers[0], samples)
        blocks = []
        for start in range(0, len(samples) - self.reach + 1, BLOCK_FRAMES * self.hop):
            x = samples[start : start + (BLOCK_FRAMES - 1) * self.hop + self.reach]
            for layer, product in zip(self.layers, products, strict=True):
                x = product(_patches(x, layer.conv))
                if isinstance(getattr(layer, "layer_norm", None), nn.LayerNorm):
                    x = layer.layer_norm(x)
                x = layer.activation(x)
            blocks.append(x)
        return torch.cat(blocks).T[None]


class LongConvolution(nn.Module):
    """A grouped convolution with a long kernel and stride 1, by the FFT (overlap-save)."""

    def __init__(self, conv: nn.Conv1d) -> None:
        super().__init__()
        self.taps, self.padding, self.bias = conv.kernel_size[0], int(conv.padding[0]), conv.bias
        spectrum = torch.fft.rfft(conv.weight.flip(2), 2 * self.taps).unflatten(
            0, (conv.groups, -1)
        )
        self.spectrum = spectrum.permute(3, 0, 2, 1).contiguous()  # frequency, group, in, out

    def forward(self, signal: Tensor) -> Tensor:
        """(1, channels, time), in and out."""
        taps, length = self.taps, signal.shape[2] + 2 * self.padding - self.taps + 1
        padded = nn.functional.pad(signal[0], (self.padding + 1, self.padding + -length % taps))
        x = torch.fft.rfft(padded.unfold(1, 2 * taps, taps))  # channel, block, frequency
        x = x.unflatten(0, self.spectrum.shape[1:3]).permute(3, 0, 2, 1).contiguous()
        y = torch.fft.irfft((x @ self.spectrum).permute(1, 3, 2, 0).flatten(0, 1))
        output = y[..., taps:].flatten(1)[None, :, :length]
        return output if self.bias is None else output + self.bias[:, None]


def use_eight_bits(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Linear8(child.weight, child.bias))
        else:
            use_eight_bits(child)


def _patches(x: Tensor, conv: nn.Conv1d) -> Tensor:
    """A row for each position of the kernel, without a copy."""
    channels = x.shape[1]
    return x.flatten().unfold(0, conv.kernel_size[0] * channels, conv.stride[0] * channels)


def _normalised_over_time(layer: nn.Module, samples: Tensor) -> Callable[[Tensor], Tensor]:
    """The first convolution and its normalisation of each channel, as one linear map.

    A channel's mean and variance follow from those of the patches, so its output, the largest
    array in the model, never has to exist for the whole window at once.
    """
    conv, norm = layer.get_submodule("conv"), layer.get_submodule("layer_norm")
    assert isinstance(conv, nn.Conv1d) and isinstance(norm, nn.GroupNorm)
    patches, weight = _patches(samples, conv).double(), conv.weight[:, 0].double()
    variance = (weight @ torch.cov(patches.T, correction=0) * weight).sum(1)
    weight = weight * (norm.weight / (variance + norm.eps).sqrt())[:, None]
    bias = norm.bias - weight @ patches.mean(0)
    return partial(nn.functional.linear, weight=weight.float(), bias=bias.float())
