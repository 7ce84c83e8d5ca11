"""Boxes and points, in fractional pixels with (0, 0) at the outer corner of the top-left pixel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracker_core.errors import WakelineError

Point = tuple[float, float]
Image = np.ndarray
"""Rows, columns and BGR channels of uint8, unless stated otherwise."""
Floats = NDArray[np.floating]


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

    def overlaps_frame(self, width: int, height: int) -> bool:
        return self.x < width and self.y < height and self.x + self.w > 0 and self.y + self.h > 0

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)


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


def vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three samples peaks, from the middle one."""
    return (after - before) / (2 * (2 * peak - before - after) + 1e-9)
