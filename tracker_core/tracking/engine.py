"""The engine that the window, the command line and the library all drive."""

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Frame
from tracker_core.media.clip import Clip
from tracker_core.progress import Progress
from tracker_core.tracking.lean import one_opencv_thread
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.results import CLAIM_DELAY, Step
from tracker_core.tracking.runs import Recording, Run
from tracker_core.tracking.settings import MAX_TRACKS, Target
from tracker_core.tracking.team import Round, Team, grounded

_Begun = tuple[int, Frame | None, Round]


@dataclass(frozen=True)
class FrameResult:
    """A target is known by its position in the list that the engine was given."""

    index: int
    image: Frame | None
    """None if it is damaged."""
    steps: dict[int, Step]
    matches: dict[int, Callable[[], Match]]
    """Each gives the whole maps behind a step, on any thread. Among many targets only the inspected one is
    sure to have them."""


class Engine:
    """Follows each target over its own frames, decoding each frame once for all of them."""

    def __init__(
        self, clip: Clip, targets: Sequence[Target], matcher: Matcher, *, independent: bool = False
    ) -> None:
        """`independent` targets do not compete for objects."""
        if len(targets) > MAX_TRACKS:
            raise WakelineError(f"{len(targets):,} targets are past the limit of {MAX_TRACKS:,} tracks")
        self._clip, self._targets, self._matcher = clip, targets, matcher
        self._independent = independent
        self._spans = [target.span(clip) for target in targets]
        self._passes = _passes(self._spans)
        self.inspected: int | None = None
        """Any thread may set it."""

    def __len__(self) -> int:
        """How many results `run` will give."""
        return sum(map(len, self._passes))

    def run(self) -> Generator[FrameResult, None, None]:
        """Forward targets first, then backward ones. Frames that no target needs are not decoded."""
        team = Team(
            self._clip,
            self._matcher,
            len(self._spans),
            sum(map(len, self._spans)),
            independent=self._independent,
        )
        with one_opencv_thread(), closing(team):
            for frames in self._passes:
                with closing(self._rounds(team, frames)) as rounds:
                    for index, image, work in _lagging(rounds):
                        yield FrameResult(index, image, work.finish().steps, work.matches)

    def _rounds(self, team: Team, frames: range) -> Generator[_Begun, None, None]:
        starting: defaultdict[int, dict[int, Box]] = defaultdict(dict)
        ending = defaultdict(list)
        for number, span in enumerate(self._spans):
            if span.step == frames.step and span.start in frames:
                starting[span.start][number] = self._targets[number].box
                ending[span[-1]].append(number)
        with closing(grounded(self._clip, frames, self._matcher.method.settings)) as pictures:
            for frame, background in pictures:
                index, image = frame.number, frame.image
                work = team.advance(frame, background, self.inspected)
                if index in starting:
                    if image is None:
                        raise self._clip.damaged[index]
                    new = team.start(starting[index], frame, background)
                    work.steps |= new.steps
                    work.matches |= new.matches
                for number in ending.get(index, ()):
                    team.end(number)
                yield index, image, work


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


def _lagging(rounds: Iterator[_Begun]) -> Iterator[_Begun]:
    """Holds back the rounds that helpers are still at work on. They come before any error in a later one."""
    waiting: deque[_Begun] = deque()
    try:
        for each in rounds:
            waiting.append(each)
            while waiting and (len(waiting) == CLAIM_DELAY or not waiting[0][2].awaited):
                yield waiting.popleft()
    except WakelineError:
        yield from waiting
        raise
    yield from waiting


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
