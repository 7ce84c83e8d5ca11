"""The network of "Siamese Multi-Scale Adaptive Search Network for Remote Sensing Single-Object Tracking"."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tracker_core.networks.heads import FusedHead, LevelHeads, Neck
from tracker_core.networks.layers import correlate
from tracker_core.networks.profiles import Profile
from tracker_core.networks.siamese import SiameseNetwork


class SiamMas(SiameseNetwork):
    """Three levels, correlated depth-wise and fused, into a classification and a regression map."""

    name = "siammas"

    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        widths, head_width = self.backbone.widths, 256 if profile.wide else 96
        self.neck = nn.Identity() if profile.is_compact else Neck(widths, head_width)
        self.head = FusedHead(widths) if profile.is_compact else LevelHeads(profile, head_width)

    def join(self, levels: Sequence[Tensor]) -> Tensor:
        return torch.cat(self.neck(list(levels)), dim=1)

    def kernels(self, template_features: Tensor) -> Tensor:
        return self.head.kernels(template_features)

    def searchable(self, search_features: Tensor) -> Tensor:
        return self.head.searchable(search_features)

    def forward(self, search: Tensor, kernels: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (n, m, m), and for each cell a box (n, 4, m, m).

        A box is its centre's offset from the cell, in cells, then the logarithms of its width and
        height in half templates.
        """
        return self.head(correlate(search, kernels), search)
