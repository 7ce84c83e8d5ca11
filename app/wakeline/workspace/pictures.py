"""Frames made ready for the screen, and the maps that go with them. Both sources run on worker threads."""

import math
from collections import OrderedDict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from tracker_core.geometry import Box, Image, Point
from tracker_core.media.clip import Clip
from tracker_core.scene.steadying import Steadier
from tracker_core.tracking.matches import Match
from tracker_core.tracking.runs import Run

if TYPE_CHECKING:
    from tracker_core.tracking.replay import Replay

_CACHE_BYTES = 384 * 2**20
_SMALLEST_LEVEL = 1024
_BACKWARD_READ = 16
_BLANK = 40
_SMALLEST_MOTION, _MOTION_PIXELS = 16, 2_000_000


@dataclass(frozen=True)
class Lens:
    """How pictures are shown. It never changes what a tracker sees."""

    steady: bool = False
    motion_in: Box | None = None
    """The part of the frame that gets the motion view."""


@dataclass(frozen=True, eq=False)
class Picture:
    index: int
    levels: list[Image]
    """The frame, then area-averaged halves of it."""
    lens: Lens
    drift: Point = (0, 0)
    """Of the ground, since the view was steadied."""
    motion: tuple[Box, Image] | None = None

    @property
    def frame(self) -> Image:
        return self.levels[0]


class PictureSource:
    def __init__(self, clip: Clip) -> None:
        self._clip = clip.reader()
        self._capacity = max(1, _CACHE_BYTES // (3 * clip.width * clip.height))
        self._cache: OrderedDict[int, Image] = OrderedDict()
        self._previous = 0
        self._steadier: Steadier | None = None

    def picture(self, index: int, lens: Lens, image: Image | None = None) -> Picture:
        """Pass the frame's `image` if it is at hand."""
        if self._clip.is_missing:
            blank = np.broadcast_to(np.uint8(_BLANK), (self._clip.height, self._clip.width, 3))
            return Picture(index, [blank[:: 2**level, :: 2**level] for level in range(7)], lens)
        if image is not None:
            self._cache[index] = image
        levels = _pyramid(self._frame(index))
        self._previous = index
        self._steadier = (self._steadier or Steadier(levels[0], levels[-1])) if lens.steady else None
        drift = self._steadier.drift(levels[0], levels[-1]) if self._steadier else (0, 0)
        return Picture(index, levels, lens, drift, lens.motion_in and self._motion(index, lens.motion_in))

    def _frame(self, index: int) -> Image:
        if index not in self._cache:
            # Stepping back through a video decodes the frames before anyway: keep them for the next steps.
            stepping_back = self._clip.kind == "video" and index == self._previous - 1
            first = max(0, index + 1 - min(_BACKWARD_READ, self._capacity)) if stepping_back else index
            for wanted in range(first, index + 1):
                self._cache[wanted] = self._clip.frame(wanted)
        self._cache.move_to_end(index)
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        return self._cache[index]

    def _motion(self, index: int, region: Box) -> tuple[Box, Image] | None:
        from tracker_core.detection.motion_view import frames_to_compare, motion_view

        x, y, w, h = area = region.pixels_within(self._clip.width, self._clip.height)
        if min(w, h) < _SMALLEST_MOTION:
            return None
        scale = min(1, math.sqrt(_MOTION_PIXELS / (w * h)))
        now, *others = (
            cv2.resize(
                self._frame(each)[int(y) : int(y + h), int(x) : int(x + w)],
                None,
                None,
                scale,
                scale,
                cv2.INTER_AREA,
            )
            for each in (index, *frames_to_compare(index, len(self._clip)))
        )
        return area, motion_view(now, others)

    def close(self) -> None:
        self._clip.close()


def _pyramid(image: Image) -> list[Image]:
    levels = [image]
    while max(image.shape[:2]) > _SMALLEST_LEVEL and min(image.shape[:2]) > 1:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        levels.append(image)
    return levels


class MapSource:
    def __init__(self, clip: Clip) -> None:
        self._clip = clip.reader()
        self._replay: Replay | None = None

    def match(self, run: Run, picture: Picture) -> Match:
        from tracker_core.tracking.replay import Replay  # Slow to load.

        if self._replay is None or self._replay.run is not run:
            self._replay = Replay(self._clip, run)
        return self._replay.match(picture.index, picture.frame)

    def close(self) -> None:
        self._clip.close()
