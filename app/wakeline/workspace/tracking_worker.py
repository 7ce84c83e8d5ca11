"""The engine on a thread of its own."""

import threading
import time
from collections import deque
from contextlib import closing
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QThread

from tracker_core.errors import CancelledError
from tracker_core.media.clip import Clip
from tracker_core.tracking.results import Step
from tracker_core.tracking.runs import Method
from tracker_core.tracking.settings import Settings, Target
from wakeline.workspace.devices import matcher_for
from wakeline.workspace.latest import message_of
from wakeline.workspace.task import yield_to_the_window

if TYPE_CHECKING:
    from tracker_core.tracking.engine import FrameResult


class TrackingWorker(QThread):
    """The window polls it: `steps` loses nothing; `newest` holds one frame, so no backlog forms."""

    def __init__(self, clip: Clip, targets: list[Target], settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self._clip, self.targets, self._settings = clip, targets, settings
        self._unpaused = threading.Event()
        self._unpaused.set()
        self._stopped = threading.Event()
        self.steps: deque[dict[int, Step]] = deque()
        self.newest: deque[FrameResult] = deque(maxlen=1)
        self.method: Method | None = None
        self.total = 0
        self.download: tuple[int, int] | None = None
        """Bytes done and bytes in all, if a backbone had to be fetched."""
        self.error: str | None = None
        self.inspected: int | None = None
        self.seconds_a_frame = 0.0
        """Above 0, holds the run back to that pace."""

    @property
    def is_paused(self) -> bool:
        return not self._unpaused.is_set()

    def pause(self) -> None:
        self._unpaused.clear()

    def resume(self) -> None:
        self._unpaused.set()

    def stop(self) -> None:
        self._stopped.set()
        self._unpaused.set()

    def run(self) -> None:
        yield_to_the_window()
        try:
            self._track()
        except CancelledError:
            pass
        except Exception as error:
            self.error = message_of(error)

    def _report_download(self, done: int, total: int) -> None:
        if self._stopped.is_set():
            raise CancelledError
        self.download = done, total

    def _track(self) -> None:
        from tracker_core.tracking.engine import Engine  # Slow to load, and the window must not wait.

        matcher = matcher_for(self._settings, self._report_download)
        engine = Engine(self._clip, self.targets, matcher)
        self.method, self.total = matcher.method, len(engine)
        due = time.monotonic()
        with closing(engine.run()) as results:
            for result in results:
                self._unpaused.wait()
                if self._stopped.is_set():
                    return
                self.steps.append(result.steps)
                self.newest.append(result)
                engine.inspected = self.inspected
                due = max(due + self.seconds_a_frame, now := time.monotonic())
                self._stopped.wait(due - now)
