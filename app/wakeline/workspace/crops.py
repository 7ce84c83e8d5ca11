"""Enlarged crops along a track, cut on a worker thread."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from tracker_core.annotations.review import doubts_of
from tracker_core.annotations.rows import Mark, has_box
from tracker_core.annotations.track import Track
from tracker_core.geometry import Box, Image
from tracker_core.scene.patch import crop
from wakeline.workspace.document import Document
from wakeline.workspace.latest import LatestWorker

_MOST_PIXELS = 160
_KEPT = 600
Cut = tuple[int, Box]
"""A frame, and the square of it that is shown."""


def sample_of(track: Track, count: int) -> list[Mark]:
    """Evenly spaced boxes, but for those that give way to the nearest frame where doubt is best judged."""
    frames = track.rows["frame"][has_box(track.rows)]
    chosen = frames[np.unique(np.linspace(0, len(frames) - 1, min(count, len(frames))).round().astype(int))]
    for doubt in sorted(doubts_of(track), reverse=True)[-count:]:
        if track.box_at(doubt.frame):
            chosen[np.abs(chosen - doubt.frame).argmin()] = doubt.frame
    return [mark for frame in np.unique(chosen).tolist() if (mark := track.at(frame))]


def cut_for(mark: Mark) -> Cut:
    assert mark.box
    side = round(1.7 * max(mark.box.w, mark.box.h) + 14)
    return mark.frame, Box.around(mark.box.centre, side, side)


class Crops(QObject):
    arrived = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._worker = document, LatestWorker(self)
        self._clip, self._reader = document.clip, document.clip.reader()
        self._wanted: list[Cut] = []
        self._last_frame, self._is_cutting = -1, False
        self.images: dict[Cut, Image | None] = {}
        """None for a frame that cannot be read."""

    def want(self, cuts: list[Cut]) -> None:
        if self._clip is not self._document.clip:
            self._clip, self._reader, self.images = self._document.clip, self._document.clip.reader(), {}
        self._wanted = cuts
        if len(self.images) > _KEPT:
            self.images = {cut: self.images[cut] for cut in cuts if cut in self.images}
        if not self._is_cutting and (missing := [cut for cut in cuts if cut not in self.images]):
            # A video decodes forwards, so go on from the last frame, and take all that each one holds.
            frame = min((frame for frame, _ in missing), key=lambda frame: (frame <= self._last_frame, frame))
            self._last_frame, self._is_cutting = frame, True
            unread: dict[Cut, Image | None] = {cut: None for cut in missing if cut[0] == frame}
            self._worker.submit(
                partial(self._cut, frame, list(unread)), self._keep, lambda _: self._keep(unread)
            )

    def close(self) -> None:
        self._worker.close()
        self._reader.close()

    def _cut(self, frame: int, cuts: list[Cut]) -> dict[Cut, Image | None]:
        view = self._reader.view(frame)
        return {
            (frame, area): crop(view, area.centre, area.w, min(int(area.w), _MOST_PIXELS)) for _, area in cuts
        }

    def _keep(self, images: dict[Cut, Image | None]) -> None:
        self.images.update(images)
        self._is_cutting = False
        self.arrived.emit()
        self.want(self._wanted)
