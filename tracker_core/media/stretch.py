"""From more than eight bits to eight, by one stretch for a whole clip, so that nothing flickers."""

from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Image

_HEADROOM = 1.3
"""The brightest few pixels are often the targets."""
_FILLERS = 1e30
"""Floating-point rasters mark missing data with huge values."""


class Stretch(NamedTuple):
    black: float = 0
    white: float = 255

    @classmethod
    def of(cls, sample: np.ndarray, nodata: float | None = None) -> "Stretch":
        """Zero is the usual filling round a satellite's footprint, and does not count."""
        step = max(1, max(sample.shape) // 1000)
        values = sample[::step, ::step].ravel()
        values = values[(np.abs(values.astype(float)) < _FILLERS) & (values != 0) & (values != nodata)]
        if sample.dtype == np.uint8 or not len(values):
            return cls()
        black, bright = np.percentile(values, [0.1, 99.9]).tolist()
        return (
            cls(black, black + _HEADROOM * (bright - black))
            if bright > black
            else cls(min(black, 0) * 2, abs(black) * 2)
        )

    def __call__(self, pixels: np.ndarray) -> Image:
        if pixels.dtype == np.uint8:
            return pixels
        values = pixels.astype(np.float32)
        np.nan_to_num(values, False, self.black).clip(self.black, self.white, values)
        values -= self.black
        return cv2.convertScaleAbs(values, alpha=255 / (self.white - self.black))
