"""Layers that both networks are built from."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from tracker_core.networks.profiles import Profile

_CUE_KNEE = 12.0
"""Grey levels at which the cue is half saturated: a faint mover then counts almost as a bright one does."""


class ConvBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1, padding: int = 0) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
        self.norm: nn.BatchNorm2d | None = nn.BatchNorm2d(outputs)

    def forward(self, features: Tensor) -> Tensor:
        features = self.conv(features)
        return features if self.norm is None else self.norm(features)

    def fold(self) -> None:
        """Merge the batch norm into the convolution, for inference."""
        if self.norm is not None:
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), None


class Backbone(nn.Module):
    """A strided stem and unpadded 3×3 layers, so that a shifted crop gives exactly shifted features."""

    def __init__(self, profile: Profile) -> None:
        super().__init__()
        self.stem = ConvBlock(6, profile.widths[0], 2 * profile.stride, profile.stride)
        self.layers = nn.ModuleList(ConvBlock(a, b, 3) for a, b in pairwise(profile.widths))

    def forward(self, crops: Tensor) -> list[Tensor]:
        """Every level, cut to the deepest one's size, for (n, size, size, 6) frame-and-background bytes."""
        seen, background = crops.permute(0, 3, 1, 2).contiguous().float().chunk(2, dim=1)
        motion = seen - background
        inputs = torch.cat([seen / 64 - 2, 3 * motion / (motion.abs() + _CUE_KNEE)], dim=1)
        # A saturating stem keeps the sign of an edge and evens out contrast.
        features = functional.softsign(2 * self.stem(inputs.contiguous(memory_format=torch.channels_last)))
        levels = []
        for layer in self.layers:
            features = layer(features).relu_()
            levels.append(features)
        return [centre_crop(level, features.shape[-1]) for level in levels]


def centre_crop(features: Tensor, size: int) -> Tensor:
    start = (features.shape[-1] - size) // 2
    return features[..., start : start + size, start : start + size]


def correlate(search: Tensor, kernels: Tensor) -> Tensor:
    """Depth-wise cross-correlation of each search map (n, c, s, s) with its own kernel (n, c, k, k)."""
    if torch.is_grad_enabled():
        return _Correlation.apply(search, kernels)
    return _correlate(search, kernels)


def _correlate(search: Tensor, kernels: Tensor, padding: int = 0) -> Tensor:
    count, channels = search.shape[:2]
    if count == 1:  # Reshaping would lose the channels-last layout, and with it half the speed.
        return functional.conv2d(search, kernels[0, :, None], padding=padding, groups=channels)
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
        gradient = gradients[0].contiguous()
        to_search = _correlate(gradient, kernels.flip(2, 3), padding=kernels.shape[-1] - 1)
        return to_search.contiguous(memory_format=torch.channels_last), _correlate(search, gradient)
