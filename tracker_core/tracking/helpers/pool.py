"""Starting helpers, and keeping them for a while between runs. It loads nothing heavy, so that they can start
while the engine itself is still loading."""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from tracker_core.cores import usable_cores
from tracker_core.media.clip import Clip

MODULE = "tracker_core.tracking.helpers"
FEWEST_TARGETS = 3
"""For each process. Fewer do not pay for copying the frame."""
WORTHWHILE_STEPS = 3000
"""A shorter run would be over before a new helper was ready."""
_MOST_HELPERS = 11
_IDLE_SECONDS = 120


class Helper:
    """Not multiprocessing's, which would run a script that uses the library a second time."""

    def __init__(self) -> None:
        paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)  # noqa: PTH100
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", MODULE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl+C is for the run to answer.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._answers: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._unwanted = self._owed = 0
        threading.Thread(target=self._listen, name="helper", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def has_answered(self) -> bool:
        return self._answers.qsize() > self._unwanted or not self.is_alive

    def send(self, message: object) -> None:
        assert self._process.stdin
        self._owed += 1
        with suppress(OSError):  # Its answer will say that it has died.
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def receive(self) -> Any:
        """An answer, or else text that says why there is none."""
        while True:
            if (answer := self._answers.get()) is EOFError:
                self._answers.put(answer)
                return f"it ended with status {self._process.wait()}"
            self._owed -= 1
            if not self._unwanted:
                return answer
            self._unwanted -= 1

    def dismiss(self) -> None:
        """End its run, and pass over whatever it has yet to say of it."""
        self.send(None)
        self._unwanted = self._owed

    def kill(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as answers, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._answers.put(pickle.load(answers))
        finally:
            self._answers.put(EOFError)


class _Pool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Helper] = []
        self._busy = 0
        self._timer: threading.Timer | None = None

    def hire(self, count: int, *, may_start: bool) -> list[Helper]:
        """Runs that overlap share the cores, so there may be fewer."""
        with self._lock:
            count = max(min(count, usable_cores() - 1 - self._busy), 0)
            idle = [helper for helper in self._idle if helper.is_alive]
            hired, self._idle = idle[:count], idle[count:]
            with suppress(OSError):
                while may_start and len(hired) < count:
                    hired.append(Helper())
            self._busy += len(hired)
            return hired

    def give_back(self, helpers: list[Helper]) -> None:
        if not helpers:
            return
        with self._lock:
            self._busy -= len(helpers)
            self._idle += helpers
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(_IDLE_SECONDS, self.close)
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().kill()


POOL = _Pool()
atexit.register(POOL.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=POOL.__init__)  # type: ignore[misc]


def hire(clip: Clip, targets: int, steps: int) -> list[Helper]:
    """As many as a run can use. A large frame would take longer to copy than to track in."""
    # Inside another application, such as QGIS, the executable is that application.
    can_start = getattr(sys, "frozen", False) or Path(sys.executable or "").name.lower().startswith("python")
    count = 0 if clip.is_large else min(targets // FEWEST_TARGETS - 1, _MOST_HELPERS)
    return POOL.hire(count, may_start=bool(can_start) and steps >= WORTHWHILE_STEPS)
