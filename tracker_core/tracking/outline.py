"""From the network's boxes, which are noisy and of its own tightness, to a steady box like the person's."""

import math

from tracker_core.geometry import Box, Image, Point
from tracker_core.tracking.anchor import Anchor

_MARGIN_KEPT = 0.8
"""The share of the first box's looseness that later boxes keep. The rest may be the network's own error."""
_DIAGONAL_PULL, _DIAGONAL_RATE = 0.03, 0.003
_ANCHOR_EVERY, _SHIFT_MEMORY = 3, 0.91
_GREATEST_CHANGE = 6


class Outline:
    def __init__(self, frame: Image, first: Box, as_network_saw_it: Box, rate: float) -> None:
        self._first, self._rate = first, rate
        self._anchor = Anchor(frame, first)
        self._w, self._h = first.w, first.h
        self._diagonal = math.hypot(first.w, first.h)
        tightness = as_network_saw_it.extent / first.extent
        self._looseness = min(max(tightness**-_MARGIN_KEPT, 0.7), 1.4)
        self._shift = 0.0, 0.0
        self._fits, self._trust = 0, 0.0

    def placed(self, measured: Box) -> Point:
        """Where the person's box would be centred, going by the frames before."""
        return measured.moved(*self._shift).centre

    def fit(self, frame: Image, measured: Box) -> Box:
        if self._fits % _ANCHOR_EVERY == 0:
            (dx, dy), self._trust = self._anchor.refine(frame, measured.centre)
            kept = (1 - self._trust) * _SHIFT_MEMORY
            self._shift = self._trust * dx + kept * self._shift[0], self._trust * dy + kept * self._shift[1]
        self._fits += 1
        trust = self._trust
        w = _towards(self._w, _towards(measured.w * self._looseness, self._first.w, trust), self._rate)
        h = _towards(self._h, _towards(measured.h * self._looseness, self._first.h, trust), self._rate)
        # Seen from orbit, a thing that turns changes its box's shape but hardly its diagonal. Without
        # this pull, a box that has taken in some wake widens the crop, and so takes in more.
        diagonal = math.hypot(w, h)
        pull = (self._diagonal / diagonal) ** _DIAGONAL_PULL
        self._diagonal = _towards(self._diagonal, diagonal, _DIAGONAL_RATE)
        low, high = min(self._first[2:]) / _GREATEST_CHANGE, max(self._first[2:]) * _GREATEST_CHANGE
        self._w, self._h = min(max(w * pull, low), high), min(max(h * pull, low), high)
        return Box.around(measured.centre, self._w, self._h).moved(*self._shift)


def _towards(size: float, goal: float, share: float) -> float:
    return size * (goal / size) ** share
