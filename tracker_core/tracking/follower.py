"""The adaptive search for one target: what to ask the network, and what to make of its answers."""

import math
from typing import NamedTuple

from tracker_core.geometry import Box, Image, Point
from tracker_core.scene.background import Background, SamplingClock, Window
from tracker_core.scene.camera import CameraMotion
from tracker_core.tracking import partition
from tracker_core.tracking.belief import Belief
from tracker_core.tracking.matcher import Matcher, Query, Template, View
from tracker_core.tracking.matches import Match, Peak, probability
from tracker_core.tracking.memory import Checkpoint, Memory
from tracker_core.tracking.motion import Motion
from tracker_core.tracking.outline import Outline
from tracker_core.tracking.results import State, Step, Trace

_LEARN_EVERY, _HITS_BEFORE_LEARNING = 8, 3
_UNSTEADY_SCALE = 0.04
_MISSES_BEFORE_ROLLING_BACK, _FURTHEST_ROLL_BACK = 4, 40
_SEARCH_EVERY = 3
"""Frames, once a loss has lasted. It keeps a lost target at about twice the cost of a seen one."""
_SEARCH_SIGMAS = 5
_LOST_AT_EXTENTS = 3
"""A prediction whose deviation is this many times the target's size is no longer worth a box."""


class _Sighting(NamedTuple):
    evidence: float
    peak: Peak
    match: Match


