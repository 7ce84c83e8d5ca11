"""Camera motion, measured in a window round one target, or on the nearest ground that shows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Frame, Image, Point
from tracker_core.scene.patch import Patch

_WINDOW = 128
_CORNERS, _FEWEST_CORNERS, _FEWEST_AGREEING = 20, 14, 6
_CONTRASTS, _FAINTEST_CORNERS = (17, 35), (3e-4, 1.2e-3)
"""The least corner strength by the window's deviation in grey levels. Hazy ground is faint throughout;
cloud has great contrast but soft corners, and is not the ground."""
_NARROWEST_SPREAD = 13
"""The least deviation of the corners in any direction. A wake's lie along a line, and move with its ship."""
_AGREEMENT = 0.6
"""Window pixels by which a corner's shift may differ from the median and still be the ground's."""
_KEY_LIFE = 48
_SETTLED_AFTER, _STEADY, _COASTED_FRAMES = 8, 0.2, 4
"""While measurements land this near the drift's own forecast, a few frames can go by the forecast."""
_LOOKS_AT_START, _LOOKS_ON_LOSS = 32, 8
_CELL = np.ones((8, 8), np.uint8)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)


@dataclass(frozen=True)
class _Key:
    """A window of an earlier frame, and corners of the ground in it."""

    centre: Point
    shrink: int
    grey: Image
    corners: np.ndarray

    @classmethod
    def find(cls, frame: Frame, centre: Point, target: Box) -> "_Key | None":
        shrink = max(1, round(4 * max(target.w, target.h) / _WINDOW))
        patch = Patch.of(frame, centre, _WINDOW * shrink, shrink)
        grey = cv2.cvtColor(patch.pixels, cv2.COLOR_BGR2GRAY)
        faintest = np.interp(cv2.meanStdDev(grey)[1].item(), _CONTRASTS, _FAINTEST_CORNERS)
        ground = (cv2.cornerMinEigenVal(grey, 5) > faintest).astype(np.uint8)
        x, y = patch.within(target.centre)
        cv2.circle(
            ground, (round(x), round(y)), round(0.6 * max(target[2:]) / patch.shrink + 6), 0, cv2.FILLED
        )
        # A cell this small cannot hold two corners, so over open water the costly search is spared.
        if cv2.countNonZero(cv2.dilate(ground, _CELL, anchor=(0, 0))[::8, ::8]) < _FEWEST_CORNERS:
            return None
        corners = cv2.goodFeaturesToTrack(grey, _CORNERS, 0.001, 12, mask=ground, blockSize=5)
        if corners is None or len(corners) < _FEWEST_CORNERS:
            return None
        if np.linalg.eigvalsh(np.cov(corners[:, 0].T))[0] < _NARROWEST_SPREAD**2:
            return None
        return cls(centre, patch.shrink, grey, corners)

    def shift(self, frame: Frame, expected: Floats) -> Floats | None:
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

    def __init__(self, frame: Frame, target: Box) -> None:
        self._offset = self._drift = np.zeros(2)
        self._measurements = self._coasts = 0
        self._round = _outward(max(frame.shape[:2]))
        self._looks = 0
        self._renew(frame, target, [target.centre], _LOOKS_AT_START)

    def advance(self, frame: Frame, target: Box) -> Point:
        """How far the ground has moved in the picture since the start. `target` is its last known box."""
        self._age += 1
        key, expected = self._key, self._offset + self._drift
        if self._coasts:
            self._coasts, self._offset = self._coasts - 1, expected
            return float(expected[0]), float(expected[1])
        shift = key.shift(frame, expected - self._key_offset) if key else None
        if key is None or shift is None:
            self._offset = expected
            # One look a frame keeps the cost low where there is no ground to find.
            self._renew(frame, target, [target.centre] if key else [], _LOOKS_ON_LOSS if key else 1)
        else:
            self._offset = self._key_offset + shift
            self._measurements += 1
            steady = self._measurements > _SETTLED_AFTER and math.dist(self._offset, expected) < _STEADY
            self._coasts = _COASTED_FRAMES if steady else 0
            # The share starts small, so that one jolt is not mistaken for a lasting drift.
            self._drift = self._drift + (self._offset - expected) / min(self._measurements + 2, 20)
            strayed = math.dist(target.centre, self._renewed_at) > max(_WINDOW / 3, target.w, target.h)
            if strayed or self._age >= _KEY_LIFE:
                same_ground = key.centre[0] + shift[0], key.centre[1] + shift[1]
                self._renew(frame, target, [target.centre, same_ground], _LOOKS_ON_LOSS)
        return float(self._offset[0]), float(self._offset[1])

    def _renew(self, frame: Frame, target: Box, likely: list[Point], further_looks: int) -> None:
        height, width = frame.shape[:2]
        further = self._further(target.centre, further_looks)
        places = ((_within(x, width), _within(y, height)) for x, y in chain(likely, further))
        self._key = next(filter(None, (_Key.find(frame, place, target) for place in places)), None)
        self._age, self._key_offset, self._renewed_at = 0, self._offset, target.centre

    def _further(self, centre: Point, count: int) -> Iterator[Point]:
        """A search begins where the last one ended, so the way that led to ground is tried first."""
        for _ in range(count):
            dx, dy = self._round[self._looks % len(self._round)]
            yield centre[0] + dx, centre[1] + dy
            self._looks += 1


def _outward(farthest: int) -> list[Point]:
    """Eight directions at doubling distances, then the middle."""
    distances = [_WINDOW * 2**ring for ring in range(max(1, math.ceil(math.log2(farthest / _WINDOW)) + 1))]
    turns = [step * math.pi / 4 for step in range(8)]
    return [*((far * math.cos(t), far * math.sin(t)) for far in distances for t in turns), (0, 0)]


def _within(centre: float, limit: int) -> float:
    return max(min(centre, limit - _WINDOW / 2), min(_WINDOW, limit) / 2)
