"""Frames made ready for the screen, and the maps that go with them. Both sources run on worker threads."""

import math
from collections import OrderedDict, deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2

from tracker_core.geometry import Box, Frame, Image, Point
from tracker_core.media.clip import Clip
from tracker_core.media.lazy import BlankFrame, LazyFrame, YuvFrame, halved
from tracker_core.scene.steadying import Steadier
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.runs import Run
from wakeline.workspace.devices import chosen_device

if TYPE_CHECKING:
    from tracker_core.tracking.replay import Replay

_CACHE_BYTES = 384 * 2**20
_SMALLEST_LEVEL, _CONVERTED_PIXELS = 1024, 4_000_000
_BACKWARD_READ = 16
_SMALLEST_MOTION, _MOTION_PIXELS = 16, 2_000_000


@dataclass(frozen=True)
class Lens:
    """How pictures are shown. It never changes what a tracker sees."""

    area: Box | None = None
    """Of interest. The rest of the frame is not renewed."""
    steady: bool = False
    motion_in: Box | None = None
    """The part of the frame that gets the motion view."""


@dataclass(frozen=True, eq=False)
class Pyramid:
    levels: list[Frame]
    """A part of a frame, then area-averaged halves of it. Any part of any of them is quick to get."""
    corner: Point = (0, 0)

    @classmethod
    def of(cls, frame: Frame, corner: Point = (0, 0)) -> "Pyramid":
        levels: list[Frame] = [frame if isinstance(frame, (YuvFrame, BlankFrame)) else frame[:, :]]
        while max(levels[-1].shape[:2]) > _SMALLEST_LEVEL and min(levels[-1].shape[:2]) > 1:
            level = halved(levels[-1])
            is_small = level.shape[0] * level.shape[1] < _CONVERTED_PIXELS
            levels.append(level[:, :] if is_small and isinstance(level, LazyFrame) else level)
        return cls(levels, corner)


@dataclass(frozen=True, eq=False)
class Picture:
    index: int
    frame: Frame
    pyramid: Pyramid
    lens: Lens
    backdrop: Pyramid | None = None
    """Some earlier frame, to lie round an area of interest."""
    drift: Point = (0, 0)
    """Of the ground, since the view was steadied."""
    motion: tuple[Box, Image] | None = None


class PictureSource:
    def __init__(self, clip: Clip) -> None:
        self._clip = clip.reader(urgent=True)
        self._backdrop: Pyramid | None = None
        self._successors: deque[tuple[Clip, Pyramid | None]] = deque(maxlen=1)
        self._capacity = max(1, _CACHE_BYTES // (3 * clip.width * clip.height))
        self._cache: OrderedDict[int, Frame] = OrderedDict()
        self._previous = 0
        self._steadier: Steadier | None = None

    def take(self, clip: Clip, backdrop: Pyramid | None) -> None:
        """Another clip of the same size, from the next picture on. Any thread may call it."""
        self._successors.append((clip, backdrop))

    def picture(self, index: int, lens: Lens, frame: Frame | None = None) -> Picture:
        """Pass the `frame` if it is at hand. One that cannot be read is blank."""
        if self._successors:
            self.close()
            clip, self._backdrop = self._successors.pop()
            self._clip, self._steadier = clip.reader(urgent=True), None
        if frame is not None:
            self._cache[index] = frame
        frame, self._previous = self._frame(index), index
        if lens.area:
            self._backdrop = self._backdrop or Pyramid.of(frame)
            pyramid = Pyramid.of(frame[lens.area.slices], lens.area[:2])
        else:
            self._backdrop, pyramid = None, Pyramid.of(frame)
        drift: Point = (0, 0)
        if not lens.steady:
            self._steadier = None
        elif not isinstance(frame, BlankFrame):
            both = pyramid.levels[0], pyramid.levels[-1][:, :]
            self._steadier = self._steadier or Steadier(*both)
            drift = self._steadier.drift(*both)
        motion = self._motion(index, lens.motion_in) if lens.motion_in else None
        return Picture(index, frame, pyramid, lens, self._backdrop, drift, motion)

    def close(self) -> None:
        """Reading again reopens it."""
        self._cache.clear()
        self._clip.close()

    def _frame(self, index: int) -> Frame:
        clip = self._clip
        if index not in self._cache:
            # Stepping back through a video decodes the frames before anyway: keep them for the next steps.
            stepping_back = clip.kind == "video" and index == self._previous - 1
            first = max(0, index + 1 - min(_BACKWARD_READ, self._capacity)) if stepping_back else index
            for wanted in range(first, index + 1):
                frame = None if clip.is_missing else clip.view_if_whole(wanted)
                self._cache[wanted] = BlankFrame(clip.width, clip.height) if frame is None else frame
        self._cache.move_to_end(index)
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        return self._cache[index]

    def _motion(self, index: int, region: Box) -> tuple[Box, Image] | None:
        from tracker_core.detection.motion_view import frames_to_compare, motion_view

        area = region.pixels_within(self._clip.width, self._clip.height)
        if min(area.w, area.h) < _SMALLEST_MOTION:
            return None
        scale = min(1, math.sqrt(_MOTION_PIXELS / (area.w * area.h)))
        now, *others = (
            cv2.resize(self._frame(each)[area.slices], None, None, scale, scale, cv2.INTER_AREA)
            for each in (index, *frames_to_compare(index, len(self._clip)))
        )
        return area, motion_view(now, others)


class MapSource:
    def __init__(self, clip: Clip) -> None:
        self._clip = clip.reader()
        self._replay: Replay | None = None

    def match(self, run: Run, picture: Picture) -> Match:
        from tracker_core.tracking.replay import Replay  # Slow to load.

        if self._replay is None or self._replay.run is not run:
            self._replay = Replay(self._clip, run, chosen_device())
        return self._replay.match(picture.index, picture.frame)

    def close(self) -> None:
        self._clip.close()