class Follower:
    """Each frame: `begin` and `judge`; `wider_queries` and `judge` again; `finish`; then `remember`."""

    def __init__(self, matcher: Matcher, index: int, frame: Image, box: Box, template: Template) -> None:
        self._matcher, self._settings = matcher, matcher.method.settings
        self._index = index
        self._prediction = self.estimate = box
        self.view = View(frame, (0.0, 0.0), Background())
        self.wants_template = False
        self._camera = CameraMotion(frame, box) if self._settings.camera_motion else None
        self._motion = Motion(box.centre, box.extent)
        self._covariance = self._motion.covariance
        self._belief = Belief(matcher.method.threshold)
        self._clock = SamplingClock()
        self._search = partition.PartitionSearch()
        self._look = self._clean_look = Checkpoint(index, template, self._motion.copy(), (box.w, box.h))
        self._memory = Memory(self._look)
        self._best: _Sighting | None = None
        self._misses = self._hits = self._rings = 0
        self._last_sweep: tuple[int, float] | None = None
        self._swept = self._sampled = False

    def first_query(self) -> Query:
        return self._query(self.estimate)

    def start(self, match: Match) -> Step:
        self.match, middle = match, len(match.logits) // 2
        self._outline = Outline(
            self.view.frame, self.estimate, match.box_at(middle, middle), self._matcher.size_rate
        )
        return self._step(1.0, State.MANUAL)

    def begin(self, index: int, frame: Image) -> Query:
        self._index, self._best, self._rings = index, None, 0
        offset = self._camera.advance(frame, self.estimate) if self._camera else self.view.offset
        self.view = View(frame, offset, self.view.background)
        if self._misses == _MISSES_BEFORE_ROLLING_BACK:
            self._roll_back()
        # The latest look may be spoilt by a cover's edge, and the clean one outdated by a turn: try each.
        takes_turn = self._misses >= _MISSES_BEFORE_ROLLING_BACK and self._misses % 2 == 0
        self._look = self._clean_look if takes_turn else self._memory.latest
        if not self._settings.kalman:
            self._motion = Motion(self._motion.place, self.estimate.extent)
        self._motion.predict()
        self._covariance = self._motion.covariance
        x, y = self._motion.place
        self._prediction = Box.around((x + offset[0], y + offset[1]), self.estimate.w, self.estimate.h)
        self._swept = self._settings.multi_scale and not self._misses and self._sweep_is_due()
        if self._swept:
            self._last_sweep = index, self.estimate.extent
        return self._query(self._prediction, self._swept)

    def judge(self, match: Match) -> None:
        if not self._rings:
            self.match = match
        for peak in match.peaks(self._belief.lowest_logit(self._misses)):
            distance = self._motion.squared_distance(self._on_ground(self._outline.placed(peak.box)))
            evidence = self._belief.evidence(peak.logit, distance, self._motion, self.estimate.extent)
            if evidence > (self._best.evidence if self._best else 0) and self._in_frame(peak.box):
                self._best = _Sighting(evidence, peak, match)

    def wider_queries(self) -> list[Query]:
        if self._best or not self._settings.partition_search:
            return []
        height, width = self.view.frame.shape[:2]
        reach = partition.reach(self._matcher.profile, self._prediction)
        distance = min(_SEARCH_SIGMAS * self._motion.spread, max(width, height))
        self._rings = partition.rings_to_cover(distance, reach)
        if self._misses > 1 and self._misses % _SEARCH_EVERY:
            return []
        boxes = self._search.next_boxes(self._prediction, reach, self._rings, width, height)
        return [self._query(box) for box in boxes]

    def finish(self) -> Step:
        return self._seen(self._best) if self._best else self._missed()

    def remember(self, recent: Template | None) -> None:
        """`recent` is cut from this frame at `estimate`, if `wants_template` asked for it."""
        box = self.estimate
        if recent is not None:
            template = self._memory.first.template.refreshed(recent)
            self._memory.add(Checkpoint(self._index, template, self._motion.copy(), (box.w, box.h)))
        if self._sampled:
            self.view.background.add(Window.of(self.view.frame, self.view.offset, box, self._matcher.profile))

    def _seen(self, sighting: _Sighting) -> Step:
        _, peak, self.match = sighting
        self._swept = self._swept and not self._rings
        self._misses, self._hits = 0, self._hits + 1
        self._memory.forget_after(self._look)
        self.estimate = self._outline.fit(self.view.frame, peak.box)
        self._motion.correct(self._on_ground(self.estimate.centre))
        clear = self._belief.observe(peak.logit) and self._hits >= _HITS_BEFORE_LEARNING
        self.wants_template = clear and self._since(self._look.frame) >= _LEARN_EVERY
        return self._step(probability(peak.logit), State.TRACKED)

    def _missed(self) -> Step:
        self._misses, self._hits, self.wants_template = self._misses + 1, 0, False
        self.estimate = box = self._prediction
        known = self._settings.kalman and self._motion.spread < _LOST_AT_EXTENTS * box.extent
        middle = len(self.match.logits) // 2
        at_prediction = self.match.logits[middle - 1 : middle + 2, middle - 1 : middle + 2]
        state = State.PREDICTED if known and self._in_frame(box) else State.LOST
        return self._step(probability(float(at_prediction.max())), state)

    def _roll_back(self) -> None:
        """A target slides under cover bit by bit, and its last sightings understate its speed and size."""
        trail = self._memory.back_to_the_open(self._motion.place, max(self.estimate.w, self.estimate.h))
        self._clean_look = trail[-1]
        # The first checkpoint knows no speed, and an old one would only add uncertainty.
        usable = [
            c for c in trail if c is not self._memory.first and self._since(c.frame) <= _FURTHEST_ROLL_BACK
        ]
        if usable and self._settings.kalman:
            self._motion = usable[-1].motion.copy()
            for _ in range(self._since(usable[-1].frame) - 1):
                self._motion.predict()
            self.estimate = Box.around(self.estimate.centre, *usable[-1].size)

    def _sweep_is_due(self) -> bool:
        if self._last_sweep is None:
            return True
        frame, extent = self._last_sweep
        return (
            self._since(frame) >= self._matcher.profile.sweep_every
            or abs(math.log(self.estimate.extent / extent)) > _UNSTEADY_SCALE
        )

    def _step(self, score: float, state: State) -> Step:
        offset = self.view.offset
        has_cue = self._settings.background_cue and self._matcher.profile.is_compact
        self._sampled = has_cue and self._clock.strikes(self._index, self.estimate, offset)
        trace = Trace(
            offset=offset,
            prediction=self._prediction,
            velocity=self._motion.velocity,
            covariance=self._covariance,
            looked_at=self.match.region.centre,
            estimate=self.estimate,
            template_frame=self._look.frame,
            rings=self._rings,
            swept=self._swept,
            sampled=self._sampled,
        )
        return Step(self._index, None if state is State.LOST else self.estimate, score, state, trace)

    def _query(self, near: Box, sweep: bool = False) -> Query:
        return Query(self.view, self._look.template, near, sweep)

    def _since(self, frame: int) -> int:
        return abs(self._index - frame)

    def _in_frame(self, box: Box) -> bool:
        (x, y), (height, width) = box.centre, self.view.frame.shape[:2]
        return 0 <= x <= width and 0 <= y <= height

    def _on_ground(self, place: Point) -> Point:
        return place[0] - self.view.offset[0], place[1] - self.view.offset[1]
