"""What the two networks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from torch import Tensor, nn

from tracker_core.networks.backbones import build_backbone
from tracker_core.networks.profiles import Profile


class SiameseNetwork(nn.Module, ABC):
    """One backbone for both branches. `forward` takes what `searchable` and `kernels` made of `embed`."""

    name: ClassVar[str]

    def __init__(self, profile: Profile) -> None:
        super().__init__()
        self.profile = profile
        self.backbone = build_backbone(profile)

    def embed(self, crops: Tensor) -> Tensor:
        return self.join(self.backbone(crops))

    def template(self, crops: Tensor) -> tuple[Tensor, ...]:
        """The kernels, and whatever else is worth showing of a template."""
        return (self.kernels(self.embed(crops)),)

    def respond(self, crops: Tensor, kernels: Tensor, rows: Tensor | None = None) -> tuple[Tensor, ...]:
        """The answer for each kernel, on its own crop or on the one that `rows` names for it."""
        features = self.searchable(self.embed(crops))
        return as_tuple(self(features if rows is None else features[rows], kernels))

    @abstractmethod
    def join(self, levels: Sequence[Tensor]) -> Tensor:
        """The backbone's levels, stacked along the channels."""

    @abstractmethod
    def kernels(self, template_features: Tensor) -> Tensor:
        """What to correlate a search crop's features with. Kernels of one target may be averaged."""

    def searchable(self, search_features: Tensor) -> Tensor:
        """All the work on a search crop that does not depend on the template."""
        return search_features


def as_tuple(output: Tensor | tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return output if isinstance(output, tuple) else (output,)
