"""The adaptive search for one target: what to ask the network, and what to make of its answers."""

import copy
import math
from typing import NamedTuple

from tracker_core.geometry import Box, Frame, Point
from tracker_core.scene.background import SamplingClock, Window
from tracker_core.scene.camera import CameraMotion
from tracker_core.scene.liveliness import Liveliness
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import Match, Peak, probability
from tracker_core.tracking.matching.queries import Query, Template, View
from tracker_core.tracking.results import State, Step, Trace
from tracker_core.tracking.search import partition
from tracker_core.tracking.search.belief import Belief
from tracker_core.tracking.search.habit import Facts, Habit, Verdict
from tracker_core.tracking.search.leads import Leads
from tracker_core.tracking.search.memory import Checkpoint, Memory
from tracker_core.tracking.search.motion import Motion
from tracker_core.tracking.search.outline import Outline

_LEARN_EVERY, _HURRIED_LEARN_EVERY = 8, 2
_HITS_BEFORE_LEARNING, _HITS_BEFORE_GLANCING = 3, 2
_UNSTEADY_SCALE = 0.08
_MISSES_BEFORE_ROLLING_BACK, _FURTHEST_ROLL_BACK = 4, 40
_SEARCH_EVERY = 3
"""Frames, once a loss has lasted. It keeps a lost target's cost bounded, and low."""
_SEARCH_SIGMAS = 5
_TURNS = [math.radians(degrees) for degrees in (30, -30, 60, -60, 30, -30, 90, -90, 45, -45, 135, -135, 180)]
_SMALLEST_TURNING = 9
"""A smaller target looks much the same whichever way it points."""
_LARGEST_LEAD = 17
"""A larger target is told by its looks, and what keeps step with it is often its own wake."""
_HABITS_WORD, _ANCHORS_WORD = 1.5, 4.0
"""The logits that each adds to a peak that it knows."""
_LOST_AT_EXTENTS = 3
"""A prediction whose deviation is this many times the target's size is no longer worth a box."""


class _Sighting(NamedTuple):
    evidence: float
    peak: Peak
    query: Query
    match: Match
    facts: Facts


