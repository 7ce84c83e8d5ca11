"""The network of "Siamese Multi-Scale Adaptive Search Network for Remote Sensing Single-Object Tracking"."""

import torch
from torch import Tensor, nn

from tracker_core.networks.layers import ConvBlock, centre_crop, correlate
from tracker_core.networks.profiles import Profile
from tracker_core.networks.siamese import SiameseNetwork

_HEAD_WIDTHS = 32, 24


class SiamMas(SiameseNetwork):
    """Three levels, correlated depth-wise and fused, under a classification and a regression head."""

    name = "siammas"

    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        levels = profile.widths[1:]
        channels = sum(levels)
        self.adapter = nn.Conv2d(channels, channels, 1, groups=len(levels))
        self.fusion = ConvBlock(channels + levels[-1], _HEAD_WIDTHS[0], 1)
        self.tower = ConvBlock(*_HEAD_WIDTHS, 3, padding=1)
        self.classification = nn.Conv2d(_HEAD_WIDTHS[1], 1, 1)
        self.regression = nn.Conv2d(_HEAD_WIDTHS[1], 4, 1)

    def embed(self, crops: Tensor) -> Tensor:
        return torch.cat(self.backbone(crops), dim=1)

    def kernels(self, template_features: Tensor) -> Tensor:
        return self.adapter(template_features) / template_features.shape[-1]

    def forward(self, search: Tensor, kernels: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (n, m, m), and for each cell a box (n, 4, m, m).

        A box is its centre's offset from the cell, in cells, then the logarithms of its width and
        height in half templates.
        """
        similarity = correlate(search, kernels).contiguous(memory_format=torch.channels_last)
        # The search features themselves tell the heads where the thing under a cell ends.
        own = centre_crop(search[:, -self.profile.widths[-1] :], similarity.shape[-1])
        hidden = self.tower(self.fusion(torch.cat([similarity, own], dim=1)).relu_()).relu_()
        return self.classification(hidden)[:, 0], self.regression(hidden)
