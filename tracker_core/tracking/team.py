"""A batch of targets in this process and one in each helper, with the targets shared out among them."""

import math
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box
from tracker_core.ground.background import Background, as_grey, with_background
from tracker_core.ground.frames import RegisteredFrame, registered
from tracker_core.media.clip import Clip
from tracker_core.notices import LOG
from tracker_core.tracking.batch import TrackerBatch
from tracker_core.tracking.helpers import pool
from tracker_core.tracking.helpers.messages import Briefing, Order, Report, packed
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.results import CLAIM_DELAY, Step
from tracker_core.tracking.search.exclusion import Claims
from tracker_core.tracking.settings import Settings

_TARGETS_A_GPU_BATCH = 24


@dataclass
class _Station:
    helper: pool.Helper
    is_ready: bool = False
    numbers: set[int] = field(default_factory=set)
    ended: list[int] = field(default_factory=list)
    background: Background | None = None
    """The last that it was sent."""


@dataclass
class Round:
    """The work on one frame. Rounds must be finished in order."""

    steps: dict[int, Step]
    matches: dict[int, Callable[[], Match]]
    awaited: list[pool.Helper]

    def finish(self) -> Self:
        while self.awaited:
            report = self.awaited.pop().receive()
            if not isinstance(report, Report):
                raise WakelineError(f"a process that was tracking some of the targets failed: {report}")
            self.steps |= report.steps
            self.matches |= {number: partial(_as_it_is, match) for number, match in report.matches.items()}
            for warning in report.warnings:
                LOG.warning("%s", warning)
        self.steps = dict(sorted(self.steps.items()))
        return self


