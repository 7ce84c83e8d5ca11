"""Turning and mirroring a video's frames as its display matrix asks."""

from typing import NamedTuple

import numpy as np

from tracker_core.geometry import Image
from tracker_core.media.pyav import av


class Orientation(NamedTuple):
    """Rows and columns are swapped first, and then reversed."""

    transposes: bool = False
    flips_across: bool = False
    flips_down: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        """The nearest of the eight that move no pixel off the grid."""
        data = frame.side_data.get("DISPLAYMATRIX")
        if data is None:
            return cls()
        # The point (x, y) is shown at (a·x + c·y, b·x + d·y).
        a, b, _, c, d = np.frombuffer(memoryview(data), np.int32)[:5].tolist()
        if abs(b) + abs(c) > abs(a) + abs(d):
            return cls(True, c < 0, b < 0)
        return cls(False, a < 0, d < 0)

    @classmethod
    def of_rotation(cls, frame: av.VideoFrame) -> "Orientation":
        """By the matrix's angle alone, which takes a mirror for a turn."""
        turns = cls(), cls(True, False, True), cls(False, True, True), cls(True, True, False)
        return turns[round(frame.rotation / 90) % 4]

    def apply(self, image: Image) -> Image:
        shown = image.swapaxes(0, 1) if self.transposes else image
        return np.ascontiguousarray(shown[:: -1 if self.flips_down else 1, :: -1 if self.flips_across else 1])
