"""The search for one target: where to ask the network, and how its answers extend the hypotheses."""

import math
from typing import NamedTuple

import numpy as np

from tracker_core.geometry import Box, Floats, Point
from tracker_core.ground.affine import IDENTITY, Affine, map_point
from tracker_core.ground.background import Background, Difference
from tracker_core.ground.frames import RegisteredFrame
from tracker_core.ground.local import LocalShift
from tracker_core.scene.background import SamplingClock, Window
from tracker_core.scene.liveliness import Liveliness
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import Match, probability
from tracker_core.tracking.matching.queries import Query, Template, View
from tracker_core.tracking.results import CLAIM_DELAY, Claim, State, Step, Trace
from tracker_core.tracking.search import partition
from tracker_core.tracking.search.box_estimator import BoxEstimator
from tracker_core.tracking.search.decisions import Decisions
from tracker_core.tracking.search.exclusion import Claims, Exclusion
from tracker_core.tracking.search.hypotheses import (
    FIRMNESS,
    NO_MEASUREMENT,
    PLACE,
    SIZE,
    VELOCITY,
    VISIBILITY,
    Evidence,
    Hypotheses,
    Visibility,
)
from tracker_core.tracking.search.measurements import (
    AppearanceModel,
    Contrast,
    Measurement,
    difference_peaks,
    distinct,
)
from tracker_core.tracking.search.motion import Interval
from tracker_core.tracking.search.parameters import SEARCH, WEIGHTS, sized
from tracker_core.tracking.search.rivals import Rivals
from tracker_core.tracking.search.templates import Look, Templates

_HITS_BEFORE_LEARNING = 3
_HITS_BEFORE_LOCAL_SEARCH = 2
_UNSTEADY_SCALE = 0.08
_TURNS = [math.radians(degrees) for degrees in (30, -30, 60, -60, 30, -30, 90, -90, 45, -45, 135, -135, 180)]


class _Passage(NamedTuple):
    """From one frame to a later one."""

    camera_step: Affine
    elapsed: float

    def after(self, earlier: "_Passage | None") -> "_Passage":
        if earlier is None:
            return self
        return _Passage(self.camera_step @ earlier.camera_step, self.elapsed + earlier.elapsed)


