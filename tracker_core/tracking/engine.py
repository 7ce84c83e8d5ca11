"""The engine that the window, the command line and the library all drive."""

from collections import defaultdict
from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from tracker_core.errors import WakelineError
from tracker_core.geometry import Image
from tracker_core.media.clip import Clip
from tracker_core.media.read_ahead import read_ahead
from tracker_core.scene.background import Background
from tracker_core.tracking.follower import Follower
from tracker_core.tracking.lean import lean_libraries
from tracker_core.tracking.matcher import Matcher, Query, View
from tracker_core.tracking.matches import Match
from tracker_core.tracking.results import Step
from tracker_core.tracking.settings import MAX_TRACKS, Target


@dataclass(frozen=True)
class FrameResult:
    """`steps` and `matches` are keyed by a target's position in the list that the engine was given."""

    index: int
    image: Image
    steps: dict[int, Step]
    matches: dict[int, Match]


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
            with lean_libraries(self._matcher.profile), closing(read_ahead(self._clip, frames)) as images:
                for index, image in zip(frames, images, strict=True):
                    steps = self._advance(followers, index, image)
                    steps |= self._start(followers, starting.get((index, frames.step), []), index, image)
                    self._remember(followers.values())
                    yield FrameResult(index, image, steps, {n: f.match for n, f in followers.items()})
                    followers = {n: f for n, f in followers.items() if self._spans[n][-1] != index}

    def _start(
        self, followers: dict[int, Follower], numbers: list[int], index: int, image: Image
    ) -> dict[int, Step]:
        boxes = [self._targets[number].box for number in numbers]
        templates = self._matcher.templates([(View(image, (0, 0), Background()), box) for box in boxes])
        for number, box, template in zip(numbers, boxes, templates, strict=True):
            followers[number] = Follower(self._matcher, index, image, box, template)
        matches = self._matcher.match([followers[number].first_query() for number in numbers])
        return {
            number: followers[number].start(match) for number, match in zip(numbers, matches, strict=True)
        }

    def _advance(self, followers: dict[int, Follower], index: int, image: Image) -> dict[int, Step]:
        self._ask([(follower, follower.begin(index, image)) for follower in followers.values()])
        self._ask(
            [(follower, query) for follower in followers.values() for query in follower.wider_queries()]
        )
        return {number: follower.finish() for number, follower in followers.items()}

    def _ask(self, questions: list[tuple[Follower, Query]]) -> None:
        matches = self._matcher.match([query for _, query in questions])
        for (follower, _), match in zip(questions, matches, strict=True):
            follower.judge(match)

    def _remember(self, followers: Collection[Follower]) -> None:
        sightings = [(follower.view, follower.estimate) for follower in followers if follower.wants_template]
        templates = iter(self._matcher.templates(sightings))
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
