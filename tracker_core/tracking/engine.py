"""The engine that the window, the command line and the library all drive."""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from tracker_core.errors import WakelineError
from tracker_core.geometry import Image
from tracker_core.media.clip import Clip
from tracker_core.media.read_ahead import read_ahead
from tracker_core.tracking.follower import Follower
from tracker_core.tracking.lean import one_opencv_thread
from tracker_core.tracking.matcher import Matcher
from tracker_core.tracking.matches import Match
from tracker_core.tracking.queries import Query, View
from tracker_core.tracking.results import Step
from tracker_core.tracking.settings import MAX_TRACKS, Target


@dataclass(frozen=True)
class FrameResult:
    """A target is known by its position in the list that the engine was given."""

    index: int
    image: Image
    steps: dict[int, Step]
    _matcher: Matcher
    _asked: dict[int, tuple[Query, Match]]

    def match(self, position: int) -> Match:
        """The whole maps behind a step. They are made now if a glance was enough: any thread may ask."""
        (query, match), size = self._asked[position], self._matcher.profile.search_size
        return match if len(match.search) == size else self._matcher.match([query], size)[0]


class Engine:
    """Steps all the targets of a frame in one batch. No target's result depends on the others."""

    def __init__(self, clip: Clip, targets: Sequence[Target], matcher: Matcher) -> None:
        if len(targets) > MAX_TRACKS:
            raise WakelineError(f"{len(targets):,} targets are past the limit of {MAX_TRACKS:,} tracks")
        self._clip, self._targets, self._matcher = clip, targets, matcher
        self._spans = [target.span(clip) for target in targets]
        self._passes = _passes(self._spans)

    def __len__(self) -> int:
        """How many results `run` will give."""
        return sum(map(len, self._passes))

    def run(self) -> Generator[FrameResult, None, None]:
        """Forward targets first, then backward ones. Frames that no target needs are not decoded."""
        starting = defaultdict(list)
        for number, span in enumerate(self._spans):
            starting[span.start, span.step].append(number)
        for frames in self._passes:
            followers: dict[int, Follower] = {}
            with one_opencv_thread(), closing(read_ahead(self._clip, frames)) as images:
                for index, image in zip(frames, images, strict=True):
                    steps = self._advance(followers, index, image)
                    steps |= self._start(followers, starting.get((index, frames.step), []), index, image)
                    self._remember(followers.values())
                    yield FrameResult(
                        index, image, steps, self._matcher, {n: f.asked for n, f in followers.items()}
                    )
                    followers = {n: f for n, f in followers.items() if self._spans[n][-1] != index}

    def _start(
        self, followers: dict[int, Follower], numbers: list[int], index: int, image: Image
    ) -> dict[int, Step]:
        if not numbers:
            return {}
        view, boxes, matcher = View(image), [self._targets[number].box for number in numbers], self._matcher
        templates = matcher.templates([(view, box) for box in boxes], first=True)
        queries = [
            Query(view, template, box, sweep=False) for template, box in zip(templates, boxes, strict=True)
        ]
        matches = matcher.match(queries, matcher.profile.search_size)
        for number, query, match in zip(numbers, queries, matches, strict=True):
            followers[number] = Follower(matcher, index, query, match)
        return {number: followers[number].start() for number in numbers}

    def _advance(self, followers: dict[int, Follower], index: int, image: Image) -> dict[int, Step]:
        """A glance, a whole search crop, then the partition search: each only for those still not seen."""
        profile = self._matcher.profile
        questions = [(follower, follower.begin(index, image)) for follower in followers.values()]
        if profile.glance_size:
            self._ask([pair for pair in questions if pair[0].is_steady], profile.glance_size, Follower.glance)
        if questions := [pair for pair in questions if not pair[0].is_seen]:
            self._ask(questions, profile.search_size, Follower.judge)
            wider = [(follower, query) for follower, _ in questions for query in follower.wider_queries()]
            self._ask(wider, profile.search_size, Follower.judge)
        return {number: follower.finish() for number, follower in followers.items()}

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


def _passes(spans: list[range]) -> list[range]:
    """The spans of each direction, merged where they touch."""
    passes: list[range] = []
    for span in sorted(spans, key=lambda span: (-span.step, span.start * span.step)):
        last = passes[-1] if passes else None
        if last is not None and last.step == span.step and (span.start - last.stop) * span.step <= 0:
            passes[-1] = max(last, range(last.start, span.stop, span.step), key=len)
        else:
            passes.append(span)
    return passes
