"""The adaptive search for one target: what to ask the network, and what to believe of its answers."""

import math
from collections import deque
from typing import NamedTuple

from tracker_core.geometry import Box, Image, Point
from tracker_core.scene.background import Background, SamplingClock, Window
from tracker_core.scene.camera import CameraMotion
from tracker_core.tracking import partition
from tracker_core.tracking.matcher import Matcher, Query, Template, View
from tracker_core.tracking.matches import Match, Peak, probability
from tracker_core.tracking.motion import Motion
from tracker_core.tracking.outline import Outline
from tracker_core.tracking.results import State, Step, Trace

F = dict(
    nu=6.0,
    slack=2.5,
    beta=1.0,
    learn=8,
    sure=0.0,
    sweep=8,
    thr=0.0,
    lost=3.0,
    back=3,
    depth=2,
    fade=0.0,
    drop=99,
    cap=3.0,
    capx=0.1,
)


class _Sighting(NamedTuple):
    evidence: float
    peak: Peak
    match: Match


class _Checkpoint(NamedTuple):
    """What was known on a confident frame."""

    frame: int
    template: Template
    motion: Motion
    size: tuple[float, float]


class Follower:
    """Each frame: `begin` and `judge`; `wider_queries` and `judge` again; `finish`; then `remember`."""

    def __init__(self, matcher: Matcher, index: int, frame: Image, box: Box, template: Template) -> None:
        self._matcher, self._settings = matcher, matcher.method.settings
        self._threshold = math.log(matcher.method.threshold / (1 - matcher.method.threshold)) + F["thr"]
        self._first_template = template
        self._index = index
        self._prediction = self.estimate = box
        self.view = View(frame, (0.0, 0.0), Background())
        self._camera = CameraMotion(frame, box) if self._settings.camera_motion else None
        self._motion = Motion(box.centre, box.extent)
        self._covariance = self._motion.covariance
        self._clock = SamplingClock()
        self._search = partition.PartitionSearch()
        self._checkpoints = deque(
            [_Checkpoint(index, template, self._motion.copy(), box[2:])], maxlen=int(F["depth"])
        )
        self._best: _Sighting | None = None
        self._age = self._misses = self._hits = self._rings = 0
        self._swept = self._sampled = self.wants_template = False
        self._usual = None

    def first_query(self) -> Query:
        return self._query(self.estimate)

    def start(self, match: Match) -> Step:
        self.match = match
        middle = len(match.logits) // 2
        self._outline = Outline(
            self.view.frame, self.estimate, match.box_at(middle, middle), self._matcher.size_rate
        )
        return self._step(1.0, State.MANUAL)

    def begin(self, index: int, frame: Image) -> Query:
        self._index, self._best, self._rings = index, None, 0
        self._age += 1
        offset = self._camera.advance(frame, self.estimate) if self._camera else self.view.offset
        self.view = View(frame, offset, self.view.background)
        if not self._settings.kalman:
            self._motion = Motion(self._motion.place, self.estimate.extent)
        elif self._misses == F["back"]:
            self._roll_back()
        self._motion.predict()
        self._covariance = self._motion.covariance
        x, y = self._motion.place
        self._prediction = Box.around((x + offset[0], y + offset[1]), self.estimate.w, self.estimate.h)
        self._swept = self._settings.multi_scale and self._age % F["sweep"] == 1 and not self._misses
        return self._query(self._prediction, self._swept)

    def judge(self, match: Match) -> None:
        if not self._rings:
            self.match = match
        for peak in match.peaks(self._threshold):
            evidence = (
                min(peak.logit, self._threshold + F["cap"] + F["capx"] * self.estimate.extent)
                + 0.01 * peak.logit
                - self._implausibility(peak.box)
            )
            to_beat = self._best.evidence if self._best else self._threshold - F["slack"]
            if evidence > to_beat and self._in_frame(peak.box):
                self._best = _Sighting(evidence, peak, match)

    def wider_queries(self) -> list[Query]:
        if self._best or not self._settings.partition_search:
            return []
        height, width = self.view.frame.shape[:2]
        reach = partition.reach(self._matcher.profile, self._prediction)
        self._rings = partition.rings_to_cover(min(5 * self._motion.spread, max(width, height)), reach)
        boxes = self._search.next_boxes(self._prediction, reach, self._rings, width, height)
        return [self._query(box) for box in boxes]

    def finish(self) -> Step:
        return self._seen(self._best) if self._best else self._missed()

    def remember(self, recent: Template | None) -> None:
        """`recent` is cut from this frame at `estimate`, if `wants_template` asked for it."""
        if recent is not None:
            template = self._first_template.refreshed(recent)
            self._checkpoints.append(
                _Checkpoint(self._index, template, self._motion.copy(), self.estimate[2:])
            )
        if self._sampled:
            window = Window.of(self.view.frame, self.view.offset, self.estimate, self._matcher.profile)
            self.view.background.add(window)

    def _seen(self, sighting: _Sighting) -> Step:
        _, peak, self.match = sighting
        self._swept = self._swept and not self._rings
        self.estimate = self._outline.fit(self.view.frame, peak.box)
        self._usual = peak.logit if self._usual is None else self._usual + 0.04 * (peak.logit - self._usual)
        fade = max(self._usual - peak.logit - 1, 0)
        self._motion.correct(self._on_ground(self.estimate.centre), 1 + F["fade"] * fade**2)
        self._misses, self._hits = 0, self._hits + 1
        due = abs(self._index - self._checkpoints[-1].frame) >= F["learn"]
        self.wants_template = (
            due and self._hits >= 3 and peak.logit > self._threshold + F["sure"] and fade < F["drop"]
        )
        return self._step(probability(peak.logit), State.TRACKED)

    def _missed(self) -> Step:
        self._misses, self._hits, self.wants_template = self._misses + 1, 0, False
        self.estimate = box = self._prediction
        known = self._settings.kalman and self._motion.spread < F["lost"] * box.extent and self._in_frame(box)
        middle = len(self.match.logits) // 2
        at_prediction = self.match.logits[middle - 1 : middle + 2, middle - 1 : middle + 2]
        return self._step(probability(float(at_prediction.max())), State.PREDICTED if known else State.LOST)

    def _roll_back(self) -> None:
        """A target slides under cover bit by bit, and its last sightings understate its speed and spoil
        its template. Go on from before them."""
        earlier = self._checkpoints[0]
        if (
            earlier.template is self._first_template
            or abs(self._index - earlier.frame) > (F["depth"] + 1) * F["learn"] + F["back"]
        ):
            return
        self._checkpoints = deque([earlier], maxlen=int(F["depth"]))
        self._motion = earlier.motion.copy()
        for _ in range(abs(self._index - earlier.frame) - 1):
            self._motion.predict()
        self.estimate = Box.around(self.estimate.centre, *earlier.size)

    def _step(self, score: float, state: State) -> Step:
        offset = self.view.offset
        self._sampled = self._settings.background_cue and self._clock.strikes(
            self._index, self.estimate, offset
        )
        trace = Trace(
            offset,
            self._prediction,
            self._covariance,
            self.match.region.centre,
            self.estimate,
            self._checkpoints[-1].frame,
            self._rings,
            self._swept,
            self._sampled,
        )
        return Step(self._index, None if state is State.LOST else self.estimate, score, state, trace)

    def _implausibility(self, box: Box) -> float:
        distance = self._motion.squared_distance(self._on_ground(self._outline.placed(box)))
        widening = 2 * math.log(self._motion.spread / self._motion.steady_spread)
        return (F["nu"] + 2) / 2 * math.log1p(distance / F["nu"]) + F["beta"] * max(widening - 2, 0)

    def _query(self, near: Box, sweep: bool = False) -> Query:
        return Query(self.view, self._checkpoints[-1].template, near, sweep)

    def _in_frame(self, box: Box) -> bool:
        (x, y), (height, width) = box.centre, self.view.frame.shape[:2]
        return 0 <= x <= width and 0 <= y <= height

    def _on_ground(self, place: Point) -> Point:
        return place[0] - self.view.offset[0], place[1] - self.view.offset[1]
