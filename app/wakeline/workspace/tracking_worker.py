"""The engine on a thread of its own."""

import os
import sys
import threading
import time
from collections import deque
from contextlib import closing
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QThread

from tracker_core.media.clip import Clip
from tracker_core.tracking.results import Step
from tracker_core.tracking.runs import Method
from tracker_core.tracking.settings import Settings, Target
from wakeline.workspace.latest import message_of

if TYPE_CHECKING:
    from tracker_core.tracking.engine import FrameResult

_NICENESS = 5


class TrackingWorker(QThread):
    """The window polls it: `steps` loses nothing; `newest` holds one frame, so no backlog forms."""

    def __init__(self, clip: Clip, targets: list[Target], settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self._clip, self._targets, self._settings = clip, targets, settings
        self._unpaused = threading.Event()
        self._unpaused.set()
        self._stopped = threading.Event()
        self.steps: deque[dict[int, Step]] = deque()
        self.newest: deque[FrameResult] = deque(maxlen=1)
        self.method: Method | None = None
        self.total = 0
        self.error: str | None = None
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
        if sys.platform == "linux":  # There Qt's priorities do nothing, and niceness is a thread's own.
            os.nice(_NICENESS)
        try:
            self._track()
        except Exception as error:
            self.error = message_of(error)

    def _track(self) -> None:
        from tracker_core.tracking.engine import Engine  # Loads torch, which the window must not wait for.
        from tracker_core.tracking.loading import load_matcher

        matcher = load_matcher(self._settings)
        engine = Engine(self._clip, self._targets, matcher)
        self.method, self.total = matcher.method, len(engine)
        due = time.monotonic()
        with closing(engine.run()) as results:
            for result in results:
                self._unpaused.wait()
                if self._stopped.is_set():
                    return
                self.steps.append(result.steps)
                self.newest.append(result)
                due = max(due + self.seconds_a_frame, now := time.monotonic())
                self._stopped.wait(due - now)