class Team:
    """Every target starts here, and moves once a helper is ready, so nothing waits for one to load. A
    target's boxes are the same wherever it is followed."""

    def __init__(self, clip: Clip, matcher: Matcher, targets: int, steps: int, *, independent: bool) -> None:
        """`targets` and `steps` say how much work to expect."""
        self._matcher, self._batch = matcher, TrackerBatch(matcher)
        self._fewest = pool.FEWEST_TARGETS if matcher.runner.device == "cpu" else _TARGETS_A_GPU_BATCH
        # A paper-size network keeps every core, or the GPU, busy by itself.
        shares = targets // self._fewest * matcher.profile.is_compact
        self._hired = pool.hire(clip, shares * pool.FEWEST_TARGETS, steps)
        self._stations: list[_Station] = []
        self._excludes = matcher.method.settings.exclusion and not independent and targets > 1
        self._recent: deque[tuple[int, Round]] = deque(maxlen=CLAIM_DELAY)
        self._file = ExitStack()
        self._frames, self._rounds = np.empty(0, np.uint8), 0
        if self._hired:
            self._brief((CLAIM_DELAY + 1, clip.height, clip.width, 3))

    def advance(
        self, frame: RegisteredFrame, background: Background | None, inspected: int | None = None
    ) -> Round:
        """Of the helpers' targets, only the `inspected` one gets its match."""
        self._rounds += 1
        claims = self._claims()
        gifts = [(station, self._gift(station)) for station in self._ready()]
        working = [(station, gift) for station, gift in gifts if station.numbers]
        slot = None
        if working and frame.image is not None:
            slot = self._rounds % len(self._frames)
            self._frames[slot] = frame.image[:, :]
        for station, gift in working:
            samples = _news(background, station.background)
            station.helper.send(
                Order(frame._replace(image=None), slot, samples, claims, station.ended, gift, inspected)
            )
            station.background = background
            station.ended = []
        steps = self._batch.advance(frame, background, claims)
        work = Round(steps, self._matches(steps), [station.helper for station, _ in working])
        self._recent.append((frame.number, work))
        return work

    def start(self, boxes: Mapping[int, Box], frame: RegisteredFrame, background: Background | None) -> Round:
        """After `advance` on the same frame."""
        steps = self._batch.start(boxes, frame, background)
        return Round(steps, self._matches(steps), [])

    def end(self, number: int) -> None:
        self._batch.trackers.pop(number, None)
        for station in self._stations:
            if number in station.numbers:
                station.numbers.remove(number)
                station.ended.append(number)

    def close(self) -> None:
        for helper in self._hired:
            helper.dismiss()
        pool.POOL.give_back(self._hired)
        self._hired, self._stations, self._frames = [], [], np.empty(0, np.uint8)
        self._file.close()

    def _claims(self) -> Claims | None:
        if not self._excludes or len(self._recent) < CLAIM_DELAY:
            return None
        frame, work = self._recent[0]
        return Claims(
            frame, {number: step.claim for number, step in work.finish().steps.items() if step.claim}
        )

    def _brief(self, shape: tuple[int, ...]) -> None:
        try:
            file = self._file.enter_context(tempfile.NamedTemporaryFile(prefix="wakeline-"))  # noqa: SIM115
            file.write(bytes(math.prod(shape)))  # Written out, since a full disk kills whoever maps a hole.
            file.flush()
            self._frames = np.asarray(np.memmap(file, np.uint8, "r+", shape=shape))
        except OSError:
            return
        self._stations = [_Station(helper) for helper in self._hired]
        for helper in self._hired:
            helper.send(
                Briefing(self._matcher.method.settings, self._matcher.runner.device, file.name, shape)
            )

    def _ready(self) -> list[_Station]:
        """A helper that could not load the very same weights is done without."""
        for station in [each for each in self._stations if not each.is_ready and each.helper.has_answered]:
            station.is_ready = station.helper.receive() == self._matcher.method.weights_digest
            if not station.is_ready:
                self._stations.remove(station)
        ready = [station for station in self._stations if station.is_ready]
        if len(ready) == len(self._stations):
            self._file.close()  # All have mapped it, and without a name it cannot outlive a crash.
        return ready

    def _gift(self, station: _Station) -> bytes:
        """Some trackers, if the station has less than its share."""
        own = self._batch.trackers
        total = len(own) + sum(len(each.numbers) for each in self._stations)
        batches = min(len(self._stations) + 1, total // self._fewest)
        count = min(total // max(batches, 1) - len(station.numbers), (len(own) - len(station.numbers)) // 2)
        if batches < 2 or count < (1 if station.numbers else self._fewest):
            return b""
        # Neighbours in the list tend to cost the same, so they are dealt out and not cut off.
        numbers = list(own)
        given = {
            number: own.pop(number) for number in (numbers[n * len(numbers) // count] for n in range(count))
        }
        station.numbers |= given.keys()
        names = {
            id(view.frame): "frame" for each in given.values() for view in (each.view, each.asked[0].view)
        }
        names[id(self._matcher)] = "matcher"
        return packed(given, lambda each: names.get(id(each)))

    def _matches(self, steps: Mapping[int, Step]) -> dict[int, Callable[[], Match]]:
        return {number: partial(self._matcher.whole, *self._batch.trackers[number].asked) for number in steps}


def grounded(
    clip: Clip, frames: range, settings: Settings
) -> Generator[tuple[RegisteredFrame, Background | None], None, None]:
    """The frames of a run as a team takes them, with as much of the ground model as the settings allow."""
    with closing(registered(clip, frames, camera_motion=settings.camera_motion)) as pictures:
        if settings.ground_difference:
            pixels = clip.width * clip.height
            yield from with_background(pictures, len(frames), pixels, look_ahead=not settings.online)
        else:
            yield from ((frame, None) for frame in pictures)


def _news(background: Background | None, sent: Background | None) -> list[RegisteredFrame] | None:
    """A background's samples for a helper, with only the pictures that it lacks. None if it has all."""
    if background is sent:
        return None
    known = {sample.number for sample in sent.samples} if sent else set()
    return [
        sample._replace(
            image=None if sample.number in known or sample.image is None else as_grey(sample.image[:, :])
        )
        for sample in (background.samples if background else ())
    ]


def _as_it_is(match: Match) -> Match:
    return match
