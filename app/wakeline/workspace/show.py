"""Both trackers on one target, live, for an audience."""

import threading
import time
from collections import deque
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

from PySide6.QtCore import QObject, QThread, Signal

from tracker_core.media.clip import Clip
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.results import Step
from tracker_core.tracking.settings import TRACKERS, Settings, Target
from wakeline.workspace.devices import matcher_for
from wakeline.workspace.latest import message_of
from wakeline.workspace.pictures import Lens, Picture, Pyramid


@dataclass(frozen=True)
class Switches:
    kalman: bool = True
    partition_search: bool = True
    channel_attention: bool = True


class Moment(NamedTuple):
    picture: Picture
    steps: list[Step]
    matches: list[Match]
    """One of each for each tracker."""
    switches: Switches


class Show(QThread):
    """After a switch is thrown the trackers begin again, and hurry to the frame that is showing. So the
    audience sees where that tracker would be by now."""

    moved = Signal()
    failed = Signal(str)

    def __init__(self, clip: Clip, target: Target, fps: float, parent: QObject) -> None:
        super().__init__(parent)
        self._clip, self._target, self.frames = clip, target, target.span(clip)
        self.fps, self.switches, self.is_paused = fps, Switches(), False
        self.newest: deque[Moment] = deque(maxlen=1)
        self._position = self._take = 0
        self._changed, self._is_closed = threading.Condition(), False

    def switch(self, **changes: bool) -> None:
        with self._changed:
            self.switches = replace(self.switches, **changes)
            self._begin_again()

    def rewind(self) -> None:
        with self._changed:
            self._position, self.is_paused = 0, False
            self._begin_again()

    def toggle_pause(self) -> None:
        with self._changed:
            self.is_paused = not self.is_paused
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._begin_again()
        self.wait()

    def run(self) -> None:
        try:
            while not self._is_closed:
                self._perform(take := self._take)
                with self._changed:
                    self._changed.wait_for(lambda: self._take != take)
        except Exception as error:
            self.failed.emit(message_of(error))

    def _begin_again(self) -> None:
        self._take += 1
        self._changed.notify()

    def _perform(self, take: int) -> None:
        from tracker_core.tracking.batch import TrackerBatch
        from tracker_core.tracking.team import grounded

        switches, due = self.switches, time.monotonic()
        matchers = [matcher_for(Settings(tracker, online=True, **vars(switches))) for tracker in TRACKERS]
        batches = list(map(TrackerBatch, matchers))
        with closing(grounded(self._clip, self.frames, matchers[0].method.settings)) as pictures:
            for position, (frame, background) in enumerate(pictures):
                index, image = frame.number, frame.image
                if position:
                    steps = [batch.advance(frame, background, None)[0] for batch in batches]
                elif image is None:
                    raise self._clip.damaged[index]
                else:
                    steps = [batch.start({0: self._target.box}, frame, background)[0] for batch in batches]
                if self._take != take or self._is_closed:
                    return
                if position < self._position or image is None:
                    continue
                matches = [
                    m.whole(*each.trackers[0].asked) for m, each in zip(matchers, batches, strict=True)
                ]
                self.newest.append(
                    Moment(Picture(index, image, Pyramid([image]), Lens()), steps, matches, switches)
                )
                self.moved.emit()
                with self._changed:
                    self._position = position if self._take == take else self._position
                    due = max(due + 1 / self.fps, time.monotonic())
                    self._changed.wait_for(lambda: self._take != take, due - time.monotonic())
                    self._changed.wait_for(lambda: self._take != take or not self.is_paused)
