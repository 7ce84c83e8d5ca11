"""From more than eight bits to eight, by one stretch for a whole clip, so that nothing flickers."""

from collections.abc import Callable
from statistics import median_low
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Image
from tracker_core.media.sampling import evenly_spaced

_HEADROOM = 1.3
"""The brightest few pixels are often the targets."""
_FILLERS = 1e30
"""Floating-point rasters mark missing data with huge values."""
_COMPARED_FRAMES = 3
"""Frames with contrast that are compared, so that one unlike the others does not set the stretch."""
_TRIED_FRAMES = 17
_MOST_RANGE_RATIO = 4
"""A frame whose range is this many times the typical one would leave the others too flat."""


class Stretch(NamedTuple):
    black: float = 0
    white: float = 255

    @classmethod
    def of_clip(cls, length: int, sample: Callable[[int], np.ndarray]) -> "Stretch | None":
        """That of the first frame, unless it is blank, saturated or unlike the rest. None if all are blank.

        `sample` gives a frame's `valid_values`.
        """
        levels: list[_Levels] = []
        # The first, the middle and the last come first.
        for index in dict.fromkeys(evenly_spaced(length, 3) + evenly_spaced(length, _TRIED_FRAMES)):
            if len(values := sample(index)):
                levels.append(_Levels.of(values))
            if sum(each.range > 0 for each in levels) == _COMPARED_FRAMES:
                break
        if not levels:
            return None
        varied = [each for each in levels if each.range > 0]
        if not varied:
            return min(levels, key=lambda each: abs(each.middle)).stretch
        usual_middle = median_low(each.middle for each in varied)
        widest = _MOST_RANGE_RATIO * median_low(each.range for each in varied)
        showing = [each for each in varied if each.stretch.black <= usual_middle <= each.stretch.white]
        return next((each for each in showing if each.range <= widest), showing[0]).stretch

    @classmethod
    def of_type(cls, name: str) -> "Stretch":
        """The whole range of a data type, for a clip whose sampled frames are all blank."""
        return cls(0, np.iinfo(name).max if name.startswith(("int", "uint")) else 1)

    def __call__(self, pixels: np.ndarray) -> Image:
        values = pixels.astype(np.float32)
        np.nan_to_num(values, False, self.black).clip(self.black, self.white, values)
        values -= self.black
        return cv2.convertScaleAbs(values, alpha=255 / (self.white - self.black))


class _Levels(NamedTuple):
    """The 0.1st, 50th and 99.9th percentiles of a frame."""

    dark: float
    middle: float
    bright: float

    @classmethod
    def of(cls, values: np.ndarray) -> "_Levels":
        return cls(*np.percentile(values, [0.1, 50, 99.9]).tolist())

    @property
    def range(self) -> float:
        return self.bright - self.dark

    @property
    def stretch(self) -> Stretch:
        if self.range > 0:
            return Stretch(self.dark, self.dark + _HEADROOM * self.range)
        return Stretch(min(self.dark, 0) * 2, abs(self.dark) * 2)


def valid_values(pixels: np.ndarray, nodata: float | None = None) -> np.ndarray:
    """A sample of a deep frame's values. It leaves out missing data, the type's limits, and zero, which is
    the usual filling round a satellite's footprint."""
    if pixels.dtype == np.uint8:
        return np.empty(0)
    step = max(1, max(pixels.shape) // 1000)
    values = pixels[::step, ::step].ravel()
    is_valid = (np.abs(values.astype(float)) < _FILLERS) & (values != 0) & (values != nodata)
    if values.dtype.kind in "iu":
        limits = np.iinfo(values.dtype)
        is_valid &= (values > limits.min) & (values < limits.max)
    return np.asarray(values[is_valid])
