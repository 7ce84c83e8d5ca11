"""One long piece of work on a thread, with progress and a way to stop it."""

import os
import sys
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from tracker_core.errors import CancelledError
from wakeline.workspace.latest import message_of

FETCHING = "Fetching the ImageNet backbone"
_POLL_MS = 150
_NICENESS = 5


def yield_to_the_window() -> None:
    """Call it on a worker thread. On Linux Qt's priorities do nothing, and niceness is a thread's own."""
    if sys.platform == "linux":
        os.nice(_NICENESS)


class Task(QThread):
    """The work is handed its task, and reports through `stage`. Signals come on the window's thread."""

    progressed = Signal()
    succeeded = Signal(object)
    failed = Signal(str)
    ended = Signal()
    """Before `succeeded` or `failed`, so that their listeners can start other work."""
    concluded = Signal()
    """Last of all, however it ended."""

    def __init__(self, work: Callable[["Task"], Any], parent: QObject) -> None:
        super().__init__(parent)
        self._work = work
        self.progress = "Starting", 0, 0
        """What is going on, how much of it is done, and how much there is."""
        self.detail: Any = None
        """Whatever else the work wants shown."""
        self._result: Any = None
        self._error: str | None = None
        self._cancelled = False
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.progressed)
        self.finished.connect(self._conclude)

    def begin(self) -> None:
        self._timer.start()
        self.start(QThread.Priority.LowPriority)

    def cancel(self) -> None:
        self._cancelled = True

    def abandon(self) -> None:
        """Cancel it, wait for it, and hear no more of it."""
        self.blockSignals(True)
        self.cancel()
        self.wait()

    def stage(self, name: str) -> Callable[[int, int], None]:
        def report(done: int, total: int) -> None:
            if self._cancelled:
                raise CancelledError
            self.progress = name, done, total

        return report

    def run(self) -> None:
        yield_to_the_window()
        try:
            self._result = self._work(self)
        except CancelledError:
            pass
        except Exception as error:
            self._error = message_of(error)

    def _conclude(self) -> None:
        self._timer.stop()
        self.wait()
        self.deleteLater()
        self.progressed.emit()
        self.ended.emit()
        if self._error is not None:
            self.failed.emit(self._error)
        elif self._result is not None and not self._cancelled:
            self.succeeded.emit(self._result)
        self.concluded.emit()
