"""The network of "Discriminative Siamese Tracker Based on Multi-Channel-Aware and Adaptive Hierarchical
Deep Features"."""

import torch
from torch import Tensor, nn

from tracker_core.networks.layers import ConvBlock, correlate
from tracker_core.networks.profiles import Profile
from tracker_core.networks.siamese import SiameseNetwork

LEVELS = 2
_CHANNELS = 24
_RESPONSE_SCALE = 0.03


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
        self.projections = nn.ModuleList(ConvBlock(width, _CHANNELS, 1) for width in profile.widths[-LEVELS:])
        self.attention = nn.ModuleList(ChannelAttention(_CHANNELS) for _ in range(LEVELS))
        self.gain = nn.Parameter(torch.ones(LEVELS, 1, 1))
        self.bias = nn.Parameter(torch.full((LEVELS, 1, 1), -3.0))

    def embed(self, crops: Tensor) -> Tensor:
        levels = self.backbone(crops)[-LEVELS:]
        return torch.cat([project(level) for project, level in zip(self.projections, levels, strict=True)], 1)

    def gates(self, template_features: Tensor) -> Tensor:
        """(n, channels) between 0 and 1, the shallow level's first."""
        levels = template_features.chunk(LEVELS, dim=1)
        return torch.cat([attend(level) for attend, level in zip(self.attention, levels, strict=True)], dim=1)

    def kernels(self, template_features: Tensor) -> Tensor:
        return template_features * self.gates(template_features)[..., None, None]

    def forward(self, search: Tensor, kernels: Tensor) -> Tensor:
        """Each level's response as logits, (n, levels, m, m)."""
        responses = correlate(search, kernels).unflatten(1, (LEVELS, -1)).sum(dim=2)
        return responses * (_RESPONSE_SCALE * self.gain) + self.bias
