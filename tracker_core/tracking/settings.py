"""What to track, and how."""

from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, check_box
from tracker_core.media.clip import Clip

TRACKERS = ("siammas", "siammca")
PROFILE_CHOICES = ("auto", "compact", "paper")
MAX_TRACKS = 10_000


@dataclass(frozen=True)
class Settings:
    """Everything but the device, which does not change a result. The switches are for ablations."""

    tracker: str = TRACKERS[0]
    profile: str = "auto"
    weights: Path | None = None
    multi_scale: bool = True
    kalman: bool = True
    partition_search: bool = True
    camera_motion: bool = True
    background_cue: bool = True
    channel_attention: bool = True
    level_fusion: bool = True
    ground_difference: bool = True
    hypotheses: bool = True
    rivals: bool = True
    exclusion: bool = True
    online: bool = False
    """Whether each box is final, and rests on no later frame."""

    def __post_init__(self) -> None:
        if self.tracker not in TRACKERS:
            raise WakelineError(f"unknown tracker {self.tracker!r}: choose {' or '.join(TRACKERS)}")
        if self.profile not in PROFILE_CHOICES:
            raise WakelineError(f"unknown profile {self.profile!r}: choose auto, compact or paper")

    def anchored(self) -> "Settings":
        """For another process, whose working folder may differ."""
        return replace(self, weights=self.weights and self.weights.absolute())


class Contender(NamedTuple):
    """A tracker under the name that lists and tables give it."""

    name: str
    settings: Settings


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "+"
    return name


@dataclass(frozen=True)
class Target:
    """A box on frame `first`, to be followed to frame `last` inclusive: the clip's end if None."""

    box: Box
    first: int = 0
    last: int | None = None

    def span(self, clip: Clip) -> range:
        """The frames in the order of tracking. Raises if the target does not fit the clip."""
        last = len(clip) - 1 if self.last is None else self.last
        clip.check_frame(self.first)
        clip.check_frame(last)
        try:
            check_box(self.box, clip.width, clip.height)
        except WakelineError as error:
            raise WakelineError(f"{clip.path}: {error}") from None
        direction = 1 if last >= self.first else -1
        return range(self.first, last + direction, direction)
