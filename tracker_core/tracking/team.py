"""A crew in this process and one in each helper, with the targets shared out among them."""

import math
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Frame
from tracker_core.media.clip import Clip
from tracker_core.notices import LOG
from tracker_core.tracking.crew import Crew
from tracker_core.tracking.helpers import pool
from tracker_core.tracking.helpers.messages import Briefing, Order, Report, packed
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.results import Step

LEAD = 3
"""Frames that may be under way at once, so that no process waits on another's costly frame."""
_TARGETS_A_GPU_CREW = 24


@dataclass
class _Station:
    helper: pool.Helper
    is_ready: bool = False
    numbers: set[int] = field(default_factory=set)
    ended: list[int] = field(default_factory=list)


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

    def __init__(self, clip: Clip, matcher: Matcher, targets: int, steps: int) -> None:
        """`targets` and `steps` say how much work to expect."""
        self._matcher, self._crew = matcher, Crew(matcher)
        self._fewest = pool.FEWEST_TARGETS if matcher.runner.device == "cpu" else _TARGETS_A_GPU_CREW
        # A paper-size network keeps every core, or the GPU, busy by itself.
        shares = targets // self._fewest * matcher.profile.is_compact
        self._hired = pool.hire(clip, shares * pool.FEWEST_TARGETS, steps)
        self._stations: list[_Station] = []
        self._file = ExitStack()
        self._frames, self._rounds = np.empty(0, np.uint8), 0
        if self._hired:
            self._brief((LEAD + 1, clip.height, clip.width, 3))

    def advance(self, index: int, image: Frame | None, inspected: int | None = None) -> Round:
        """Of the helpers' targets, only the `inspected` one gets its match."""
        self._rounds += 1
        gifts = [(station, self._gift(station)) for station in self._ready()]
        working = [(station, gift) for station, gift in gifts if station.numbers]
        slot = None
        if working and image is not None:
            slot = self._rounds % len(self._frames)
            self._frames[slot] = image[:, :]
        for station, gift in working:
            station.helper.send(Order(index, slot, station.ended, gift, inspected))
            station.ended = []
        steps = self._crew.advance(index, image)
        return Round(steps, self._matches(steps), [station.helper for station, _ in working])

    def start(self, boxes: Mapping[int, Box], index: int, image: Frame) -> Round:
        """After `advance` on the same frame."""
        steps = self._crew.start(boxes, index, image)
        return Round(steps, self._matches(steps), [])

    def end(self, number: int) -> None:
        self._crew.followers.pop(number, None)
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
        """Some followers, if the station has less than its share."""
        own = self._crew.followers
        total = len(own) + sum(len(each.numbers) for each in self._stations)
        crews = min(len(self._stations) + 1, total // self._fewest)
        count = min(total // max(crews, 1) - len(station.numbers), (len(own) - len(station.numbers)) // 2)
        if crews < 2 or count < (1 if station.numbers else self._fewest):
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
        return {number: partial(self._matcher.whole, *self._crew.followers[number].asked) for number in steps}


def _as_it_is(match: Match) -> Match:
    return match
