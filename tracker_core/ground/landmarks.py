"""Corners of the ground on a keyframe, and finding them again. The cost does not grow with the frame."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Frame, Image, Point
from tracker_core.ground.affine import Affine, map_points
from tracker_core.ground.parameters import GROUND

_SIDE = 24
"""Pixels a side of a landmark's patch."""
_HALF = _SIDE // 2
_SENTINELS = 4
_FLOW_WINDOW = 15, 15
_FLOW_STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03
_GOLDEN_STEPS = 0.7549, 0.5698
"""Successive multiples of these spread evenly over a unit square."""


class Landmarks(NamedTuple):
    places: Floats
    """Whole pixels: the middle of each patch."""
    strip: Image
    """The patches, one below another, in grey of equal mean and contrast."""

    @classmethod
    def at(cls, frame: Frame, places: Floats) -> "Landmarks":
        whole = np.rint(places)
        whole = whole[_fits(whole, frame)]
        return cls(whole, _strip(frame, whole) if len(whole) else np.empty((0, _SIDE), np.uint8))

    @property
    def sentinels(self) -> list[tuple[slice, slice]]:
        """The rows and columns of a few of the patches."""
        places = self.places[:: len(self.places) // _SENTINELS + 1].astype(int).tolist()
        return [(slice(y - _HALF, y + _HALF), slice(x - _HALF, x + _HALF)) for x, y in places]

    def find(self, frame: Frame, expected: Affine) -> tuple[Floats, Floats]:
        """The places of the landmarks that show within a few pixels of where a map puts them, and where they
        are in the frame. Lucas-Kanade follows them all in one call."""
        guesses = map_points(expected, self.places)
        whole = np.rint(guesses)
        fits = _fits(whole, frame)
        if not fits.any():
            return self.places[:0], self.places[:0]
        whole[~fits] = _HALF
        middles = np.full((len(whole), 2), _HALF - 0.5, np.float32)
        middles[:, 1] += _SIDE * np.arange(len(whole))
        starts = middles + ((guesses - whole) * fits[:, None]).astype(np.float32)
        found, held, errors = cv2.calcOpticalFlowPyrLK(
            self.strip,
            _strip(frame, whole),
            middles,
            starts,
            winSize=_FLOW_WINDOW,
            maxLevel=0,
            criteria=_FLOW_STOP,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        shifts = found - middles
        is_alike = errors[:, 0] < _GREATEST_ERROR
        kept = fits & (held[:, 0] > 0) & is_alike & (np.abs(shifts).max(axis=1) < _HALF / 2)
        return self.places[kept], (whole + shifts)[kept]


_CONTRAST = 40
"""Grey levels: the deviation that every patch is given, so that exposure and haze change nothing."""
_GREATEST_ERROR = _CONTRAST * math.sqrt(2 * (1 - GROUND.least_correlation) * 2 / math.pi)
"""The mean absolute difference of two such patches at the least correlation."""


def corners_in(frame: Frame, region: Box, cells: int, taken: Floats, attempt: int) -> Floats:
    """The best corner of each of a region's cells that holds none of the `taken` places. Only a window of a
    large cell is searched, and another on each `attempt`."""
    height, width = frame.shape[:2]
    left, top, across, down = region.pixels_within(width, height)
    if min(across, down) < 2 * _SIDE:
        return np.empty((0, 2))
    side = max(math.sqrt(across * down / cells), _SIDE)
    grid = np.array([max(round(across / side), 1), max(round(down / side), 1)])
    origin = np.array([left, top]) + _HALF
    cell = (np.array([across, down]) - _SIDE) / grid
    window = np.minimum(cell, GROUND.corner_window)
    within = (cell - window) * ((0.5 + attempt * np.array(_GOLDEN_STEPS)) % 1)
    occupied = {tuple(each) for each in ((taken - origin) // cell).astype(int).tolist()}
    corners = list(map(tuple, taken.tolist()))
    for position in np.ndindex(*grid):
        if position not in occupied:
            x, y = (origin + position * cell + within).astype(int).tolist()
            corner = _best_corner(frame, Box(x, y, *window.astype(int).tolist()))
            if corner and all(math.dist(corner, other) >= _SIDE for other in corners):
                corners.append(corner)
    return np.array(corners[len(taken) :], float).reshape(-1, 2)


def _best_corner(frame: Frame, window: Box) -> Point | None:
    """Corners are ranked against the contrast round them, so that the ground's fine texture comes before the
    edge of a cloud or of a tower. A window that is mostly blank holds a ship or a cloud, and has none."""
    rim = 6
    inner = slice(rim, -rim), slice(rim, -rim)
    padded = Box(window.x - rim, window.y - rim, window.w + 2 * rim, window.h + 2 * rim)
    grey = cv2.cvtColor(frame[padded.slices], cv2.COLOR_BGR2GRAY)
    strength = cv2.cornerMinEigenVal(grey, 9)[inner]
    if np.count_nonzero(strength > GROUND.faintest_texture) < GROUND.textured_share * strength.size:
        return None
    around = 2 * rim + 1, 2 * rim + 1
    variance = cv2.sqrBoxFilter(grey, cv2.CV_32F, around) - cv2.boxFilter(grey, cv2.CV_32F, around) ** 2
    _, _, _, (x, y) = cv2.minMaxLoc(strength / (variance[inner] + GROUND.usual_contrast**2))
    return (window.x + x, window.y + y) if strength[y, x] > GROUND.faintest_corner else None


def _fits(places: Floats, frame: Frame) -> np.ndarray:
    height, width = frame.shape[:2]
    return np.asarray(((places >= _HALF) & (places <= (width - _HALF, height - _HALF))).all(axis=1))


def _strip(frame: Frame, places: Floats) -> Image:
    patches = [frame[y - _HALF : y + _HALF, x - _HALF : x + _HALF] for x, y in places.astype(int).tolist()]
    grey = cv2.cvtColor(np.concatenate(patches), cv2.COLOR_BGR2GRAY)
    rows = grey.reshape(len(patches), -1).astype(np.float32)
    rows -= cv2.reduce(rows, 1, cv2.REDUCE_AVG)
    deviations = np.sqrt(cv2.reduce(rows, 1, cv2.REDUCE_SUM2) / _SIDE**2 + 0.25)
    rows *= _CONTRAST / deviations
    return cv2.add(rows, (128.0,), dtype=cv2.CV_8U).reshape(-1, _SIDE)
