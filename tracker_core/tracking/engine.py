"""The engine that the window, the command line and the library all drive."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from tracker_core.errors import WakelineError
from tracker_core.geometry import Frame
from tracker_core.media.clip import Clip
from tracker_core.media.read_ahead import read_ahead
from tracker_core.progress import Progress
from tracker_core.tracking.crew import Crew
from tracker_core.tracking.lean import one_opencv_thread
from tracker_core.tracking.matcher import Matcher
from tracker_core.tracking.matches import Match
from tracker_core.tracking.queries import Query
from tracker_core.tracking.results import Step
from tracker_core.tracking.runs import Recording, Run
from tracker_core.tracking.settings import MAX_TRACKS, Target


@dataclass(frozen=True)
class FrameResult:
    """A target is known by its position in the list that the engine was given."""

    index: int
    image: Frame | None
    """None if it is damaged."""
    steps: dict[int, Step]
    _matcher: Matcher
    _asked: dict[int, tuple[Query, Match]]

    def match(self, position: int) -> Match:
        """The whole maps behind a step. They are made now if a glance was enough: any thread may ask."""
        (query, match), size = self._asked[position], self._matcher.profile.search_size
        return match if len(match.search) == size else self._matcher.match([query], size)[0]


class Engine:
    """Follows each target over its own frames, decoding each frame once for all of them."""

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
            crew = Crew(self._matcher)
            with one_opencv_thread(), closing(read_ahead(self._clip, frames)) as images:
                for index, image in zip(frames, images, strict=True):
                    steps = crew.advance(index, image)
                    if numbers := starting.get((index, frames.step)):
                        if image is None:
                            raise self._clip.damaged[index]
                        steps |= crew.start({n: self._targets[n].box for n in numbers}, index, image)
                    asked = {number: follower.asked for number, follower in crew.followers.items()}
                    yield FrameResult(index, image, steps, self._matcher, asked)
                    for number in steps:
                        if self._spans[number][-1] == index:
                            del crew.followers[number]


class Recorder:
    """For those who want the runs, and not each frame as it comes."""

    def __init__(self, clip: Clip, targets: Sequence[Target], matcher: Matcher) -> None:
        self._engine = Engine(clip, targets, matcher)
        self._recordings = [Recording(matcher.method) for _ in targets]

    @property
    def runs(self) -> list[Run]:
        """As far as they have come, also after an error."""
        return [recording.run() for recording in self._recordings]

    def record(self, progress: Progress | None = None) -> list[Run]:
        with closing(self._engine.run()) as results:
            for done, result in enumerate(results, 1):
                for position, step in result.steps.items():
                    self._recordings[position].add(step)
                if progress:
                    progress(done, len(self._engine))
        return self.runs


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
