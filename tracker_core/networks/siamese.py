"""What the two networks have in common."""

from abc import ABC, abstractmethod
from typing import ClassVar

from torch import Tensor, nn

from tracker_core.networks.layers import Backbone
from tracker_core.networks.profiles import Profile


class SiameseNetwork(nn.Module, ABC):
    """One backbone for both branches. Crops are (n, size, size, 6) bytes: the frame, then its background."""

    name: ClassVar[str]

    def __init__(self, profile: Profile) -> None:
        super().__init__()
        self.profile = profile
        self.backbone = Backbone(profile)

    @abstractmethod
    def embed(self, crops: Tensor) -> Tensor:
        """The feature levels of each crop, stacked along the channels."""

    @abstractmethod
    def kernels(self, template_features: Tensor) -> Tensor:
        """What to correlate a search crop's features with. Kernels of one target may be averaged."""