class TargetTracker:
    """Each frame: `begin`; the query's local search if it `is_steady`; unless that `settles` the frame, the
    query in whole and the `further_queries`; `finish` with the answers; then `remember`."""

    def __init__(
        self,
        matcher: Matcher,
        number: int,
        frame: RegisteredFrame,
        background: Background | None,
        query: Query,
        match: Match,
    ) -> None:
        """From the network's answer on the first box itself."""
        box = query.near
        self.number = number
        self._matcher = matcher
        self._settings = settings = matcher.method.settings
        self._weights = np.array(WEIGHTS[settings.tracker]).T * SEARCH.evidence_weight
        self._index = frame.number
        self.view = query.view
        self.asked = query, match
        self.estimate = self._prediction = box
        self.wants_template = False
        height, width = self.view.frame.shape[:2]
        self._frame = Box(0, 0, width, height)

        self._local = LocalShift(self.view.frame, box) if settings.camera_motion else None
        self._shake = Liveliness()
        self._liveliness = 0.0
        self._jumps = 0.0, 0.0
        self._repeats = 0.0
        self._cruised: _Passage | None = None
        self._pending: _Passage | None = None
        """What the filters have yet to be told of: up to the last frame, and from there to this one."""
        self._cruising_frames = 0
        """For which the local search alone may still decide."""
        self._clock = SamplingClock()
        self._is_sampled = False

        peak = match.peak_at(box.centre)
        difference = self._difference(frame, background, match)
        contrast = difference and Contrast.at(difference, box.centre, box.extent)
        self.appearance = AppearanceModel(
            matcher.method.threshold, Measurement(box.centre, peak, query, match, contrast)
        )
        self._boxes = BoxEstimator(
            self.view.frame, box, peak.box, matcher.size_rate, regresses=matcher.regresses
        )
        self._templates = Templates(Look(frame.number, query.template, box.centre))
        self._is_clear = self._is_urgent = False
        self._last_sweep: tuple[int, float] | None = None

        self._hypotheses = Hypotheses(box, SEARCH.hypotheses if settings.hypotheses else 1)
        self._decisions = Decisions(frame.number, revises=not settings.online)
        self._rivals = Rivals()
        self._exclusion = Exclusion(number, frame.number)
        self._partition = partition.PartitionSearch()
        self._covariance = self._hypotheses.filters.covariance(0, self._jitter)
        self._hits = 0
        self._rings = 0

    def start(self) -> Step:
        claim = Claim(self.estimate.centre, 1.0, 0.0, is_first=True)
        return Step(self._index, self.estimate, 1.0, State.MANUAL, self._trace(), claim=claim)

    def yield_to(self, claims: Claims) -> None:
        """Charge the hypotheses that took what another track holds more firmly."""
        if claims.frame == self._decisions.frame_ago(CLAIM_DELAY):
            then = self._hypotheses.paths[:, -CLAIM_DELAY]
            costs = self._exclusion.costs(claims, then, self._resolution)
            if costs is not None:
                self._hypotheses.penalise(costs)

    def skip(self, frame: RegisteredFrame) -> Step:
        """Pass over a frame that repeats the last, or that cannot be read."""
        self._index = frame.number
        self._rings = 0
        self._cruising_frames = 0
        if frame.is_repeat:
            self._repeats += frame.elapsed
            self._hypotheses.repeat()
        else:
            self._pending = _Passage(IDENTITY, frame.elapsed)
            self._predict()
            self._hypotheses.coast()
            self.estimate = self._prediction
        return self._step(None, may_sample=False)

    def begin(self, frame: RegisteredFrame) -> Query | None:
        """The query at the best prediction. None if the target is outside the picture."""
        self._index = frame.number
        self._rings = 0
        camera_step = self._follow_camera(frame)
        self._pending = _Passage(camera_step, frame.elapsed)
        if self._cruising_frames:
            vx, vy = (frame.elapsed * self._hypotheses.states[0, VELOCITY]).tolist()
            place = map_point(camera_step, self.estimate.moved(vx, vy).centre)
            self._prediction = Box.around(place, self.estimate.w, self.estimate.h)
        else:
            self._predict()
            if self._hypotheses.close_if_left(self._frame):
                return None
        sweeps = self._settings.multi_scale and self._sweep_is_due()
        if sweeps:
            self._last_sweep = frame.number, self.estimate.extent
        return Query(self.view, self._template, self._prediction, sweeps)

    @property
    def is_steady(self) -> bool:
        """Whether every hypothesis that matters puts the target in the middle of the search crop."""
        if self._cruising_frames:
            return True
        if self._hits < _HITS_BEFORE_LOCAL_SEARCH:
            return False
        states = self._hypotheses.states
        is_elsewhere = np.abs(states[:, PLACE] - states[0, PLACE]).max(axis=1) > self._resolution
        return bool(self._hypotheses.probabilities @ is_elsewhere < SEARCH.contender)

    def settles(self, match: Match) -> bool:
        """Whether a local search has found a clear peak where one was expected."""
        peak = match.inner_peak()
        if peak is None or not self.appearance.is_sure(peak):
            return False
        return math.dist(self._boxes.placed(peak.box), self._prediction.centre) < self._resolution

    def further_queries(self) -> list[Query]:
        """For the other hypotheses; and for a hidden target, its template turned and the partition search."""
        self._predict()
        hypotheses, box = self._hypotheses, self._prediction
        reach = partition.reach(self._matcher.profile, box)
        covered = [box.centre]
        for x, y, _, _ in hypotheses.states.tolist():
            is_covered = any(max(abs(x - cx), abs(y - cy)) < reach - self._resolution for cx, cy in covered)
            if not is_covered and self._is_in_reach((x, y)) and len(covered) <= SEARCH.further_crops:
                covered.append((x, y))
        boxes = [Box.around(place, box.w, box.h) for place in covered[1:]]
        queries = [Query(self.view, self._template, each, sweep=False) for each in boxes]
        if self._hits < _HITS_BEFORE_LEARNING and self._template is not self._templates.first.template:
            # The recent template may have been spoilt by the edge of a cover.
            queries.append(Query(self.view, self._templates.first.template, box, sweep=False))
        misses = int(hypotheses.misses[0])
        if misses and box.extent >= SEARCH.smallest_turning:
            turned = self._matcher.turned(self._template, _TURNS[(misses - 1) % len(_TURNS)])
            queries.append(Query(self.view, turned, box, sweep=False))
        if not misses or not self._settings.partition_search:
            return queries
        distance = min(SEARCH.partition_deviations * self._spread, max(self._frame))
        self._rings = partition.rings_to_cover(distance, reach)
        if not self._rings or (misses > 1 and misses % SEARCH.partition_every):
            return queries
        boxes = self._partition.next_boxes(box, reach, self._rings, int(self._frame.w), int(self._frame.h))
        return queries + [Query(self.view, self._template, each, sweep=False) for each in boxes]

    def finish(
        self, frame: RegisteredFrame, background: Background | None, answers: list[tuple[Query, Match]]
    ) -> Step:
        """The first answer is that at the best prediction."""
        if self._cruising_frames and (step := self._cruise(*answers[0])):
            return step
        self._predict()
        hypotheses = self._hypotheses
        measurements = self._measure(frame, background, answers)
        score = 0.0
        if answers:
            self.asked = answers[0]
            score = probability(answers[0][1].peak_at(self._prediction.centre).logit)
        self._rivals.look(is_whole=self._is_whole)
        evidence = self.weigh(measurements)
        taken = hypotheses.branch(evidence, self.estimate, self._frame, score)
        if self._settings.rivals:
            self._follow_rivals(evidence, 1 - taken, measurements)
        choice = int(hypotheses.taken[0])
        if choice == NO_MEASUREMENT:
            self._templates.reject()
            self._hits = 0
            self.estimate = Box.around(hypotheses.place(0), self.estimate.w, self.estimate.h)
            if not self._settings.kalman or self._spread > SEARCH.lost_spread * self.estimate.extent:
                latest = hypotheses.paths[:, -1, VISIBILITY]
                latest[latest == Visibility.HIDDEN.value] = Visibility.LOST.value
            return self._step(None)
        self._hits += 1
        self._take(measurements[choice], is_settled=taken[choice] > SEARCH.settled)
        if not self.appearance.is_typical(measurements[choice].peak) and not measurements[choice].ncc:
            # A weak peak is a poor guide to the place, so the prediction has its say.
            self.estimate = Box.around(hypotheses.place(0), self.estimate.w, self.estimate.h)
        if self._is_clear and self._hits > _HITS_BEFORE_LEARNING and hypotheses.is_decided:
            self._cruising_frames = self._frames_to_cruise()
        is_same = hypotheses.taken == choice
        hypotheses.paths[is_same, -1, PLACE] = self.estimate.centre
        hypotheses.paths[is_same, -1, SIZE] = self.estimate[2:]
        return self._step(
            Claim(self.estimate.centre, taken.item(choice), hypotheses.paths.item(0, -1, FIRMNESS))
        )

    def remember(self, recent: Template | None) -> None:
        """`recent` is cut from this frame at `estimate`, if `wants_template` asked for it."""
        (x, y), (dx, dy) = self.estimate.centre, self.view.offset
        if self._is_clear:
            self._templates.confirm(self._index, (x - dx, y - dy), self.estimate.extent)
        if recent is not None:
            self._templates.add(Look(self._index, recent, (x - dx, y - dy)), on_probation=not self._is_urgent)
        self._is_clear = self.wants_template = False
        if self._is_sampled:
            frame, offset, background = self.view
            window = Window.of(frame, offset, self.estimate, self._matcher.profile)
            self.view = View(frame, offset, background.plus(window))

    def _frames_to_cruise(self) -> int:
        if self._liveliness or not self._settings.kalman:
            return 0
        speed = math.hypot(*self._hypotheses.states[0, VELOCITY]) + self._spread / SEARCH.cruising_frames
        return min(int(SEARCH.cruising_travel * self.estimate.extent / speed), SEARCH.cruising_frames)

    def _cruise(self, query: Query, match: Match) -> Step | None:
        """Take a local search's peak without weighing it, if it is as clear as usual. That is most of the
        frames of most tracks, at half the cost."""
        peak = match.inner_peak()
        if peak is None or not self.appearance.is_clear(peak):
            return None
        assert self._pending
        self._cruised = self._pending.after(self._cruised)
        self._cruising_frames -= 1
        self._hits += 1
        self._take(Measurement(self._boxes.placed(peak.box), peak, query, match), is_settled=True)
        score = probability(peak.logit)
        self._hypotheses.extend_best(self.estimate, score)
        self._decisions.accept(self._index, self.view.offset, self._hypotheses)
        claim = Claim(self.estimate.centre, 1.0, self._hypotheses.paths.item(0, -1, FIRMNESS))
        return Step(self._index, self.estimate, score, State.TRACKED, self._trace(), claim=claim)

    def _measure(
        self, frame: RegisteredFrame, background: Background | None, answers: list[tuple[Query, Match]]
    ) -> list[Measurement]:
        """The peaks of the network and of the difference from the ground, one for each object."""
        confident: list[Measurement] = []
        moving: list[Measurement] = []
        faint: list[Measurement] = []
        extent = self.estimate.extent
        for query, match in answers:
            difference = self._difference(frame, background, match)
            for peak in match.peaks(self.appearance.faintest_logit, SEARCH.peaks_a_crop):
                place = self._boxes.placed(peak.box)
                contrast = difference and Contrast.at(difference, place, extent)
                kind = confident if self.appearance.logit(peak) > 0 else faint
                kind.append(Measurement(place, peak, query, match, contrast))
            if difference and len(match.search) == self._matcher.profile.search_size:
                for place in difference_peaks(difference, self.appearance.polarity):
                    peak = match.peak_at(place)
                    moving.append(
                        Measurement(place, peak, query, match, Contrast.at(difference, place, extent))
                    )
        confident.sort(
            key=lambda each: SEARCH.turning_cost * bool(each.query.template.turn) - each.peak.logit
        )
        faint.sort(key=lambda each: -each.peak.logit)
        found = confident + moving + faint
        if (
            answers
            and self._boxes.can_align
            and not (confident and self.appearance.is_sure(confident[0].peak))
        ):
            found = self._aligned(answers[0], (confident + faint)[:1]) + found
        return distinct(found, self._resolution, self._frame)

    def _aligned(self, answer: tuple[Query, Match], best: list[Measurement]) -> list[Measurement]:
        """Where the target's own pixels fit: from the network's best peak, or else from the prediction."""
        query, match = answer
        expected = Measurement(self._prediction.centre, match.peak_at(self._prediction.centre), query, match)
        for start in [*best, expected]:
            turn = start.query.template.turn
            if pose := self._boxes.aligned(self.view.frame, start.place, self._liveliness, turn):
                return [start._replace(place=pose.centre, ncc=pose.ncc)]
        return []

    def weigh(self, measurements: list[Measurement]) -> Evidence:
        """The likelihood of each measurement as the target, and as anything else."""
        features = [self.appearance.features(each) for each in measurements]
        area = SEARCH.clutter_area * self._matcher.profile.template_side(*self.estimate[2:]) ** 2
        both = np.array(features).reshape(-1, len(self._weights)) @ self._weights + math.log(area)
        alignments = np.array([max(each.ncc - SEARCH.poor_alignment, 0) for each in measurements])
        both[:, 0] += SEARCH.alignment_bonus / (1 - SEARCH.poor_alignment) * alignments
        most_for, most_against = SEARCH.identity_evidence
        odds = np.exp(np.maximum(both[:, 1] + math.log(self._rivals.traffic), both[:, 0] - most_for))
        own_odds = np.minimum(odds, np.exp(both[:, 0] + most_against))
        places = np.array([each.place for each in measurements]).reshape(-1, 2)
        variances = np.square(
            [self._jitter * (1 + SEARCH.jitter_a_logit * each.logit_drop) for each in features]
        )
        explained = self._rivals.explained(places, variances, odds, own_odds, self._hypotheses.held)
        scores = np.array([probability(each.peak.logit) for each in measurements])
        is_mover = np.exp(both).sum(axis=1) > SEARCH.mover_odds * area
        return Evidence(
            places, variances, both[:, 0], explained, self._rivals.numbers, scores, area, odds, is_mover
        )

    def _follow_rivals(self, evidence: Evidence, free: Floats, measurements: list[Measurement]) -> None:
        """`free` is the probability that each measurement is not the target."""
        # Its neighbours may go either way at its pace, which is unknown at first.
        speed = math.hypot(*self._hypotheses.states[0, VELOCITY]) + self._spread
        self._rivals.update(evidence.places, evidence.variances, evidence.object_odds, free, speed)
        if self._is_whole:
            query = self.asked[0]
            is_in_crop = np.array([each.query is query for each in measurements], bool)
            self._rivals.count(float(free @ (evidence.is_mover & is_in_crop)))

    def _take(self, measurement: Measurement, *, is_settled: bool) -> None:
        """Fit the box to the best hypothesis's measurement, and learn from it if it is beyond doubt."""
        place, peak, query, match, _, _ = measurement
        self.asked = query, match
        if not is_settled:
            self.estimate = Box.around(place, self.estimate.w, self.estimate.h)
            return
        frame, turn = self.view.frame, query.template.turn
        self._boxes.turn(turn)
        if self.appearance.logit(peak) > 0:
            vx, vy = self._hypotheses.states[0, VELOCITY].tolist()
            is_sure = self.appearance.is_sure(peak)
            self.estimate = self._boxes.fit(frame, peak.box, (vx, vy), self._liveliness, is_sure=is_sure)
        else:
            self.estimate = self._boxes.hold(frame, place, self._liveliness)
        is_clear = self.appearance.is_clear(peak)
        if self.appearance.is_typical(peak):
            self.appearance.learn(measurement)
        # A confidence that fades while the aligner holds is a turn or a change of light, and not a cover.
        wait = SEARCH.template_every[0 if is_clear and not self._liveliness else 1]
        is_due = self._hits >= _HITS_BEFORE_LEARNING and self._templates.is_due(self._index, wait)
        is_outdated = bool(turn) or (is_clear and query.template is not self._template)
        self.wants_template = is_outdated or (is_due and (is_clear or self._boxes.is_vouched_for))
        self._is_clear = is_clear
        self._is_urgent = is_outdated or self._boxes.can_align or self._liveliness > 0

    def _follow_camera(self, frame: RegisteredFrame) -> Affine:
        """Take the new picture. Returns the ground's motion since the last one, near the target."""
        assert frame.image is not None
        step = self._local.corrected(frame.image, frame.step, self.estimate) if self._local else frame.step
        x, y = self.estimate.centre
        moved_x, moved_y = map_point(step, (x, y))
        offset = self.view.offset[0] + moved_x - x, self.view.offset[1] + moved_y - y
        self.view = View(frame.image, offset, self.view.background)
        if frame.has_jumped:
            self._jumps = self._jumps[0] + moved_x - x, self._jumps[1] + moved_y - y
        smooth = offset[0] - self._jumps[0], offset[1] - self._jumps[1]
        self._liveliness = self._shake.observe(smooth, self.estimate)
        return step

    def _predict(self) -> None:
        """Bring the hypotheses and the rivals up to this frame, unless they are."""
        if self._pending is None:
            return
        hypotheses, extent = self._hypotheses, self.estimate.extent
        if self._cruised:
            self._advance(self._cruised, 0)
            hypotheses.correct_best(self.estimate.centre, self._jitter**2)
        if not self._settings.kalman:
            hypotheses.forget_motion(extent)
        self._advance(self._pending, self._repeats)
        self._pending = self._cruised = None
        self._cruising_frames = 0
        self._repeats = 0
        self._covariance = hypotheses.filters.covariance(0, self._jitter)
        self._prediction = Box.around(hypotheses.place(0), self.estimate.w, self.estimate.h)

    def _advance(self, passage: _Passage, repeats: float) -> None:
        # Repeated frames may have stood in for missing ones, or the picture may only have paused.
        interval = Interval(passage.elapsed + repeats / 2, (repeats / 2) ** 2)
        self._hypotheses.predict(passage.camera_step, interval, self.estimate.extent)
        self._rivals.predict(passage.camera_step, interval.mean)

    def _difference(
        self, frame: RegisteredFrame, background: Background | None, match: Match
    ) -> Difference | None:
        if background is None or self.estimate.extent > SEARCH.largest_for_ground:
            return None
        side = match.map_region.w + self.estimate.extent / 2
        return background.difference(frame, Box.around(match.region.centre, side, side))

    def _sweep_is_due(self) -> bool:
        if self._hypotheses.misses[0] or (self._matcher.profile.glance_size and not self.is_steady):
            return False  # Nine whole searches cost as much as fifty local ones.
        if self._last_sweep is None:
            return True
        frame, extent = self._last_sweep
        is_unsteady = abs(math.log(self.estimate.extent / extent)) > _UNSTEADY_SCALE
        return is_unsteady or abs(self._index - frame) >= self._matcher.profile.sweep_every

    def _step(self, claim: Claim | None, *, may_sample: bool = True) -> Step:
        latest, revisions = self._decisions.decide(self._index, self.view.offset, self._hypotheses)
        frame, box, score, state, doubt = latest
        return Step(frame, box, score, state, self._trace(may_sample=may_sample), doubt, revisions, claim)

    def _trace(self, *, may_sample: bool = True) -> Trace:
        offset, query, profile = self.view.offset, self.asked[0], self._matcher.profile
        has_cue = may_sample and self._settings.background_cue and profile.is_compact
        # What hides a target may soon be gone, so while it does the windows are renewed only for new ground.
        stride = profile.search_side(*self.estimate[2:]) if self._hypotheses.misses[0] else None
        self._is_sampled = has_cue and self._clock.strikes(self._index, self.estimate, offset, stride)
        vx, vy = self._hypotheses.states[0, VELOCITY].tolist()
        return Trace(
            offset=offset,
            prediction=self._prediction,
            velocity=(vx, vy),
            covariance=self._covariance,
            looked_at=query.near.centre,
            estimate=self.estimate,
            template_frame=self._templates.frame_of(query.template),
            rings=self._rings,
            swept=query.sweep,
            sampled=self._is_sampled,
            template_turn=query.template.turn,
        )

    def _is_in_reach(self, place: Point) -> bool:
        margin = self.estimate.extent
        return -margin <= place[0] <= self._frame.w + margin and -margin <= place[1] <= self._frame.h + margin

    @property
    def _is_whole(self) -> bool:
        """Whether the latest answer covers a whole search crop."""
        return len(self.asked[1].search) == self._matcher.profile.search_size

    @property
    def _template(self) -> Template:
        return self._templates.current.template

    @property
    def _jitter(self) -> float:
        return sized(SEARCH.jitter, self.estimate.extent)

    @property
    def _resolution(self) -> float:
        return sized(SEARCH.resolution, self.estimate.extent)

    @property
    def _spread(self) -> float:
        """The deviation of a circle as large as the best prediction's ellipse."""
        xx, xy, yy = self._covariance
        return max(xx * yy - xy * xy, 0) ** 0.25
