"""Boxes and points, in fractional pixels with (0, 0) at the outer corner of the top-left pixel."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tracker_core.errors import WakelineError

Point = tuple[float, float]
Image = np.ndarray
"""Rows, columns and BGR channels of uint8, unless stated otherwise."""
Floats = NDArray[np.floating]


class Frame(Protocol):
    """A clip's picture: an `Image`, or something that makes a part of one when it is sliced."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, part: tuple[slice, slice], /) -> Image: ...


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, centre: Point, w: float, h: float) -> "Box":
        return cls(centre[0] - w / 2, centre[1] - h / 2, w, h)

    @classmethod
    def between(cls, a: Point, b: Point) -> "Box":
        return cls(min(a[0], b[0]), min(a[1], b[1]), abs(a[0] - b[0]), abs(a[1] - b[1]))

    @property
    def centre(self) -> Point:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def extent(self) -> float:
        """The side of a square of the same area."""
        return math.sqrt(self.w * self.h)

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(self.x + dx, self.y + dy, self.w, self.h)

    def overlaps_frame(self, width: float, height: float) -> bool:
        return self.x < width and self.y < height and self.x + self.w > 0 and self.y + self.h > 0

    @property
    def slices(self) -> tuple[slice, slice]:
        """The rows and columns of a box in whole pixels."""
        return slice(int(self.y), int(self.y + self.h)), slice(int(self.x), int(self.x + self.w))

    def pixels_within(self, width: int, height: int) -> "Box":
        """The whole pixels of a frame that it touches. It is empty if there are none."""
        left, top = min(max(math.floor(self.x), 0), width), min(max(math.floor(self.y), 0), height)
        right, bottom = min(math.ceil(self.x + self.w), width), min(math.ceil(self.y + self.h), height)
        return Box(left, top, max(right - left, 0), max(bottom - top, 0))

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)


class RotatedBox(NamedTuple):
    """`box`, turned about its centre."""

    box: Box
    angle: float = 0.0
    """Degrees, clockwise on the screen."""

    @property
    def upright(self) -> Box:
        """The box that encloses it."""
        if not self.angle:
            return self.box
        w, h = enclosing_sizes(np.array([[self.box.w, self.box.h, self.angle]]))[0].tolist()
        return Box.around(self.box.centre, w, h)

    def moved(self, dx: float, dy: float) -> "RotatedBox":
        return RotatedBox(self.box.moved(dx, dy), self.angle)


def enclosing_sizes(rotated: Floats) -> Floats:
    """From rows of width, height and angle."""
    w, h, angle = rotated.T
    cos, sin = np.abs(np.cos(np.radians(angle))), np.abs(np.sin(np.radians(angle)))
    return np.column_stack([w * cos + h * sin, w * sin + h * cos])


def turned(point: Point, degrees: float, about: Point = (0, 0)) -> Point:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = point[0] - about[0], point[1] - about[1]
    return about[0] + x * cos - y * sin, about[1] + x * sin + y * cos


def centres(boxes: Floats) -> Floats:
    return boxes[..., :2] + boxes[..., 2:] / 2


def boxes_around(places: Floats, sizes: Floats) -> Floats:
    return np.concatenate([places - sizes / 2, sizes], axis=-1)


def true_stretches(flags: np.ndarray) -> list[tuple[int, int]]:
    """The start and stop of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def check_box(box: Box, width: int, height: int) -> None:
    """Refuse a box that holds nothing to follow in a frame of this size."""
    if not all(map(math.isfinite, box)):
        raise WakelineError(f"box {box} has a value that is not a finite number")
    if box.w <= 0 or box.h <= 0:
        raise WakelineError(f"box {box} is empty: its width and height must be above 0")
    if not box.overlaps_frame(width, height):
        raise WakelineError(f"box {box} lies outside the {width}×{height} frame")
    if box.w > 2 * width or box.h > 2 * height:
        raise WakelineError(f"box {box} is more than twice as large as the {width}×{height} frame")
