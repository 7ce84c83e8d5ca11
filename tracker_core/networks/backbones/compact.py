"""A narrow backbone for targets of a few pixels. It sees the frame and the frame's background."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker_core.networks.layers import ConvBlock, centre_crop

_STEM_WIDTH = 16
_CUE_KNEE = 12.0
"""Grey levels at which the cue is half saturated: a faint mover then counts almost as a bright one does."""


class CompactBackbone(nn.Module):
    """A strided stem and unpadded 3×3 layers, so that a shifted crop gives exactly shifted features."""

    widths = (24, 24, 24)

    def __init__(self, stride: int) -> None:
        super().__init__()
        self.stem = ConvBlock(6, _STEM_WIDTH, 2 * stride, stride)
        self.layers = nn.ModuleList(ConvBlock(a, b, 3) for a, b in pairwise((_STEM_WIDTH, *self.widths)))

    def forward(self, crops: Tensor) -> list[Tensor]:
        """Every level, cut to the deepest one's size."""
        seen, background = crops.permute(0, 3, 1, 2).contiguous().float().split(3, dim=1)
        motion = seen - background
        inputs = torch.cat([seen / 64 - 2, 3 * motion / (motion.abs() + _CUE_KNEE)], dim=1)
        # A saturating stem keeps the sign of an edge and evens out contrast.
        features = functional.softsign(2 * self.stem(inputs.contiguous(memory_format=torch.channels_last)))
        levels = []
        for layer in self.layers:
            features = layer(features).relu_()
            levels.append(features)
        return [centre_crop(level, features.shape[-1]) for level in levels]
