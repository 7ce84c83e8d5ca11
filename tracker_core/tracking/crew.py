"""The targets that are being followed at one time, stepped together from frame to frame."""

from collections.abc import Callable, Collection, Mapping

from tracker_core.geometry import Box, Frame
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.matching.queries import Query, View
from tracker_core.tracking.results import Step
from tracker_core.tracking.search.follower import Follower


class Crew:
    """Each question goes to the network in one batch. No target's result depends on the others."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.followers: dict[int, Follower] = {}
        """By the caller's numbers. Delete one to end it."""

    def start(self, boxes: Mapping[int, Box], index: int, image: Frame) -> dict[int, Step]:
        """After `advance` on the same frame."""
        view, matcher = View(image), self._matcher
        templates = matcher.templates([(view, box) for box in boxes.values()], first=True)
        queries = [Query(view, *pair, sweep=False) for pair in zip(templates, boxes.values(), strict=True)]
        matches = matcher.match(queries, matcher.profile.search_size)
        new = {
            number: Follower(matcher, index, query, match)
            for number, query, match in zip(boxes, queries, matches, strict=True)
        }
        steps = {number: follower.start() for number, follower in new.items()}
        self._remember(new.values())
        self.followers |= new
        return steps

    def advance(self, index: int, image: Frame | None) -> dict[int, Step]:
        """A glance, a whole search crop, then the partition search: each only for those still not seen."""
        if image is None:
            return {number: follower.coast(index) for number, follower in self.followers.items()}
        profile = self._matcher.profile
        questions = [(follower, follower.begin(index, image)) for follower in self.followers.values()]
        if profile.glance_size:
            self._ask([pair for pair in questions if pair[0].is_steady], profile.glance_size, Follower.glance)
        if questions := [pair for pair in questions if not pair[0].is_seen]:
            self._ask(questions, profile.search_size, Follower.judge)
            wider = [(follower, query) for follower, _ in questions for query in follower.wider_queries()]
            self._ask(wider, profile.search_size, Follower.judge)
        steps = {number: follower.finish() for number, follower in self.followers.items()}
        self._remember(self.followers.values())
        return steps

    def _ask(
        self,
        questions: list[tuple[Follower, Query]],
        size: int,
        tell: Callable[[Follower, Query, Match], None],
    ) -> None:
        matches = self._matcher.match([query for _, query in questions], size)
        for (follower, query), match in zip(questions, matches, strict=True):
            tell(follower, query, match)

    def _remember(self, followers: Collection[Follower]) -> None:
        sightings = [(follower.view, follower.estimate) for follower in followers if follower.wants_template]
        templates = iter(self._matcher.templates(sightings, first=False))
        for follower in followers:
            follower.remember(next(templates) if follower.wants_template else None)
