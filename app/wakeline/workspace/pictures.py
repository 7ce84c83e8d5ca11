"""Frames made ready for the screen, and the maps that go with them. Both sources run on worker threads."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2

from tracker_core.geometry import Image
from tracker_core.media.clip import Clip
from tracker_core.tracking.matches import Match
from tracker_core.tracking.runs import Run

if TYPE_CHECKING:
    from tracker_core.tracking.replay import Replay

_CACHE_BYTES = 384 * 2**20
_SMALLEST_LEVEL = 1024
_BACKWARD_READ = 16


@dataclass(frozen=True, eq=False)
class Picture:
    index: int
    levels: list[Image]
    """The frame, then area-averaged halves of it."""

    @classmethod
    def of(cls, index: int, image: Image) -> "Picture":
        levels = [image]
        while max(image.shape[:2]) > _SMALLEST_LEVEL and min(image.shape[:2]) > 1:
            height, width = image.shape[0] // 2, image.shape[1] // 2
            image = cv2.resize(
                image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
            )
            levels.append(image)
        return cls(index, levels)


class PictureSource:
    def __init__(self, clip: Clip) -> None:
        self._clip = clip.reader()
        self._capacity = max(1, _CACHE_BYTES // (3 * clip.width * clip.height))
        self._cache: OrderedDict[int, Image] = OrderedDict()
        self._previous = 0

    def picture(self, index: int) -> Picture:
        if index not in self._cache:
            # Stepping back through a video decodes the frames before anyway: keep them for the next steps.
            stepping_back = self._clip.kind == "video" and index == self._previous - 1
            first = max(0, index + 1 - min(_BACKWARD_READ, self._capacity)) if stepping_back else index
            for wanted in range(first, index + 1):
                self._cache[wanted] = self._clip.frame(wanted)
        self._cache.move_to_end(index)
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        self._previous = index
        return Picture.of(index, self._cache[index])

    def close(self) -> None:
        self._clip.close()


class MapSource:
    def __init__(self, clip: Clip) -> None:
        self._clip = clip.reader()
        self._replay: Replay | None = None

    def match(self, run: Run, picture: Picture) -> Match:
        from tracker_core.tracking.replay import Replay  # Slow to load.

        if self._replay is None or self._replay.run is not run:
            self._replay = Replay(self._clip, run)
        return self._replay.match(picture.index, picture.levels[0])

    def close(self) -> None:
        self._clip.close()
