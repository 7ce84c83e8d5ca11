"""The background cue: what the ground round a target looks like without the things that move on it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from tracker_core.geometry import Box, Frame, Point
from tracker_core.networks.crops import Crop, Layer
from tracker_core.networks.profiles import Profile
from tracker_core.scene.patch import Patch, shrink_factor

SAMPLES = 5
_WINDOW_IN_SEARCH_SIDES = 4
_TRAVEL_IN_EXTENTS = 0.8
_SHORTEST_GAP, _LONGEST_GAP = 2, 40


class Window(NamedTuple):
    """A copy of an earlier frame round the target, and the target's box in it, both in ground coordinates."""

    patch: Patch
    target: Box

    @classmethod
    def of(cls, frame: Frame, offset: Point, target: Box, profile: Profile) -> "Window":
        side = profile.search_side(target.w, target.h)
        shrink = shrink_factor(side, profile.search_size)
        cut = Patch.of(frame, target.centre, side * _WINDOW_IN_SEARCH_SIDES, shrink)
        origin = cut.origin[0] - offset[0], cut.origin[1] - offset[1]
        return cls(Patch(cut.pixels.copy(), origin, cut.shrink), target.moved(-offset[0], -offset[1]))

    def shows(self, box: Box) -> bool:
        """Whether it has the ground under a box."""
        (x, y), (left, top, w, h), (pixels, origin, shrink) = box.centre, self.target, self.patch
        is_under_target = (
            abs(x - left - w / 2) < (w + box.w) / 2.5 and abs(y - top - h / 2) < (h + box.h) / 2.5
        )
        across, down = (x - origin[0]) / shrink, (y - origin[1]) / shrink
        return not is_under_target and 0 < across < pixels.shape[1] and 0 < down < pixels.shape[0]

    def vote(self, centre: Point, side: float, size: int) -> Layer:
        """What this window shows of a crop's ground. It has a hole under the target, which would otherwise
        leave a ghost there for the tracker to follow."""
        scale, (x, y, w, h) = size / side, self.target
        left, top = (x - centre[0] + side / 2) * scale, (y - centre[1] + side / 2) * scale
        right, bottom = round(left + w * scale + 1), round(top + h * scale + 1)
        hole = max(round(left - 1), 0), max(round(top - 1), 0), max(right, 0), max(bottom, 0)
        return self.patch.layer(centre, side, size, hole)


class Background:
    """The median of a few earlier windows round one target, registered by the camera's offset.

    Windows are spaced by the target's travel, not by time, so a slow target does not sink into its
    own background. An `offset` is how far the ground has moved in the picture since the run began.
    """

    def __init__(self, windows: Iterable[Window] = ()) -> None:
        self._windows = tuple(windows)[-SAMPLES:]

    def plus(self, window: Window) -> "Background":
        return Background((*self._windows, window))

    def knows(self, box: Box) -> bool:
        """Whether most windows show the ground under a box, which is in ground coordinates."""
        windows = self._windows
        return len(windows) > 2 and 2 * sum([window.shows(box) for window in windows]) > len(windows)

    def crop_with(self, frame: Frame, offset: Point, centre: Point, side: float, size: int) -> Crop:
        """A network's input: a square of the frame, and the same square of its background."""
        seen = Patch.of(frame, centre, side, shrink_factor(side, size)).layer(centre, side, size)
        on_ground = centre[0] - offset[0], centre[1] - offset[1]
        return Crop(seen, [window.vote(on_ground, side, size) for window in self._windows], size)


class SamplingClock:
    """Says when a target has travelled, or waited, long enough for another background window."""

    def __init__(self) -> None:
        self._last: tuple[int, Point] | None = None

    def strikes(self, frame: int, box: Box, offset: Point, stride: float | None = None) -> bool:
        """With a `stride`, only travel counts, and it must be that far."""
        x, y = box.centre
        place = x - offset[0], y - offset[1]
        if self._last is not None:
            gap = abs(frame - self._last[0])
            travelled = math.dist(place, self._last[1]) >= (stride or _TRAVEL_IN_EXTENTS * box.extent)
            if gap < (_SHORTEST_GAP if travelled else math.inf if stride else _LONGEST_GAP):
                return False
        self._last = frame, place
        return True