class Follower:
    """Each frame: `begin`; `glance`, `judge`, and `wider_queries` with `judge` again, until it `is_seen`;
    `finish`; then `remember`."""

    def __init__(self, matcher: Matcher, index: int, query: Query, match: Match) -> None:
        """From the network's answer on the first box itself."""
        self._matcher, self._settings = matcher, matcher.method.settings
        self._index, self.asked, self.view = index, (query, match), query.view
        self._prediction = self.estimate = box = query.near
        self.wants_template = False
        frame, middle = query.view.frame, len(match.logits) // 2
        self._camera = CameraMotion(frame, box) if self._settings.camera_motion else None
        self._camera_manner, self._liveliness = Liveliness(), 0.0
        self._motion = Motion(box.centre, box.extent)
        self._covariance = self._motion.covariance
        self._outline = Outline(
            frame, box, match.box_at(middle, middle), matcher.size_rate, regresses=matcher.regresses
        )
        self._belief, self._habit = Belief(matcher.method.threshold), Habit(Facts.of(self.view, match, box))
        self._clock = SamplingClock()
        self._search, self._leads = partition.PartitionSearch(), Leads()
        self._look = self._clean_look = self._checkpoint(query.template)
        self._memory = Memory(self._look)
        self._best: _Sighting | None = None
        self._hint: _Sighting | None = None
        """The best peak that is too weak to be believed without the anchor."""
        self._misses = self._hits = self._rings = 0
        self._last_sweep: tuple[int, float] | None = None
        self._sampled = False

    @property
    def is_steady(self) -> bool:
        """Whether the target is likely to be within a glance of the prediction."""
        return self._hits >= _HITS_BEFORE_GLANCING

    @property
    def is_seen(self) -> bool:
        return self._best is not None

    def start(self) -> Step:
        return self._step(1.0, State.MANUAL)

    def begin(self, index: int, frame: Frame) -> Query:
        self._index, self._rings = index, 0
        offset = self.view.offset
        if self._camera:
            offset = self._camera.advance(frame, self.estimate)
            self._liveliness = self._camera_manner.observe(offset, self.estimate)
        self.view = View(frame, offset, self.view.background)
        if self._misses == _MISSES_BEFORE_ROLLING_BACK:
            self._roll_back()
        # The latest look may be spoilt by a cover's edge, and the clean one outdated by a turn: try each.
        takes_turn = self._misses >= _MISSES_BEFORE_ROLLING_BACK and self._misses % 2 == 0
        self._look = self._clean_look if takes_turn else self._memory.latest
        if not self._settings.kalman:
            self._motion = Motion(self._motion.place, self.estimate.extent)
        self._motion.predict(self._liveliness)
        self._covariance = self._motion.covariance
        x, y = self._motion.place
        self._prediction = Box.around((x + offset[0], y + offset[1]), self.estimate.w, self.estimate.h)
        sweeps = self._settings.multi_scale and not self._misses and self._sweep_is_due()
        if sweeps:
            self._last_sweep = index, self.estimate.extent
        return Query(self.view, self._look.template, self._prediction, sweeps)

    def coast(self, index: int) -> Step:
        """Over a frame that cannot be read. That is no miss: nothing is known against the target."""
        self._index, self._rings = index, 0
        self._motion.predict(self._liveliness)
        (x, y), offset = self._motion.place, self.view.offset
        self._prediction = self.estimate = Box.around(
            (x + offset[0], y + offset[1]), self.estimate.w, self.estimate.h
        )
        return self._step(
            0, State.PREDICTED if self._in_frame(self.estimate) else State.LOST, may_sample=False
        )

    def glance(self, query: Query, match: Match) -> None:
        """It settles the frame only if it leaves no doubt."""
        if (peak := match.inner_peak()) and peak.logit >= self._belief.sure_logit:
            self._weigh(peak, query, match, self._belief.sure_logit)

    def judge(self, query: Query, match: Match) -> None:
        if not self._rings and not query.template.turn:
            self.asked = query, match
        lowest = self._belief.lowest_logit(self._misses, self._liveliness)
        for peak in match.peaks(self._belief.faintest_hint):
            self._weigh(peak, query, match, lowest)

    def wider_queries(self) -> list[Query]:
        """The prediction again with the template turned, and the partition search."""
        if self._best:
            return []
        looks = [self._look.template]
        if self._misses and self.estimate.extent >= _SMALLEST_TURNING:
            looks.append(self._matcher.turned(looks[0], _TURNS[(self._misses - 1) % len(_TURNS)]))
        queries = [Query(self.view, look, self._prediction, sweep=False) for look in looks[1:]]
        if not self._settings.partition_search:
            return queries
        height, width = self.view.frame.shape[:2]
        reach = partition.reach(self._matcher.profile, self._prediction)
        distance = min(_SEARCH_SIGMAS * self._motion.spread, max(width, height))
        self._rings = partition.rings_to_cover(distance, reach)
        if not self._rings or (self._misses > 1 and self._misses % _SEARCH_EVERY):
            return queries
        boxes = self._search.next_boxes(self._prediction, reach, self._rings, width, height)
        return queries + [Query(self.view, look, box, sweep=False) for box in boxes for look in looks]

    def finish(self) -> Step:
        step = self._seen(self._best) if self._best else self._recognised() or self._missed()
        self._best = self._hint = None
        return step

    def remember(self, recent: Template | None) -> None:
        """`recent` is cut from this frame at `estimate`, if `wants_template` asked for it."""
        if recent is not None:
            self._memory.add(self._checkpoint(self._memory.first.template.refreshed(recent)))
        if self._sampled:
            frame, offset, background = self.view
            window = Window.of(frame, offset, self.estimate, self._matcher.profile)
            self.view = View(frame, offset, background.plus(window))

    def _weigh(self, peak: Peak, query: Query, match: Match, lowest: float) -> None:
        box = Box.around(self._outline.placed(peak.box), self.estimate.w, self.estimate.h)
        facts = Facts.of(self.view, match, box)
        verdict = Verdict.UNDECIDED if self._liveliness else self._habit.verdict(facts)
        if verdict is Verdict.WRONG or not self._in_frame(box):
            return
        logit = peak.logit + _HABITS_WORD * (verdict is Verdict.TYPICAL)
        place = self._on_ground(box.centre)
        if self._misses and not self._liveliness and box.extent < _LARGEST_LEAD:
            logit += self._leads.word(place, self._misses, self._motion.velocity, box.extent)
        distance = self._motion.squared_distance(place)
        evidence = self._belief.evidence(
            logit, distance, self._motion, self.estimate.extent, self._liveliness, self._misses
        )
        if logit >= lowest and evidence > (self._best.evidence if self._best else 0):
            self._best = _Sighting(evidence, peak, query, match, facts)
        elif evidence > (self._hint.evidence if self._hint else -_ANCHORS_WORD):
            self._hint = _Sighting(evidence, peak, query, match, facts)

    def _seen(self, sighting: _Sighting) -> Step:
        _, peak, query, match, facts = sighting
        turn, is_sure = query.template.turn, peak.logit >= self._belief.sure_logit
        self._outline.turn(turn)
        box = self._outline.fit(
            self.view.frame, peak.box, self._motion.velocity, self._liveliness, is_sure=is_sure
        )
        self._take(box, (query, match))
        is_clear = self._belief.observe(peak.logit)
        if is_clear:
            self._habit.observe(facts)
        # A confidence that fades while the anchor holds is a turn or a change of light, and not a cover.
        wait = _LEARN_EVERY if is_clear and not self._liveliness else _HURRIED_LEARN_EVERY
        is_due = self._hits >= _HITS_BEFORE_LEARNING and self._since(self._look.frame) >= wait
        self.wants_template = bool(turn) or (is_due and (is_clear or self._outline.is_vouched_for))
        return self._step(probability(peak.logit), State.TRACKED)

    def _recognised(self) -> Step | None:
        """By the anchor, at a weak peak or straight after the last sighting."""
        if self._hint:
            _, peak, query, match, _ = self._hint
            near, asked, score = self._outline.placed(peak.box), (query, match), probability(peak.logit)
        elif self._misses == 0:
            near, asked, score = self._prediction.centre, self.asked, self._score_at_prediction()
        else:
            return None
        box = self._outline.recognise(self.view.frame, near, asked[0].template.turn, self._liveliness)
        if box is None or not self._in_frame(box):
            return None
        self._take(box, asked)
        self.wants_template = True
        return self._step(score, State.TRACKED)

    def _take(self, box: Box, asked: tuple[Query, Match]) -> None:
        self._misses, self._hits, self.estimate, self.asked = 0, self._hits + 1, box, asked
        self._memory.forget_after(self._look)
        self._leads.clear()
        self._motion.correct(self._on_ground(box.centre))

    def _missed(self) -> Step:
        self._misses, self._hits, self.wants_template = self._misses + 1, 0, False
        self.estimate = box = self._prediction
        known = self._settings.kalman and self._motion.spread < _LOST_AT_EXTENTS * box.extent
        return self._step(
            self._score_at_prediction(), State.PREDICTED if known and self._in_frame(box) else State.LOST
        )

    def _score_at_prediction(self) -> float:
        logits = self.asked[1].logits
        middle = len(logits) // 2
        return probability(float(logits[middle - 1 : middle + 2, middle - 1 : middle + 2].max()))

    def _roll_back(self) -> None:
        """A target slides under cover bit by bit, and its last sightings understate its speed and size."""
        trail = self._memory.back_to_the_open(self._motion.place, max(self.estimate.w, self.estimate.h))
        self._clean_look = trail[-1]
        # The first checkpoint knows no speed, and an old one would only add uncertainty.
        usable = [
            c for c in trail if c is not self._memory.first and self._since(c.frame) <= _FURTHEST_ROLL_BACK
        ]
        if usable and self._settings.kalman and self._liveliness < 0.5:
            self._motion, self._outline = usable[-1].motion.copy(), copy.copy(usable[-1].outline)
            for _ in range(self._since(usable[-1].frame) - 1):
                self._motion.predict()
            self.estimate = Box.around(self.estimate.centre, *self._outline.size)

    def _checkpoint(self, template: Template) -> Checkpoint:
        return Checkpoint(self._index, template, self._motion.copy(), copy.copy(self._outline))

    def _sweep_is_due(self) -> bool:
        if self._matcher.profile.glance_size and not self.is_steady:
            return False  # Nine whole searches cost as much as fifty glances.
        if self._last_sweep is None:
            return True
        frame, extent = self._last_sweep
        is_unsteady = abs(math.log(self.estimate.extent / extent)) > _UNSTEADY_SCALE
        return is_unsteady or self._since(frame) >= self._matcher.profile.sweep_every

    def _step(self, score: float, state: State, *, may_sample: bool = True) -> Step:
        offset, query = self.view.offset, self.asked[0]
        has_cue = may_sample and self._settings.background_cue and self._matcher.profile.is_compact
        # What hides a target may soon be gone, so while it does the windows are renewed only for new ground.
        stride = self._matcher.profile.search_side(*self.estimate[2:]) if self._misses else None
        self._sampled = has_cue and self._clock.strikes(self._index, self.estimate, offset, stride)
        trace = Trace(
            offset=offset,
            prediction=self._prediction,
            velocity=self._motion.velocity,
            covariance=self._covariance,
            looked_at=query.near.centre,
            estimate=self.estimate,
            template_frame=self._look.frame,
            rings=self._rings,
            swept=query.sweep,
            sampled=self._sampled,
            template_turn=query.template.turn,
        )
        return Step(self._index, None if state is State.LOST else self.estimate, score, state, trace)

    def _since(self, frame: int) -> int:
        return abs(self._index - frame)

    def _in_frame(self, box: Box) -> bool:
        (x, y), (height, width) = box.centre, self.view.frame.shape[:2]
        return 0 <= x <= width and 0 <= y <= height

    def _on_ground(self, place: Point) -> Point:
        return place[0] - self.view.offset[0], place[1] - self.view.offset[1]
