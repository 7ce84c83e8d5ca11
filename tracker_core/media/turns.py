"""Taking turns at decoding. A decoder of a whole scene holds about 1 GiB, so readers may not each have
one."""

import threading
import time
from collections.abc import Callable

_PAUSE = 0.25
"""Seconds. After a shorter rest a reader is still at work, and to evict it would cost it a seek a frame."""
_LONGEST_TURN = 8.0
"""Seconds, after which any rest ends the turn."""


class Turns:
    """One reader has the turn. It keeps its decoder while it rests, until another asks."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._holder: object = None
        self._evict: Callable[[], None] | None = None
        self._is_resting, self._free_at, self._ends_at = True, 0.0, 0.0

    def take(self, reader: object, evict: Callable[[], None]) -> None:
        """`evict` closes the reader's decoder. It is called on another thread, and only while the reader
        rests."""
        with self._changed:
            while self._holder not in (reader, None):
                pause = self._free_at - time.monotonic() if self._is_resting else None
                if pause is not None and pause <= 0:
                    break
                self._changed.wait(pause)
            if self._holder is not reader:
                self._ends_at = time.monotonic() + _LONGEST_TURN
                if self._evict:
                    self._evict()
            self._holder, self._evict, self._is_resting = reader, evict, False

    def rest(self, reader: object) -> None:
        with self._changed:
            if self._holder is reader:
                self._is_resting, self._free_at = True, min(time.monotonic() + _PAUSE, self._ends_at)
                self._changed.notify_all()

    def leave(self, reader: object) -> None:
        with self._changed:
            if self._holder is reader and self._evict:
                self._evict()
                self._holder, self._evict, self._is_resting = None, None, True
                self._changed.notify_all()
