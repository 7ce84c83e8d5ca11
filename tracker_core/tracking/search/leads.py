"""The peaks that were passed over while a target was hidden, followed from frame to frame."""

import math
from typing import NamedTuple

from tracker_core.geometry import Point

_SLOWEST = 0.12
"""Pixels a frame. A slower target's motion tells nothing."""
_SAME_PLACE, _FORGOTTEN = 2.5, 4
"""Pixels from where a lead should be by now; and frames without it."""
_TELLING_TRAVEL = 1.5
"""Pixels that the target would have gone since a lead was first seen."""
_IN_STEP, _OUT_OF_STEP = 1.0, -4.0
"""The logits that each adds."""


class _Lead(NamedTuple):
    first: Point
    since: int
    place: Point
    time: int


class Leads:
    """One peak proves little. One that goes on as the target did is the target, and one that stands or goes
    another way is not, however near the prediction comes to it. Places are on the ground."""

    def __init__(self) -> None:
        self._leads: list[_Lead] = []

    def clear(self) -> None:
        self._leads = []

    def word(self, place: Point, misses: int, velocity: Point, extent: float) -> float:
        """Take note of a peak, and say how many logits its past adds to it."""
        speed = math.hypot(*velocity)
        self._leads = [lead for lead in self._leads if misses - lead.time <= _FORGOTTEN]
        near = [
            lead
            for lead in self._leads
            if math.dist(lead.place, place) < _SAME_PLACE + 0.1 * extent + speed * (misses - lead.time)
        ]
        first, since, *_ = min(near, key=lambda lead: lead.since, default=(place, misses))
        self._leads = [lead for lead in self._leads if lead not in near] + [
            _Lead(first, since, place, misses)
        ]
        age = misses - since
        if speed < _SLOWEST or speed * age < _TELLING_TRAVEL:
            return 0
        error = math.dist(((place[0] - first[0]) / age, (place[1] - first[1]) / age), velocity) / speed
        return _IN_STEP if error < 0.6 else _OUT_OF_STEP if error > 0.85 else 0
