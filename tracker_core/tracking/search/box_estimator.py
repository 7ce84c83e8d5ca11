"""From the network's boxes, which are noisy and of its own tightness, to a steady box like the person's."""

import math

from tracker_core.geometry import Box, Frame, Point
from tracker_core.tracking.search.aligner import Pose, TemplateAligner
from tracker_core.tracking.search.shape import turned_size

_MARGIN_KEPT = 0.8
"""The share of the first box's looseness that later boxes keep. The rest may be the network's own error."""
_DIAGONAL_PULL, _DIAGONAL_RATE = 0.03, 0.003
_SHIFT_MEMORY = 0.9
_GREATEST_CHANGE = 6
_SMALLEST_EXTENT = 15
"""Below this a box holds more ground than target, and the network alone does better."""
_HOLDS, _VOUCHES, _UNCHANGED = 0.6, 0.88, 0.92
"""Correlations: for the aligner to keep the box's size, to be a sighting by itself, and to learn nothing."""
_TRUSTED, _LIVELY_TRUST = (0.82, 0.93), 0.25
"""Correlations from no say in the box's place to all of it, and how much lower they are under a lively
camera. Trusted sooner, a stretch of wake or of road passes for the target."""
_AGREEMENT = 0.3
"""How far the aligner may be from the network's answer, as a share of the box's longer side."""
_HEEDED_PLACE = 0.5
"""How far the aligner's look moves to the network's middle when it learns, times its mismatch."""
_LEARNING, _LIVELY_LEARNING, _LEARN_EVERY = 0.2, 0.4, 3
_FULL_TURN, _NETWORKS_SHARE = 0.8, 0.5
"""Once a thing has turned this far, in radians, the network has this share in its box's size."""
_SLOWEST, _FITS_BEFORE_COURSE = 0.15, 6
_COURSE_SLANT, _COURSE_RATE = 0.6, 0.1


