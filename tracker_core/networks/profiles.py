"""The sizes that make a network one profile or another."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    name: str
    template_size: int
    search_size: int
    stride: int
    widths: tuple[int, ...]
    """Channels of the stem, then of each feature level."""
    margin: float
    """Frame pixels added to the template's side, so that a 3 px target still has ground round it."""

    @property
    def map_size(self) -> int:
        return (self.search_size - self.template_size) // self.stride + 1

    def template_side(self, w: float, h: float) -> float:
        """The side in frame pixels of the template crop for a box, with SiamFC's amount of context."""
        context = (w + h) / 2
        return math.sqrt((w + context) * (h + context)) + self.margin

    def search_side(self, w: float, h: float) -> float:
        return self.template_side(w, h) * self.search_size / self.template_size


COMPACT = Profile("compact", template_size=24, search_size=56, stride=2, widths=(16, 24, 24, 24), margin=6)
PROFILES = {profile.name: profile for profile in (COMPACT,)}
