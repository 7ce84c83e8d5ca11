"""A stand-in for a clip that cannot be found, so that its project can still be edited and exported."""

from collections.abc import Sequence
from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.geometry import Frame
from tracker_core.media.clip import Clip


class MissingClipError(WakelineError):
    """A project is whole, but its clip is not where it was."""


class MissingClip(Clip):
    kind = "missing"
    is_missing = True

    def __init__(self, path: Path, length: int, width: int, height: int, times: Sequence[float]) -> None:
        super().__init__(path, length, width, height, (length - 1) / times[-1] if any(times) else None)
        self.times = times
        self.notes.append(f"its clip is no longer at {path}")

    def _read(self, index: int) -> Frame:
        raise MissingClipError(f"the clip is no longer at {self.path}; relink it first")