class BoxEstimator:
    """Estimates the box's size, and refines its place, from the network's output."""

    _aligner: TemplateAligner | None
    _pose: Pose

    def __init__(
        self, frame: Frame, first: Box, as_network_saw_it: Box, rate: float, *, regresses: bool
    ) -> None:
        self._first, self._rate, self._regresses = first, rate, regresses
        self.size = first.w, first.h
        self._diagonal = math.hypot(first.w, first.h)
        tightness = as_network_saw_it.extent / first.extent
        self._looseness = min(max(tightness**-_MARGIN_KEPT, 0.7), 1.4)
        self._shift = 0.0, 0.0
        self._fits = 0
        self._first_course: float | None = None
        self._renew_aligner(frame, first)

    @property
    def can_align(self) -> bool:
        return self._aligner is not None

    @property
    def is_vouched_for(self) -> bool:
        """Whether the last box held the very pixels of the aligner."""
        return self._pose.ncc >= _VOUCHES

    def placed(self, measured: Box) -> Point:
        """Where the person's box would be centred, going by the frames before."""
        return measured.moved(*self._shift).centre

    def turn(self, angle: float) -> None:
        if angle:
            self._pose = self._pose._replace(turn=self._pose.turn + angle)

    def hold(self, frame: Frame, place: Point, liveliness: float) -> Box:
        """The box at a place where the network is too unsure to measure a size."""
        self._pose = self.aligned(frame, place, liveliness) or self._pose._replace(ncc=0.0)
        return Box.around(place, *self.size)

    def fit(self, frame: Frame, measured: Box, velocity: Point, liveliness: float, *, is_sure: bool) -> Box:
        """Only a sure sighting teaches the aligner."""
        self._fits += 1
        placed = self.placed(measured)
        if self._aligner and (pose := self.aligned(frame, placed, liveliness)):
            return self._by_aligner(frame, self._aligner, pose, measured, liveliness, is_sure)
        self._shift = _SHIFT_MEMORY * self._shift[0], _SHIFT_MEMORY * self._shift[1]
        self._pose = self._pose._replace(ncc=0.0)
        w, h = _towards(self.size, self._loosened(measured), self._rate)
        if not self._regresses and not liveliness and (turned := self._by_course(velocity)):
            w, h = _towards((w, h), turned, _COURSE_RATE)
        # Seen from orbit, a thing that turns changes its box's shape but hardly its diagonal. Without
        # this pull, a box that has taken in some wake widens the crop, and so takes in more.
        pull = (self._diagonal / math.hypot(w, h)) ** (_DIAGONAL_PULL * (1 - liveliness))
        self._diagonal *= (math.hypot(w, h) / self._diagonal) ** _DIAGONAL_RATE
        box = self._sized(placed, (w * pull, h * pull))
        if is_sure and self._aligner and liveliness:
            self._renew_aligner(frame, box)
        return box

    def aligned(self, frame: Frame, near: Point, liveliness: float, turn: float = 0) -> Pose | None:
        if self._aligner is None:
            return None
        pose = self._aligner.align(
            frame, self._pose._replace(centre=near, turn=self._pose.turn + turn), liveliness
        )
        holds = pose.ncc >= _HOLDS and math.dist(pose.centre, near) < _AGREEMENT * max(self.size)
        return pose if holds else None

    def _by_aligner(
        self,
        frame: Frame,
        aligner: TemplateAligner,
        pose: Pose,
        measured: Box,
        liveliness: float,
        is_sure: bool,
    ) -> Box:
        low, high = (each - _LIVELY_TRUST * liveliness for each in _TRUSTED)
        trust = min(max((pose.ncc - low) / (high - low), 0), 1)
        (seen_x, seen_y), kept = measured.centre, (1 - trust) * _SHIFT_MEMORY
        dx, dy = (
            trust * (own - seen) + kept * shift
            for own, seen, shift in zip(pose.centre, measured.centre, self._shift, strict=True)
        )
        self._shift, x, y = (dx, dy), seen_x + dx, seen_y + dy
        self._pose = pose = pose._replace(centre=(x, y))
        if is_sure and (liveliness or (pose.ncc < _UNCHANGED and self._fits % _LEARN_EVERY == 0)):
            heed = _HEEDED_PLACE * (1 - pose.ncc)
            centre = x + heed * (seen_x - x), y + heed * (seen_y - y)
            share = _LEARNING + liveliness * (_LIVELY_LEARNING - _LEARNING)
            self._aligner = aligner.having_seen(frame, pose._replace(centre=centre), share, liveliness)
        share = _NETWORKS_SHARE * min(abs(pose.turn) / _FULL_TURN, 1) * self._regresses
        goal = _towards(aligner.size(pose), self._loosened(measured), share)
        box = self._sized(pose.centre, _towards(self.size, goal, 0.3 + 0.7 * liveliness))
        self._diagonal = math.hypot(*self.size)
        return box

    def _by_course(self, velocity: Point) -> tuple[float, float] | None:
        """For a network that measures no shape: what is under way points where it goes."""
        if self._fits < _FITS_BEFORE_COURSE or math.hypot(*velocity) < _SLOWEST:
            return None
        course = math.atan2(velocity[1], velocity[0])
        if self._first_course is None:
            self._first_course = course
        return turned_size(
            *self._first[2:], _COURSE_SLANT * math.sin(2 * self._first_course), course - self._first_course
        )

    def _renew_aligner(self, frame: Frame, box: Box) -> None:
        aligner = TemplateAligner(box, frame) if self._first.extent >= _SMALLEST_EXTENT else None
        self._aligner, self._pose = (
            aligner if aligner and aligner.is_usable else None,
            Pose(box.centre, ncc=0.0),
        )

    def _loosened(self, measured: Box) -> tuple[float, float]:
        return measured.w * self._looseness, measured.h * self._looseness

    def _sized(self, centre: Point, size: tuple[float, float]) -> Box:
        low, high = min(self._first[2:]) / _GREATEST_CHANGE, max(self._first[2:]) * _GREATEST_CHANGE
        self.size = min(max(size[0], low), high), min(max(size[1], low), high)
        return Box.around(centre, *self.size)


def _towards(size: tuple[float, float], goal: tuple[float, float], share: float) -> tuple[float, float]:
    return size[0] * (goal[0] / size[0]) ** share, size[1] * (goal[1] / size[1]) ** share
