"""The sizes and parts that make a network one profile or another."""

import math
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Profile:
    name: str
    backbone: Literal["compact", "resnet50", "five_layer"]
    template_size: int
    search_size: int
    stride: int
    footprint: int
    """The side of the smallest search crop, whose map is a single cell."""
    margin: float
    """Frame pixels added to the template's side, so that a 3 px target still has ground round it."""
    sweep_every: int = 1
    """Frames between tries of all the scales, while the target's size is steady."""
    glance_size: int = 0
    """The middle of a search crop, which is all it takes while the target is where it was expected. 0 if the
    whole crop is always searched."""
    wide: bool = False
    """SiamBAN's 3×3 shortcuts and 256-channel heads; or twice SiamFC's channels, without groups."""
    plain: bool = False
    """SiamFC as it was published: the last layer alone, with no attention."""

    @property
    def is_compact(self) -> bool:
        """Only these networks see the background, and are so small that one thread runs them fastest."""
        return self.backbone == "compact"

    @property
    def family(self) -> str:
        """What `--profile` calls it."""
        return "compact" if self.is_compact else "paper"

    @property
    def map_size(self) -> int:
        return (self.search_size - self.footprint) // self.stride + 1

    def template_side(self, w: float, h: float) -> float:
        """The side in frame pixels of the template crop for a box, with SiamFC's amount of context."""
        context = (w + h) / 2
        return math.sqrt((w + context) * (h + context)) + self.margin

    def search_side(self, w: float, h: float) -> float:
        return self.side_at(self.search_size, w, h)

    def side_at(self, size: int, w: float, h: float) -> float:
        """Of a crop of `size` pixels at the template's scale."""
        return self.template_side(w, h) * size / self.template_size


COMPACT = Profile(
    "compact", "compact", 24, 56, stride=2, footprint=24, margin=6, sweep_every=32, glance_size=32
)
_RESNET = Profile("paper", "resnet50", 127, 255, stride=8, footprint=63, margin=6)
_FIVE_LAYER = Profile("paper", "five_layer", 127, 255, stride=8, footprint=127, margin=6)

_BY_TRACKER = {
    "siammas": [COMPACT, _RESNET, replace(_RESNET, name="siamban", margin=0, wide=True)],
    "siammca": [
        COMPACT,
        _FIVE_LAYER,
        replace(_FIVE_LAYER, name="paper-wide", wide=True),
        replace(_FIVE_LAYER, name="siamfc", margin=0, plain=True),
        replace(_FIVE_LAYER, name="siamfc-wide", margin=0, plain=True, wide=True),
    ],
}
PROFILES = {tracker: {each.name: each for each in profiles} for tracker, profiles in _BY_TRACKER.items()}
