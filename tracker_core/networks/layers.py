"""Layers that both networks are built from."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


class ConvBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1, padding: int = 0) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, features: Tensor) -> Tensor:
        return self.norm(self.conv(features))


def fold_norms(network: nn.Module) -> None:
    """Merge each batch norm into the convolution that is declared just before it, for inference."""
    for module in list(network.modules()):
        for (name, layer), (next_name, norm) in pairwise(list(module.named_children())):
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                module.add_module(name, fuse_conv_bn_eval(layer, norm))
                module.add_module(next_name, nn.Identity())


def centre_crop(features: Tensor, size: int) -> Tensor:
    size = int(size)  # A plain number, so that a traced graph holds no arithmetic on shapes.
    start = (int(features.shape[-1]) - size) // 2
    return features[..., start : start + size, start : start + size]


def correlate(search: Tensor, kernels: Tensor) -> Tensor:
    """Depth-wise cross-correlation of each search map (n, c, s, s) with its own kernel (n, c, k, k)."""
    if torch.is_grad_enabled():
        return _Correlation.apply(search, kernels.to(search.dtype))
    if torch.onnx.is_in_onnx_export() and len(search) > 1:
        return _correlate_by_windows(search, kernels)
    return _correlate(search, kernels)


def _correlate_by_windows(search: Tensor, kernels: Tensor) -> Tensor:
    """For a graph whose batch varies, which a convolution's groups cannot. It suits only small maps."""
    channels, size, taps = (int(each) for each in (search.shape[1], search.shape[-1], kernels.shape[-1]))
    cells = size - taps + 1
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(size**2).reshape(size, size), (taps, taps))
    picked = search.reshape(-1, channels, size**2).transpose(1, 2)[
        :, torch.tensor(windows.reshape(cells**2, -1))
    ]
    products = picked * kernels.reshape(-1, 1, channels, taps**2).transpose(2, 3)
    return products.sum(dim=2).transpose(1, 2).reshape(-1, channels, cells, cells)


def _correlate(search: Tensor, kernels: Tensor, padding: int = 0) -> Tensor:
    count, channels = search.shape[:2]
    maps = functional.conv2d(
        search.reshape(1, count * channels, *search.shape[2:]),
        kernels.reshape(count * channels, 1, *kernels.shape[2:]),
        padding=padding,
        groups=count * channels,
    )
    return maps.reshape(count, channels, *maps.shape[2:])


class _Correlation(torch.autograd.Function):
    """Both gradients are correlations too. Written so, they take a fraction of torch's own time on a CPU."""

    @staticmethod
    def forward(ctx: Any, search: Tensor, kernels: Tensor) -> Tensor:
        search = search.contiguous()
        ctx.save_for_backward(search, kernels)
        return _correlate(search, kernels)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        search, kernels = ctx.saved_tensors
        gradient = gradients[0].contiguous().to(search.dtype)
        to_search = _correlate(gradient, kernels.flip(2, 3), padding=kernels.shape[-1] - 1)
        return to_search.contiguous(memory_format=torch.channels_last), _correlate(search, gradient)
