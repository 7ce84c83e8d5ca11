"""Windows of a frame, and square crops cut from them at sub-pixel positions."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Frame, Image, Point
from tracker_core.networks.crops import SAMPLING, Layer


def shrink_factor(side: float, size: int) -> int:
    """How many pixels to average along each axis before `side` is resampled to `size`, against aliasing."""
    return max(1, int(side / size + 0.4))


class Patch(NamedTuple):
    """Part of a frame, each of its pixels the mean of `shrink` by `shrink` of the frame's."""

    pixels: Image
    origin: Point
    shrink: int

    @classmethod
    def of(cls, frame: Frame, centre: Point, side: float, shrink: int) -> "Patch":
        """The part of the square that is inside the frame, or else the frame's nearest edge."""
        height, width = frame.shape[:2]
        shrink = min(shrink, height, width)
        left, right = _span(centre[0], side, shrink, width)
        top, bottom = _span(centre[1], side, shrink, height)
        pixels = frame[top:bottom, left:right]
        if shrink > 1:
            size = (right - left) // shrink, (bottom - top) // shrink
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        return cls(pixels, (left, top), shrink)

    def within(self, point: Point) -> Point:
        """A point of the frame, in the patch's own pixels."""
        return (point[0] - self.origin[0]) / self.shrink, (point[1] - self.origin[1]) / self.shrink

    def layer(
        self, centre: Point, side: float, size: int, hole: tuple[int, int, int, int] = (0, 0, 0, 0)
    ) -> Layer:
        """A square, to be resampled to `size` pixels."""
        pixels, (left, top), shrink = self
        step = side / size / shrink
        x = (centre[0] - side / 2 - left) / shrink + step / 2 - 0.5
        y = (centre[1] - side / 2 - top) / shrink + step / 2 - 0.5
        return Layer(pixels, x, y, step, hole)

    def crop(self, centre: Point, side: float, size: int) -> Image:
        return self.layer(centre, side, size).resampled(size)

    def turned_crop(self, centre: Point, steps: Point, turn: float, size: tuple[int, ...]) -> Image:
        """`steps` are the frame's pixels to one of the crop's, along each of the crop's own axes."""
        cos, sin = math.cos(turn) / self.shrink, math.sin(turn) / self.shrink
        a, b, c, d = cos * steps[0], -sin * steps[1], sin * steps[0], cos * steps[1]
        across, down = (size[0] - 1) / 2, (size[1] - 1) / 2
        x = (centre[0] - self.origin[0]) / self.shrink - 0.5 - a * across - b * down
        y = (centre[1] - self.origin[1]) / self.shrink - 0.5 - c * across - d * down
        matrix = np.array([[a, b, x], [c, d, y]])
        return cv2.warpAffine(self.pixels, matrix, size, None, SAMPLING, cv2.BORDER_REPLICATE)


def crop(frame: Frame, centre: Point, side: float, size: int) -> Image:
    return Patch.of(frame, centre, side, shrink_factor(side, size)).crop(centre, side, size)


def _span(centre: float, side: float, shrink: int, limit: int) -> tuple[int, int]:
    """Whole blocks of `shrink` pixels that cover the side, with one to spare for interpolation."""
    blocks = limit // shrink
    first = min(max(math.floor((centre - side / 2) / shrink) - 1, 0), blocks - 1)
    last = max(min(math.ceil((centre + side / 2) / shrink) + 1, blocks), first + 1)
    return first * shrink, last * shrink
