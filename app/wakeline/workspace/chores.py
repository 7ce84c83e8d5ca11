"""Long work that reports in the status bar, one piece at a time."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from tracker_core.errors import WakelineError
from wakeline.workspace.task import Task

Result = TypeVar("Result")


class Chores(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task: Task | None = None

    def start(self, work: Callable[[Task], Result], done: Callable[[Result], object] | None = None) -> Task:
        if self.task:
            raise WakelineError(f"{self.task.progress[0]} is still under way. Wait for it, or stop it.")
        task = self.task = Task(work, self)
        task.progressed.connect(self.changed)
        task.ended.connect(self._ended)
        task.failed.connect(self.failed)
        if done:
            task.succeeded.connect(lambda result: self._finish(done, result))
        task.begin()
        self.changed.emit()
        return task

    def stop(self) -> None:
        if self.task:
            self.task.cancel()

    def close(self) -> None:
        if self.task:
            self.task.abandon()

    def _ended(self) -> None:
        self.task = None
        self.changed.emit()

    def _finish(self, done: Callable[[Result], object], result: Result) -> None:
        try:
            done(result)
        except WakelineError as error:
            self.failed.emit(str(error))
