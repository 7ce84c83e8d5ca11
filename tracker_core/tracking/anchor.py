"""Holding on to the person's own box for as long as the target looks as it did in it."""

import math

import cv2
import numpy as np

from tracker_core.geometry import Box, Image, Point, vertex
from tracker_core.scene.patch import crop

_SMALLEST_EXTENT = 12
"""Below this a box holds more ground than target, and the network alone does better."""
_LARGEST_PATCH = 32
_LEEWAY = 0.25
"""How far from the network's answer to look, as a share of the box's longer side."""
_TRUSTED_LIKENESS = 0.85, 0.93
"""Normalised correlation, from no trust to full. Lower, a stretch of wake passes for a hull."""


class Anchor:
    """The network finds a thing's middle as it was taught to, and may count a wake in. Correlating the
    first box's own pixels near that answer puts the box back where the person meant it."""

    def __init__(self, frame: Image, box: Box) -> None:
        longer = max(box.w, box.h)
        self._step = max(1.0, longer / _LARGEST_PATCH)
        self._size = 2 * math.ceil((0.5 + _LEEWAY) * longer / self._step + 1)
        top, left = (round((self._size - side / self._step) / 2) - 1 for side in (box.h, box.w))
        self._corner = left, top
        self._patch = self._crop(frame, box.centre)[top:-top, left:-left]
        self._usable = (
            box.extent >= _SMALLEST_EXTENT and self._patch.size > 0 and self._patch.std(axis=(0, 1)).max() > 2
        )

    def refine(self, frame: Image, centre: Point) -> tuple[Point, float]:
        """The shift from `centre` to the best likeness, and how far to trust it, from 0 to 1."""
        if not self._usable:
            return (0.0, 0.0), 0.0
        likeness = cv2.matchTemplate(self._crop(frame, centre), self._patch, cv2.TM_CCOEFF_NORMED)
        _, best, _, (column, row) = cv2.minMaxLoc(likeness)
        if not (0 < row < likeness.shape[0] - 1 and 0 < column < likeness.shape[1] - 1):
            return (0.0, 0.0), 0.0
        x = column + vertex(*likeness[row, column - 1 : column + 2].tolist()) - self._corner[0]
        y = row + vertex(*likeness[row - 1 : row + 2, column].tolist()) - self._corner[1]
        trust = float(np.interp(best, _TRUSTED_LIKENESS, [0, 1]))
        return (x * self._step, y * self._step), trust

    def _crop(self, frame: Image, centre: Point) -> Image:
        return crop(frame, centre, self._size * self._step, self._size)
