"""The targets that one process is following, stepped together from frame to frame."""

from collections.abc import Collection, Mapping

from tracker_core.geometry import Box
from tracker_core.ground.background import Background
from tracker_core.ground.frames import RegisteredFrame
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.matching.queries import Query, View
from tracker_core.tracking.results import Step
from tracker_core.tracking.search.exclusion import Claims
from tracker_core.tracking.search.target import TargetTracker


class TrackerBatch:
    """Each kind of query goes to the network in one batch. Targets meet only through claims."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.trackers: dict[int, TargetTracker] = {}
        """By the caller's numbers. Delete one to end it."""

    def start(
        self, boxes: Mapping[int, Box], frame: RegisteredFrame, background: Background | None
    ) -> dict[int, Step]:
        """After `advance` on the same frame."""
        assert frame.image is not None
        view, matcher = View(frame.image), self._matcher
        templates = matcher.templates([(view, box) for box in boxes.values()], first=True)
        queries = [Query(view, *pair, sweep=False) for pair in zip(templates, boxes.values(), strict=True)]
        matches = matcher.match(queries, matcher.profile.search_size)
        new = {
            number: TargetTracker(matcher, number, frame, background, query, match)
            for number, query, match in zip(boxes, queries, matches, strict=True)
        }
        steps = {number: tracker.start() for number, tracker in new.items()}
        self._remember(new.values())
        self.trackers |= new
        return steps

    def advance(
        self, frame: RegisteredFrame, background: Background | None, claims: Claims | None
    ) -> dict[int, Step]:
        """A local search for the steady targets, then whole search crops for all that it does not settle."""
        trackers, profile = self.trackers, self._matcher.profile
        if claims:
            for tracker in trackers.values():
                tracker.yield_to(claims)
        if frame.image is None or frame.is_repeat:
            return {number: tracker.skip(frame) for number, tracker in trackers.items()}
        queries = {number: query for number, each in trackers.items() if (query := each.begin(frame))}
        answers: dict[int, list[tuple[Query, Match]]] = {number: [] for number in trackers}
        if profile.glance_size:
            steady = [(number, query) for number, query in queries.items() if trackers[number].is_steady]
            for number, query, match in self._ask(steady, profile.glance_size):
                if trackers[number].settles(match):
                    answers[number].append((query, match))
        unsettled = [
            (number, query)
            for number, first in queries.items()
            if not answers[number]
            for query in (first, *trackers[number].further_queries())
        ]
        for number, query, match in self._ask(unsettled, profile.search_size):
            answers[number].append((query, match))
        steps = {number: each.finish(frame, background, answers[number]) for number, each in trackers.items()}
        self._remember(trackers.values())
        return steps

    def _ask(self, queries: list[tuple[int, Query]], size: int) -> list[tuple[int, Query, Match]]:
        matches = self._matcher.match([query for _, query in queries], size)
        return [(*asked, match) for asked, match in zip(queries, matches, strict=True)]

    def _remember(self, trackers: Collection[TargetTracker]) -> None:
        sightings = [(tracker.view, tracker.estimate) for tracker in trackers if tracker.wants_template]
        templates = iter(self._matcher.templates(sightings, first=False))
        for tracker in trackers:
            tracker.remember(next(templates) if tracker.wants_template else None)
