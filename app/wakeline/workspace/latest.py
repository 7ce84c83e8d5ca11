"""A thread for work of which only the newest request matters."""

import threading
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from tracker_core.errors import WakelineError

Result = TypeVar("Result")


def message_of(error: BaseException) -> str:
    """What to show a person. A fault of ours also leaves its traceback on standard error."""
    if isinstance(error, WakelineError):
        return str(error)
    traceback.print_exception(error)
    return f"Unexpected {type(error).__name__}: {error}"


class LatestWorker(QThread):
    """A new job replaces one that has not begun. Callbacks run on the thread that made the worker."""

    _answered = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wake = threading.Condition()
        self._next: tuple[Callable[[], Any], Callable[[Any], None], Callable[[Exception], None]] | None = None
        self._closed = False
        self._answered.connect(self._deliver)

    def submit(
        self, job: Callable[[], Result], done: Callable[[Result], None], failed: Callable[[Exception], None]
    ) -> None:
        with self._wake:
            self._next = job, done, failed
            self._wake.notify()
        if not self._closed:
            self.start()  # Does nothing once it is running.

    def close(self) -> None:
        """Wait for the job in hand, and drop its answer."""
        with self._wake:
            self._closed = True
            self._wake.notify()
        self.wait()

    def run(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._next or self._closed)
                if self._closed or self._next is None:
                    return
                (job, done, failed), self._next = self._next, None
            try:
                self._answered.emit(done, job())
            except Exception as error:
                self._answered.emit(failed, error)

    def _deliver(self, callback: Callable[[Any], None], answer: object) -> None:
        if not self._closed:
            callback(answer)
