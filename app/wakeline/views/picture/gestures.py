"""What a drag on the canvas does to a box."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

from tracker_core.geometry import Box, Point, RotatedBox, turned
from wakeline.workspace.annotating import SMALLEST_SIDE

Grip = tuple[int, int]
"""Which edges a drag moves, for x and for y: -1 the first, 1 the last, 0 neither."""
WHOLE: Grip = (0, 0)
TURN: Grip = (0, 2)
"""The knob under the box, which rotates it."""

HANDLE_SIZE = 7
_HANDLE_GAP, _KNOB_GAP = 6, 18
_SMALLEST_GRAB = 16
_SNAPS_UPRIGHT = 1.5
"""Degrees."""


@dataclass(frozen=True)
class Drag:
    """Moves, resizes or rotates `original`; draws a new box if there is none. `track_id` is None for a new
    track."""

    start: Point
    track_id: int | None = None
    original: RotatedBox | None = None
    grip: Grip = WHOLE

    def shape(self, now: Point) -> RotatedBox:
        if self.original is None:
            return RotatedBox(Box.between(self.start, now))
        (box, angle), dx, dy = self.original, now[0] - self.start[0], now[1] - self.start[1]
        if self.grip == WHOLE:
            return self.original.moved(dx, dy)
        if self.grip == TURN:
            angle = math.remainder(angle + _bearing(box.centre, now) - _bearing(box.centre, self.start), 360)
            return RotatedBox(box, angle if abs(angle) > _SNAPS_UPRIGHT else 0)
        dx, dy = turned((dx, dy), -angle)
        (x, w), (y, h) = (
            _stretched(box.x, box.w, self.grip[0], dx),
            _stretched(box.y, box.h, self.grip[1], dy),
        )
        resized = Box(x, y, w, h)
        return RotatedBox(
            Box.around(turned(resized.centre, angle, box.centre), w, h) if angle else resized, angle
        )


def grab_area(outline: QRectF) -> QRectF:
    """The box on the canvas, widened so that the smallest can be taken hold of."""
    area = QRectF(0, 0, max(outline.width(), _SMALLEST_GRAB), max(outline.height(), _SMALLEST_GRAB))
    area.moveCenter(outline.center())
    return area


def handles(outline: QRectF) -> dict[Grip, QPointF]:
    """Handles stand outside the box, where they hide nothing of the target."""
    area = grab_area(outline)
    reach_x, reach_y = area.width() / 2 + _HANDLE_GAP, area.height() / 2 + _HANDLE_GAP
    grips = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    grips += [(0, -1), (0, 1)] if area.width() > 2 * _SMALLEST_GRAB else []
    grips += [(-1, 0), (1, 0)] if area.height() > 2 * _SMALLEST_GRAB else []
    places = {(x, y): area.center() + QPointF(x * reach_x, y * reach_y) for x, y in grips}
    if max(outline.width(), outline.height()) > _SMALLEST_GRAB:
        places[TURN] = area.center() + QPointF(0, reach_y + _KNOB_GAP)
    return places


def grip_at(outline: QRectF, point: QPointF) -> Grip | None:
    """A handle, or an edge of a box that is large enough on the canvas to have an inside."""
    for grip, place in handles(outline).items():
        if max(abs(place.x() - point.x()), abs(place.y() - point.y())) <= _HANDLE_GAP:
            return grip
    near = HANDLE_SIZE / 2
    if min(outline.width(), outline.height()) < 1.5 * _SMALLEST_GRAB:
        return None
    if not outline.adjusted(-near, -near, near, near).contains(point):
        return None
    x = (point.x() > outline.right() - near) - (point.x() < outline.left() + near)
    y = (point.y() > outline.bottom() - near) - (point.y() < outline.top() + near)
    return (x, y) if x or y else None


def _stretched(start: float, length: float, edge: int, by: float) -> tuple[float, float]:
    new_length = max(length + edge * by, SMALLEST_SIDE) if edge else length
    return (start + length - new_length if edge < 0 else start), new_length


def _bearing(centre: Point, point: Point) -> float:
    return math.degrees(math.atan2(point[1] - centre[1], point[0] - centre[0]))
