"""The partition search: square rings round the prediction, each twice as wide as the last."""

import math

from tracker_core.geometry import Box, Point
from tracker_core.networks.profiles import Profile

CROPS_A_FRAME = 4
_MOST_RINGS = 12


def reach(profile: Profile, box: Box) -> float:
    """How far from its middle one search crop sees. Ring n extends to 2**n times this."""
    cells = (profile.map_size - 3) / 2  # Less the rim, where a peak may be the slope of one outside.
    return cells * profile.stride * profile.search_side(box.w, box.h) / profile.search_size


def rings_to_cover(distance: float, crop_reach: float) -> int:
    """0 if the search crop at the prediction already does."""
    return min(math.ceil(math.log2(max(distance / crop_reach, 1))), _MOST_RINGS)


def tile(ring: int, index: int) -> Point:
    """The middle of one of the crops that cover a ring without gaps, in reaches from the prediction."""
    quadrant, index = index % 4, index // 4
    x = y = 0
    if ring > 1:
        # A quarter of a ring is three squares, each as large as a quarter of all that lies inside it.
        side = 2 ** (ring - 2)
        square, index = index % 3 + 1, index // 3 % side**2
        x, y = square % 2 * side + index % side, square // 2 * side + index // side
    return (2 * x + 1) * (-1) ** quadrant, (2 * y + 1) * (-1) ** (quadrant // 2)


class PartitionSearch:
    """Takes the rings in turn, and each ring up where it left off, so the work on a frame is bounded."""

    def __init__(self) -> None:
        self._turn = 0
        self._cursors = [0] * (_MOST_RINGS + 1)

    def next_boxes(
        self, prediction: Box, crop_reach: float, rings: int, width: int, height: int
    ) -> list[Box]:
        boxes: list[Box] = []
        for _ in range(4 * CROPS_A_FRAME):
            ring = self._turn % rings + 1
            self._turn += 1
            x, y = tile(ring, self._cursors[ring])
            self._cursors[ring] += 1
            box = prediction.moved(x * crop_reach, y * crop_reach)
            seen = Box.around(box.centre, 2 * crop_reach, 2 * crop_reach)
            if seen.overlaps_frame(width, height) and box not in boxes:
                boxes.append(box)
                if len(boxes) == CROPS_A_FRAME:
                    break
        return boxes
