"""Camera motion, measured in a window round one target, or on the nearest ground that shows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Image, Point
from tracker_core.scene.patch import Patch

_WINDOW = 128
_CORNERS, _FEWEST_CORNERS, _FEWEST_AGREEING = 20, 10, 6
_FAINTEST_CORNER = 5e-4
"""In OpenCV's smallest-eigenvalue measure. Cloud and water fall below it, and they are not the ground."""
_NARROWEST_SPREAD = 13
"""The least deviation of the corners in any direction. A wake's lie along a line, and move with its ship."""
_AGREEMENT = 0.6
"""Window pixels by which a corner's shift may differ from the median and still be the ground's."""
_KEY_LIFE = 24
_LOOKS_AT_START, _LOOKS_A_FRAME = 24, 1
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)


@dataclass(frozen=True)
class _Key:
    """A window of an earlier frame, and corners of the ground in it."""

    centre: Point
    shrink: int
    grey: Image
    corners: Floats

    @classmethod
    def find(cls, frame: Image, centre: Point, target: Box) -> "_Key | None":
        shrink = max(1, round(4 * max(target.w, target.h) / _WINDOW))
        patch = Patch.of(frame, centre, _WINDOW * shrink, shrink)
        grey = cv2.cvtColor(patch.pixels, cv2.COLOR_BGR2GRAY)
        strength = cv2.cornerMinEigenVal(grey, 5)
        ground = (strength > _FAINTEST_CORNER).astype(np.uint8)
        x, y = np.subtract(target.centre, patch.origin) / patch.shrink
        cv2.circle(
            ground, (round(x), round(y)), round(0.6 * max(target[2:]) / patch.shrink + 6), 0, cv2.FILLED
        )
        if not ground.any():
            return None
        corners = cv2.goodFeaturesToTrack(grey, _CORNERS, 0.01, 12, mask=ground, blockSize=5)
        if corners is None or len(corners) < _FEWEST_CORNERS:
            return None
        if np.linalg.eigvalsh(np.cov(corners[:, 0].T))[0] < _NARROWEST_SPREAD**2:
            return None
        return cls(centre, patch.shrink, grey, corners)

    def shift(self, frame: Image, expected: Floats) -> Floats | None:
        """How far the ground has moved since the key, if enough corners agree."""
        patch = Patch.of(frame, self.centre, _WINDOW * self.shrink, self.shrink)
        found, held, _ = cv2.calcOpticalFlowPyrLK(
            self.grey,
            cv2.cvtColor(patch.pixels, cv2.COLOR_BGR2GRAY),
            self.corners,
            (self.corners + expected / self.shrink).astype(np.float32),
            winSize=(11, 11),
            maxLevel=2,
            criteria=_STOP,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        shifts = (found - self.corners)[held.astype(bool)]
        if len(shifts) < _FEWEST_AGREEING:
            return None
        median = np.sort(shifts, axis=0)[len(shifts) // 2]
        agreeing = shifts[np.abs(shifts - median).max(axis=1) < _AGREEMENT]
        if len(agreeing) < max(_FEWEST_AGREEING, len(self.corners) / 2):
            return None
        return agreeing.mean(axis=0) * self.shrink


class CameraMotion:
    """Follows corners from a key frame, so that errors add up once a key and not once a frame.

    Over a window this small a satellite's motion is a shift. While no ground shows anywhere, the
    camera is taken to drift on as it did.
    """

    def __init__(self, frame: Image, target: Box) -> None:
        self._offset = self._key_offset = self._drift = np.zeros(2)
        self._measurements = 0
        self._key: _Key | None = None
        self._elsewhere = _outward(max(frame.shape[:2]))
        self._renew(frame, target, _LOOKS_AT_START)

    def advance(self, frame: Image, target: Box) -> Point:
        """How far the ground has moved in the picture since the first frame. `target` is its last known box."""
        self._age += 1
        expected = self._offset + self._drift
        shift = self._key.shift(frame, expected - self._key_offset) if self._key else None
        if shift is None:
            self._offset = expected
        else:
            self._offset = self._key_offset + shift
            self._measurements += 1
            # The share starts small, so that one jolt is not mistaken for a lasting drift.
            self._drift = self._drift + (self._offset - expected) / min(self._measurements + 2, 20)
        if (
            shift is None
            or self._age >= _KEY_LIFE
            or math.dist(target.centre, self._renewed_at) > self._leash
        ):
            self._renew(frame, target, _LOOKS_A_FRAME, reuse=shift is not None)
        return float(self._offset[0]), float(self._offset[1])

    def _renew(self, frame: Image, target: Box, looks: int, *, reuse: bool = True) -> None:
        """Try round the target, then where the ground last showed, then ever further away."""
        height, width = frame.shape[:2]
        x, y = target.centre
        places = [(x, y)] if reuse or self._key or self._age % _KEY_LIFE == 0 else []
        if self._key and reuse:
            moved = self._offset - self._key_offset
            places.append((self._key.centre[0] + moved[0], self._key.centre[1] + moved[1]))
        keys = (_Key.find(frame, place, target) for place in places)
        self._key = next(filter(None, keys), None)
        for _ in range(0 if self._key else looks):
            dx, dy = next(self._elsewhere)
            place = _within(x + dx, width), _within(y + dy, height)
            if key := _Key.find(frame, place, target):
                self._key = key
                break
        if self._key or reuse:
            self._age = 0
        self._key_offset, self._renewed_at = self._offset, target.centre
        self._leash = max(_WINDOW / 4, *target[2:])


def _outward(farthest: int) -> Iterator[Point]:
    """Eight directions at doubling distances, over and over."""
    distances = [_WINDOW * 2**ring for ring in range(max(1, math.ceil(math.log2(farthest / _WINDOW)) + 1))]
    turns = [step * math.pi / 4 for step in range(8)]
    return cycle([(reach * math.cos(turn), reach * math.sin(turn)) for reach in distances for turn in turns])


def _within(centre: float, limit: int) -> float:
    return max(min(centre, limit - _WINDOW / 2), min(_WINDOW, limit) / 2)
