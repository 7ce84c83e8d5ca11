"""Where each of OTB's three protocols starts a tracker."""

import math
from typing import NamedTuple

import numpy as np

from tracker_core.annotations.series import Series
from tracker_core.geometry import Box

PROTOCOLS = ("ope", "sre", "tre", "vot")
_TEMPORAL_RUNS, _SHORTEST_RUN = 20, 20
_SHIFT = 0.1
_SCALES = {"scale_8": 0.8, "scale_9": 0.9, "scale_11": 1.1, "scale_12": 1.2}


class Start(NamedTuple):
    """All that a tracker is told of the truth."""

    name: str
    row: int
    box: Box


def starts(protocol: str, truth: Series, width: int, height: int) -> list[Start]:
    usable = [
        row
        for row in np.flatnonzero(truth.visible).tolist()
        if Box(*truth.boxes[row]).overlaps_frame(width, height)
    ]
    rows = temporal_starts(usable, len(truth)) if protocol == "tre" else usable[:1]
    found = [Start(f"{row + 1:04}", row, Box(*truth.boxes[row].tolist())) for row in rows]
    if protocol != "sre" or not found:
        return found
    _, row, box = found[0]
    variants = perturbed(box.moved(1, 1), width, height)
    return [Start(name, row, variant.moved(-1, -1)) for name, variant in variants.items()]


def temporal_starts(usable: list[int], frames: int) -> list[int]:
    """Twenty of the rows, or fewer in a short sequence."""
    count = max(sum(frames - row >= _SHORTEST_RUN for row in usable), min(len(usable), 1))
    positions = {run * count // (_TEMPORAL_RUNS - 1) for run in range(_TEMPORAL_RUNS - 1)} | {count - 1}
    return [usable[position] for position in sorted(positions)] if count else []


def perturbed(box: Box, width: int, height: int) -> dict[str, Box]:
    """Twelve faulty first boxes. Here pixels count from 1, since the rounding depends on it."""
    x, y, w, h = box
    dx, dy = math.ceil(_SHIFT * w), math.ceil(_SHIFT * h)
    boxes = {
        "left": box.moved(-dx, 0),
        "right": box.moved(dx, 0),
        "up": box.moved(0, -dy),
        "down": box.moved(0, dy),
    }
    for down, (top, bottom) in zip(("top", "bottom"), _grown(y, h), strict=True):
        for across, (left, right) in zip(("Left", "Right"), _grown(x, w), strict=True):
            boxes[down + across] = Box(left, top, right - left + 1, bottom - top + 1)
    for name, scale in _SCALES.items():
        boxes[name] = Box(*map(_rounded, Box.around(box.centre, scale * w, scale * h)))
    return {name: _inside(each, width, height) for name, each in boxes.items()}


def _grown(first: float, length: float) -> list[tuple[float, float]]:
    """The first and last pixel, with one end moved outward, and then the other."""
    last = first + length - 1
    return [(_rounded(first - _SHIFT * length), last), (first, _rounded(last + _SHIFT * length))]


def _rounded(value: float) -> float:
    return math.copysign(math.floor(abs(value) + 0.5), value)


def _inside(box: Box, width: int, height: int) -> Box:
    x, y = min(max(box.x, 1), width), min(max(box.y, 1), height)
    return Box(x, y, max(min(box.w, width - x + 1), 1), max(min(box.h, height - y + 1), 1))
