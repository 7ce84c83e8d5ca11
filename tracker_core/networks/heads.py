"""SiamMAS's heads: from correlation maps to a confidence and a box for each cell."""

import math
from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from tracker_core.networks.layers import ConvBlock, centre_crop
from tracker_core.networks.profiles import Profile

TEMPLATE_CELLS = 7
"""Of a padded backbone's template features, only the middle is about the target."""
_LEVELS = (2, 3, 4)
_FUSED_WIDTHS = 32, 24
_LONGEST_LOG_DISTANCE = 8


class FusedHead(nn.Module):
    """Mixes the levels' correlations first, and so needs one pair of heads for all."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        channels, self._deepest = sum(widths), widths[-1]
        self.adapter = nn.Conv2d(channels, channels, 1, groups=len(widths))
        self.fusion = ConvBlock(channels + self._deepest, _FUSED_WIDTHS[0], 1)
        self.tower = ConvBlock(*_FUSED_WIDTHS, 3, padding=1)
        self.classification = nn.Conv2d(_FUSED_WIDTHS[1], 1, 1)
        self.regression = nn.Conv2d(_FUSED_WIDTHS[1], 4, 1)

    def kernels(self, features: Tensor) -> Tensor:
        return self.adapter(features) / int(features.shape[-1])

    def searchable(self, features: Tensor) -> Tensor:
        return features

    def forward(self, similarity: Tensor, search: Tensor) -> tuple[Tensor, Tensor]:
        # The search features themselves tell the heads where the thing under a cell ends.
        own = centre_crop(search[:, -self._deepest :], similarity.shape[-1])
        both = torch.cat([similarity.contiguous(memory_format=torch.channels_last), own], dim=1)
        hidden = self.tower(self.fusion(both).relu_()).relu_()
        return self.classification(hidden)[:, 0], self.regression(hidden)


class Neck(nn.ModuleDict):
    """Brings each level to one width. Like `LevelHeads`, it is laid out as SiamBAN's checkpoints are."""

    def __init__(self, widths: Sequence[int], outputs: int) -> None:
        super().__init__()
        for level, inputs in zip(_LEVELS, widths, strict=True):
            self[f"downsample{level}"] = nn.ModuleDict({"downsample": _normed(inputs, outputs, 1)})

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        layers = (cast(nn.Module, holder.downsample) for holder in self.values())
        return [layer(level) for layer, level in zip(layers, levels, strict=True)]


class LevelHeads(nn.Module):
    """A pair of heads for each level, whose answers are averaged with learned weights."""

    def __init__(self, profile: Profile, width: int) -> None:
        super().__init__()
        self._stride, self._unit = profile.stride, profile.template_size / 2
        self._branches: list[_Branch] = []
        for level in _LEVELS:
            # Starting from "nothing here" and a box of the usual size saves the first thousands of steps.
            pair = {"cls": _Branch(width, [1.5, -1.5]), "loc": _Branch(width, [math.log(self._unit / 2)] * 4)}
            self.add_module(f"box{level}", nn.ModuleDict(pair))
            self._branches += pair.values()
        self.cls_weight, self.loc_weight, self.loc_scale = (
            nn.Parameter(torch.ones(len(_LEVELS))) for _ in range(3)
        )

    def kernels(self, features: Tensor) -> Tensor:
        inputs = self._for_branches(centre_crop(features, TEMPLATE_CELLS))
        return torch.cat([branch.conv_kernel(level) for branch, level in inputs], dim=1)

    def searchable(self, features: Tensor) -> Tensor:
        return torch.cat([branch.conv_search(level) for branch, level in self._for_branches(features)], dim=1)

    def forward(self, similarity: Tensor, _search: Tensor) -> tuple[Tensor, Tensor]:
        maps = similarity.chunk(len(self._branches), dim=1)
        outputs = [branch.head(own) for branch, own in zip(self._branches, maps, strict=True)]
        classes = torch.stack(outputs[0::2], dim=-1) @ self.cls_weight.softmax(0)
        logarithms = (torch.stack(outputs[1::2], dim=-1) * self.loc_scale).clamp(max=_LONGEST_LOG_DISTANCE)
        before, after = (logarithms.exp() @ self.loc_weight.softmax(0)).chunk(2, dim=1)
        boxes = torch.cat([(after - before) / (2 * self._stride), ((before + after) / self._unit).log()], 1)
        return classes[:, 1] - classes[:, 0], boxes

    def _for_branches(self, features: Tensor) -> list[tuple["_Branch", Tensor]]:
        levels = features.chunk(len(_LEVELS), dim=1)
        return [(branch, levels[number // 2]) for number, branch in enumerate(self._branches)]


class _Branch(nn.Module):
    def __init__(self, width: int, first_outputs: list[float]) -> None:
        super().__init__()
        self.conv_kernel = _normed(width, width, 3, nn.ReLU(inplace=True))
        self.conv_search = _normed(width, width, 3, nn.ReLU(inplace=True))
        last = nn.Conv2d(width, len(first_outputs), 1)
        last.bias = nn.Parameter(torch.tensor(first_outputs))
        self.head = _normed(width, width, 1, nn.ReLU(inplace=True), last)


def _normed(inputs: int, outputs: int, kernel: int, *rest: nn.Module) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, bias=False), nn.BatchNorm2d(outputs), *rest)
