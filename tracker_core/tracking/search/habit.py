"""Plain facts of how a target usually shows, which a network's score can overlook."""

import math
from enum import Enum, auto
from typing import NamedTuple

import cv2

from tracker_core.geometry import Box
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.matching.queries import View

_CORE = 0.6
"""The share of a box's sides that is surely the target."""
_COLOUR_RATE, _NOVELTY_RATE = 0.02, 0.15
_GROUND_LIKE = 0.3
"""Of its usual novelty."""
_FADED, _CHANGED = 0.2, 0.8
"""Shares of its usual contrast: what is left of that, and how far its own colour has moved."""
_TYPICAL, _TYPICAL_COLOUR = 0.55, 0.6

_Colour = tuple[float, ...]


class Verdict(Enum):
    WRONG = auto()
    UNDECIDED = auto()
    TYPICAL = auto()


class Facts(NamedTuple):
    colour: _Colour
    contrast: _Colour
    """Against the ground round it."""
    novelty: float | None
    """Grey levels between it and the ground that was there before; None where that is not known."""

    @classmethod
    def of(cls, view: View, match: Match, box: Box) -> "Facts":
        scale, (left, top, _, _), (x, y) = len(match.search) / match.region.w, match.region, box.centre
        x, y, across, down = (x - left) * scale, (y - top) * scale, box.w * scale / 2, box.h * scale / 2
        core, around = (
            match.search[
                max(int(y - share * down), 0) : max(int(y + share * down), 0) + 1,
                max(int(x - share * across), 0) : max(int(x + share * across), 0) + 1,
            ]
            for share in (_CORE, 1.5)
        )
        seen = core[..., :3]
        colour, ground = cv2.mean(seen), cv2.mean(around[..., :3])
        is_known = seen.size and view.background.knows(box.moved(-view.offset[0], -view.offset[1]))
        novelty = cv2.norm(seen, core[..., 3:], cv2.NORM_L1) / seen.size if is_known else None
        return cls(colour, (colour[0] - ground[0], colour[1] - ground[1], colour[2] - ground[2]), novelty)


class Habit:
    """A target under way differs from the ground that was there before it came, and keeps its colour. The
    edge of a roof that it slides under does neither, however well it matches."""

    def __init__(self, first: Facts) -> None:
        self._colour, self._contrast, self._novelty = first.colour, first.contrast, 0.0

    def verdict(self, facts: Facts) -> Verdict:
        (blue, green, red), usual = facts.contrast, self._contrast
        strength = math.hypot(*usual) + 1e-6
        kept = (blue * usual[0] + green * usual[1] + red * usual[2]) / strength**2
        change = math.dist(facts.colour, self._colour) / (strength + 8)
        if kept < _FADED and change > _CHANGED:
            return Verdict.WRONG
        if facts.novelty is None or not self._novelty:
            return Verdict.UNDECIDED
        share = facts.novelty / self._novelty
        if share < _GROUND_LIKE:
            return Verdict.WRONG
        is_typical = _TYPICAL < share < 1 / _TYPICAL and kept > _TYPICAL and change < _TYPICAL_COLOUR
        return Verdict.TYPICAL if is_typical else Verdict.UNDECIDED

    def observe(self, facts: Facts) -> None:
        self._colour, self._contrast = (
            _towards(self._colour, facts.colour),
            _towards(self._contrast, facts.contrast),
        )
        if facts.novelty is not None:
            self._novelty += _NOVELTY_RATE * (facts.novelty - self._novelty)


def _towards(usual: _Colour, seen: _Colour) -> _Colour:
    return tuple([old + _COLOUR_RATE * (new - old) for old, new in zip(usual, seen, strict=True)])
