"""The area of interest: marking it, and caching it in the background."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box
from tracker_core.media.area_cache import MOST_BYTES, AreaClip
from wakeline.workspace.document import Document
from wakeline.workspace.task import Task

_SMALLEST = 32


class Areas(QObject):
    changed = Signal()
    told = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.task: Task | None = None
        document.clip_changed.connect(self._cache)
        self._cache()

    def mark(self, box: Box | None) -> None:
        clip = self._document.clip
        area = box and box.pixels_within(clip.width, clip.height)
        if area and min(area.w, area.h) < _SMALLEST:
            raise WakelineError(f"An area of interest needs {_SMALLEST} px a side inside the frame.")
        self._document.edit("Mark Area" if area else "Clear Area", area=area)

    def stop(self) -> None:
        if self.task:
            self.task.cancel()

    def close(self) -> None:
        for task in self.findChildren(Task):
            task.abandon()

    def _cache(self) -> None:
        self.stop()
        if isinstance(clip := self._document.clip, AreaClip):
            task = self.task = Task(lambda task: clip.fill(task.stage("Caching the area of interest")), self)
            task.progressed.connect(self.changed)
            task.ended.connect(partial(self._ended, task))
            task.succeeded.connect(self._cached)
            task.failed.connect(self.failed)
            task.begin()

    def _ended(self, task: Task) -> None:
        self.task = None if self.task is task else self.task
        self.changed.emit()

    def _cached(self, frames: int) -> None:
        if frames < len(clip := self._document.clip) - len(clip.damaged):
            self.told.emit(
                f"Only {frames:,} of the area's frames fit the cache of at most {MOST_BYTES / 2**30:g} "
                f"GiB, so "
                "the rest play slowly. A smaller area would fit."
            )
