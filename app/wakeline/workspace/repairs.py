"""Tracking again round each correction, in the background, as a part of the correction's undo step."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from tracker_core.annotations import repair
from tracker_core.annotations.project import Edit, Project
from tracker_core.annotations.review import with_encounters
from tracker_core.media.clip import Clip
from tracker_core.tracking.runs import Run
from tracker_core.tracking.settings import Settings, Target
from wakeline.workspace.devices import matcher_for
from wakeline.workspace.document import Correction, Document
from wakeline.workspace.history import Step, Work
from wakeline.workspace.task import FETCHING, Task

_SETTLING_MS = 250
"""A box is often nudged several times."""


class _Repair(NamedTuple):
    step: Step
    correction: Correction
    stretches: list[repair.Stretch]


class Repairs(QObject):
    """Each correction is repaired on the track as its own step left it, whatever has been done since."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, document: Document, settings: Callable[[], Settings], parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._history = document.history
        self._settings = settings
        self.enabled = True
        self.task: Task | None = None
        self._pending: dict[Step, Correction] = {}
        """The corrections whose repair has not arrived."""
        self._batch: list[_Repair] = []
        """What the task is working on."""
        self._timer = QTimer(self, interval=_SETTLING_MS)
        self._timer.timeout.connect(self._begin)
        document.corrected.connect(self._queue)

    @property
    def is_active(self) -> bool:
        return bool(self._pending) or self.task is not None

    def stop(self) -> None:
        for step in list(self._pending):
            self._finish(step)

    def close(self) -> None:
        self._timer.stop()
        if self.task:
            self.task.abandon()

    def _queue(self, step: Step, correction: Correction) -> None:
        if not self.enabled or self._document.clip.is_missing:
            self._finish(step)
            return
        self._pending[step] = correction
        step.work = Work(
            cancel=partial(self._postpone, step, correction),
            tracks=frozenset({correction.track}),
            release=lambda _: self._finish(step),
        )
        self._timer.start()
        self._cancel_stale_task()

    def _postpone(self, step: Step, correction: Correction) -> None:
        self._finish(step)
        step.on_redo = partial(self._queue, step, correction)

    def _finish(self, step: Step) -> None:
        self._pending.pop(step, None)
        self._history.finish(step)
        self._cancel_stale_task()
        self.changed.emit()

    def _is_wanted(self, each: _Repair) -> bool:
        return self._pending.get(each.step) is each.correction

    def _cancel_stale_task(self) -> None:
        if self.task and not any(map(self._is_wanted, self._batch)):
            self.task.cancel()

    def _waits_for_a_run(self, step: Step, correction: Correction) -> bool:
        earlier_work = self._history.work_on([correction.track], under=step)
        return any(earlier not in self._pending for earlier, _ in earlier_work)

    def _begin(self) -> None:
        if self.task:
            return
        self._batch = []
        for step, correction in list(self._pending.items()):
            if self._waits_for_a_run(step, correction):
                continue
            track = step.edit.tracks[correction.track]
            if track and (stretches := repair.plan(track, {correction.frame})):
                self._batch.append(_Repair(step, correction, stretches))
            else:
                self._finish(step)
        if self._batch:
            self._start_task()
        elif not self._pending:
            self._timer.stop()
        self.changed.emit()

    def _start_task(self) -> None:
        targets = [target for each in self._batch for stretch in each.stretches for target in stretch]
        task = self.task = Task(partial(_track, self._document.clip, targets, self._settings()), self)
        task.succeeded.connect(self._deliver)
        task.failed.connect(self._fail)
        task.progressed.connect(self.changed)
        task.ended.connect(self._ended)
        task.begin()

    def _deliver(self, runs: list[Run]) -> None:
        remaining = iter(runs)
        for each in self._batch:
            found = [[next(remaining) for _ in stretch] for stretch in each.stretches]
            if self._is_wanted(each):
                self._finish(each.step)
                self._history.revise(each.step, partial(_repaired, each.correction, found))

    def _fail(self, message: str) -> None:
        self.stop()
        self.failed.emit(f"The correction is kept, but tracking from it stopped: {message}")

    def _ended(self) -> None:
        self.task = None
        self.changed.emit()


def _repaired(correction: Correction, found: list[list[Run]], project: Project) -> Edit:
    """The correction, and then the runs of each of its stretches."""
    corrected = correction(project).tracks[correction.track]
    assert corrected
    track = reduce(repair.repaired, found, corrected)
    return Edit(with_encounters({track.id: track}, project.tracks))


def _track(clip: Clip, targets: list[Target], settings: Settings, task: Task) -> list[Run]:
    from tracker_core.tracking.engine import Recorder

    recorder = Recorder(clip, targets, matcher_for(settings, task.stage(FETCHING)))
    return recorder.record(task.stage("Tracking from the correction"))
