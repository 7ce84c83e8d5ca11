"""Whether a clip comes from a satellite or a tripod, or from a drone or a hand."""

import math
from collections import deque

from tracker_core.geometry import Box, Point

_LAG = 5
"""Frames. Over so many, a camera's own swerves add up and the noise in measuring it does not."""
_CALM, _LIVELY, _WILDEST = 0.9, 1.5, 4.0
"""Pixels by which the ground's travel differs from that in the frames before."""
_RISE, _FALL = 0.15, 0.05
_FINEST_SIDE = 32


class Liveliness:
    """From orbit a target keeps its size and changes pace slowly. Under a lively camera it does neither."""

    def __init__(self) -> None:
        self._offsets: deque[Point] = deque([(0.0, 0.0)], maxlen=2 * _LAG + 1)
        self._swerve = 0.0

    def observe(self, offset: Point, target: Box) -> float:
        """From 0 for calm to 1 for lively."""
        self._offsets.append(offset)
        lag = (len(self._offsets) - 1) // 2
        (x, y), (middle_x, middle_y), (first_x, first_y) = (
            offset,
            self._offsets[-1 - lag],
            self._offsets[-1 - 2 * lag],
        )
        # Round a large target the ground is measured more coarsely.
        coarseness = math.sqrt(max(target.w, target.h, _FINEST_SIDE) / _FINEST_SIDE)
        swerve = min(
            math.hypot(x - 2 * middle_x + first_x, y - 2 * middle_y + first_y) / coarseness, _WILDEST
        )
        self._swerve += (swerve - self._swerve) * (_FALL if self._swerve > max(swerve, _LIVELY) else _RISE)
        return min(max((self._swerve - _CALM) / (_LIVELY - _CALM), 0.0), 1.0)
