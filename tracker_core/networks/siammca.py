"""The network of "Discriminative Siamese Tracker Based on Multi-Channel-Aware and Adaptive Hierarchical
Deep Features"."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker_core.networks.layers import ConvBlock, centre_crop, correlate
from tracker_core.networks.profiles import Profile
from tracker_core.networks.siamese import SiameseNetwork

LEVELS = 2
_FULL_RESPONSE = 18
"""Logits for a perfect match of unit features, before the learned gain."""
_SIAMFC_SCALE = 0.001
_COMPACT_CELLS, _PAPER_CELLS = 5, 12
"""The side of a template's features."""


class ChannelAttention(nn.Module):
    """A gate for each channel, from its mean and its maximum through one shared bottleneck."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.bottleneck = nn.Sequential(
            nn.Linear(channels, channels // 2), nn.ReLU(), nn.Linear(channels // 2, channels)
        )

    def forward(self, features: Tensor) -> Tensor:
        pooled = torch.stack([features.mean(dim=(2, 3)), features.amax(dim=(2, 3))])
        return self.bottleneck(pooled).sum(dim=0).sigmoid()


class SiamMca(SiameseNetwork):
    """A shallow and a deep level, each gated on the template side and each with its own response."""

    name = "siammca"

    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        widths = self.backbone.widths[-LEVELS:]
        self._channels = widths[0]
        self._rims = (0, 0) if profile.is_compact else (0, 3)
        """The cells of zeros round each level that bring it to the size of the larger."""
        self.projections = nn.ModuleList(_projection(profile, width) for width in widths)
        if not profile.plain:
            self.attention = nn.ModuleList(ChannelAttention(width) for width in widths)
            self.gain = nn.Parameter(torch.ones(LEVELS, 1, 1))
            self.bias = nn.Parameter(torch.full((LEVELS, 1, 1), -3.0))
            cells = _COMPACT_CELLS if profile.is_compact else _PAPER_CELLS
            terms = [[[self._channels * (cells - 2 * rim) ** 2]] for rim in self._rims]
            self._terms = nn.Buffer(torch.tensor(terms), persistent=False)

    def join(self, levels: Sequence[Tensor]) -> Tensor:
        projected = [
            project(level) for project, level in zip(self.projections, levels[-LEVELS:], strict=True)
        ]
        pairs = zip(projected, self._rims, strict=True)
        return torch.cat([functional.pad(level, [rim] * 4) if rim else level for level, rim in pairs], dim=1)

    def template(self, crops: Tensor) -> tuple[Tensor, ...]:
        gates = self.gates(features := self.embed(crops))
        return features * gates[..., None, None], gates

    def gates(self, template_features: Tensor) -> Tensor:
        """(n, channels) between 0 and 1, the shallow level's first."""
        if self.profile.plain:
            return template_features.new_ones(template_features.shape[:2])
        size = int(template_features.shape[-1])
        levels = zip(self.attention, template_features.split(self._channels, dim=1), self._rims, strict=True)
        return torch.cat([attend(centre_crop(level, size - 2 * rim)) for attend, level, rim in levels], dim=1)

    def kernels(self, template_features: Tensor) -> Tensor:
        return template_features * self.gates(template_features)[..., None, None]

    def forward(self, search: Tensor, kernels: Tensor) -> Tensor:
        """Each level's response as logits, (n, levels, m, m)."""
        maps = correlate(search, kernels).float()  # Their sum can overflow half precision.
        responses = maps.reshape(-1, LEVELS, self._channels, *map(int, maps.shape[2:])).sum(dim=2)
        if self.profile.plain:
            return responses * _SIAMFC_SCALE
        return responses * (_FULL_RESPONSE * self.gain.float() / self._terms) + self.bias


def _projection(profile: Profile, width: int) -> nn.Module:
    """Features that are never negative answer to anything busy: centre them before they are correlated."""
    if profile.plain:
        return nn.Identity()
    return ConvBlock(width, width, 1) if profile.is_compact else nn.BatchNorm2d(width)
