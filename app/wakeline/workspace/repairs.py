"""Tracking again round each correction, in the background, as a part of the correction's undo step."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from tracker_core.annotations import repair
from tracker_core.media.clip import Clip
from tracker_core.tracking.runs import Run
from tracker_core.tracking.settings import Settings
from wakeline.workspace.devices import matcher_for
from wakeline.workspace.document import Document
from wakeline.workspace.task import FETCHING, Task

_SETTLING_MS = 250
"""A box is often moved and then resized, or nudged several times."""
_Plans = dict[int, list[repair.Stretch]]


class Repairs(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, document: Document, settings: Callable[[], Settings], parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._settings = document, settings
        self.enabled = True
        self.task: Task | None = None
        self._plans: _Plans = {}
        self._pending: defaultdict[int, set[int]] = defaultdict(set)
        self._timer = QTimer(self, interval=_SETTLING_MS)
        self._timer.timeout.connect(self._begin)
        document.corrected.connect(self._note)
        document.withdrawn.connect(self._forget)

    @property
    def is_active(self) -> bool:
        return bool(self._pending) or self.task is not None

    def stop(self) -> None:
        self._pending.clear()
        if self.task:
            self.task.cancel()
        self.changed.emit()

    def close(self) -> None:
        self._timer.stop()
        if self.task:
            self.task.abandon()

    def _note(self, track_id: int, frame: int) -> None:
        if self.enabled and not self._document.clip.is_missing:
            self._pending[track_id].add(frame)
            self._timer.start()
            self._drop_stale_work()

    def _forget(self, track_id: int, frame: int) -> None:
        self._pending.get(track_id, set()).discard(frame)
        self._drop_stale_work()

    def _drop_stale_work(self) -> None:
        if self.task and all(plan != self._plan(number) for number, plan in self._plans.items()):
            self.task.cancel()

    def _plan(self, number: int) -> list[repair.Stretch]:
        track = self._document.tracks.get(number)
        return repair.plan(track, self._pending.get(number, ())) if track and not track.locked else []

    def _begin(self) -> None:
        """A track that is in a run waits for its end."""
        if self.task:
            return
        plans = {number: self._plan(number) for number in self._pending.keys() - self._document.live.keys()}
        self._plans = {number: plan for number, plan in plans.items() if plan}
        for number in plans.keys() - self._plans.keys():
            del self._pending[number]
        if self._plans:
            task = self.task = Task(partial(_track, self._document.clip, self._plans, self._settings()), self)
            task.succeeded.connect(self._apply)
            task.failed.connect(self._fail)
            task.progressed.connect(self.changed)
            task.ended.connect(self._ended)
            task.begin()
        elif not self._pending:
            self._timer.stop()
        self.changed.emit()

    def _apply(self, runs: list[Run]) -> None:
        remaining, repaired = iter(runs), {}
        for number, plan in self._plans.items():
            found = [[next(remaining) for _ in stretch] for stretch in plan]
            if plan == self._plan(number) and number not in self._document.live:
                track = self._document.tracks[number]
                for own in found:
                    track = repair.repaired(track, own)
                repaired[number] = track
                del self._pending[number]
        if repaired:
            self._document.amend(repaired)
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self.stop()
        self.failed.emit(f"The correction is kept, but tracking from it stopped: {message}")

    def _ended(self) -> None:
        self.task = None
        self.changed.emit()


def _track(clip: Clip, plans: _Plans, settings: Settings, task: Task) -> list[Run]:
    from tracker_core.tracking.engine import Recorder

    targets = [target for plan in plans.values() for stretch in plan for target in stretch]
    recorder = Recorder(clip, targets, matcher_for(settings, task.stage(FETCHING)))
    return recorder.record(task.stage("Tracking from the correction"))
