"""What is being looked at: the playhead, the selection, and the picture and maps that belong to them."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from tracker_core.annotations.track import Track
from tracker_core.geometry import Frame, Image
from tracker_core.media.lazy import BlankFrame
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.runs import Run
from wakeline.workspace.document import Document
from wakeline.workspace.latest import LatestWorker, message_of
from wakeline.workspace.pictures import Lens, MapSource, Picture, PictureSource
from wakeline.workspace.roster import Roster

_PLAYBACK_FPS = 25.0
"""For clips that have no rate of their own."""
_WAIT_FOR_MAPS_MS = 20


@dataclass(frozen=True)
class _Maps:
    """A match, or why there is none, with the step it belongs to."""

    key: tuple[int, bytes]
    match: Match | None
    excuse: str = ""


def _key(run: Run, frame: int) -> tuple[int, bytes]:
    """A step is known by its numbers, which stay the same while its run grows."""
    return frame, run.steps[run.position(frame)].tobytes()


class Viewer(QObject):
    """`frame` is what was asked for, and `picture` what has arrived. Boxes and maps go by the picture."""

    changed = Signal()
    moved = Signal()
    taken_over = Signal()
    """The person chose a frame, so a run should stop moving the playhead."""
    visited = Signal(object)
    """With a box that should be brought into view."""
    failed = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.frame = 0
        self.picture: Picture | None = None
        self.fps = document.project.fps or document.clip.fps or _PLAYBACK_FPS
        self.roster = Roster(document, self)
        self._lens = Lens(document.area)
        self.tones: Image | None = None
        """What each of the 256 levels is shown as."""
        self._pictures, self._picture_worker = PictureSource(document.clip), LatestWorker(self)
        self._map_source, self._map_worker = MapSource(document.clip), LatestWorker(self)
        self._maps: _Maps | None = None
        self._maps_asked: tuple[int, bytes] | None = None
        self._live_is_coming = False
        self._waiting: Picture | None = None
        self._patience = QTimer(self, singleShot=True, interval=_WAIT_FOR_MAPS_MS)
        self._patience.timeout.connect(self._show_waiting)
        self._clock = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=8)
        self._clock.timeout.connect(self._tick)
        self._played_from = 0, 0.0
        document.changed.connect(self._refresh)
        document.clip_changed.connect(self._reload)
        self.roster.changed.connect(self._refresh)
        self._request(0)

    @property
    def track(self) -> Track | None:
        """The selected one."""
        return self.roster.current

    @property
    def shown_frame(self) -> int:
        return self.picture.index if self.picture else self.frame

    @property
    def lens(self) -> Lens:
        return self._lens

    @property
    def run(self) -> Run | None:
        """The run behind the selected track's box on the picture."""
        return self._run_on(self.picture)

    @property
    def match(self) -> Match | None:
        return maps.match if (maps := self._maps_for(self.picture)) else None

    @property
    def excuse(self) -> str:
        """Why the maps could not be computed again."""
        return maps.excuse if (maps := self._maps_for(self.picture)) else ""

    @property
    def is_playing(self) -> bool:
        return self._clock.isActive()

    def visit(self, track_id: int, frame: int | None = None) -> None:
        """Select a track and bring it into view: on a frame, or on the nearest that has its box."""
        self.roster.select(track_id)
        nearest = self.document.tracks[track_id].nearest_box(self.frame if frame is None else frame)
        if frame is not None or (nearest and nearest.frame != self.frame):
            self.seek(nearest.frame if nearest and frame is None else frame or 0)
        if nearest and nearest.box:
            self.visited.emit(nearest.box)

    def visit_neighbour(self, step: int) -> None:
        if (number := self.roster.neighbour(step)) is not None:
            self.visit(number)

    def step(self, frames: int) -> None:
        self.seek(self.frame + frames)

    def step_to_keyframe(self, direction: int) -> None:
        keyframes = self.track.keyframes[::direction] if self.track else []
        self.seek(next((frame for frame in keyframes if (frame - self.frame) * direction > 0), self.frame))

    def mark_from_here(self) -> None:
        marked = self.roster.marked
        self.roster.mark(
            self.frame, marked[-1] if marked and marked[-1] >= self.frame else len(self.document.clip) - 1
        )

    def mark_up_to_here(self) -> None:
        marked = self.roster.marked
        self.roster.mark(marked[0] if marked and marked[0] <= self.frame else 0, self.frame)

    def look_through(self, **changes: Any) -> None:
        if (lens := replace(self._lens, **changes)) != self._lens:
            self._lens = lens
            self._request(self.frame)

    def set_tones(self, tones: Image | None) -> None:
        self.tones = tones
        self.changed.emit()

    def seek(self, frame: int) -> None:
        self._clock.stop()
        self.taken_over.emit()
        self._request(min(max(frame, 0), len(self.document.clip) - 1))

    def hold(self) -> None:
        """Stay on the picture that is showing."""
        self._waiting = None
        self.seek(self.shown_frame)

    def play(self) -> None:
        self.seek(0 if self.frame == len(self.document.clip) - 1 else self.frame)
        self._played_from = self.frame, time.monotonic()
        self._clock.start()
        self.moved.emit()

    def show_live(self, index: int, image: Frame, matches: Mapping[int, Callable[[], Match]]) -> None:
        """A frame straight from the tracker. Of the matches, by track, only the selected one is made."""
        self.frame, self._live_is_coming = index, True
        self.moved.emit()
        wanted = {number: make for number, make in matches.items() if self.track and number == self.track.id}
        picture = partial(self._pictures.picture, index, self._lens, image)
        self._picture_worker.submit(
            lambda: ({number: make() for number, make in wanted.items()}, picture()),
            lambda made: self._arrived(*made),
            self._fail,
        )

    def close(self) -> None:
        self._clock.stop()
        self._patience.stop()
        for part in (self._picture_worker, self._map_worker, self._pictures, self._map_source):
            part.close()
        self.picture = None  # A whole scene's is too large to wait for the garbage collector.

    def _reload(self) -> None:
        old, clip = self.picture, self.document.clip
        backdrop = (old.backdrop or old.pyramid) if old and not isinstance(old.frame, BlankFrame) else None
        self._pictures.take(clip, backdrop)
        self._map_source, self._maps = MapSource(clip), None
        self._lens = replace(self._lens, area=self.document.area)
        renew = partial(self._pictures.picture, self.frame, self._lens)
        self._picture_worker.submit(renew, partial(self._arrived, {}), self._fail)

    def _request(self, frame: int) -> None:
        self.frame, self._live_is_coming = frame, False
        self.moved.emit()
        picture = self.picture
        # Asking for the picture that is showing still overrules a request that is under way.
        job = (
            (lambda: picture)
            if picture and (picture.index, picture.lens) == (frame, self._lens)
            else partial(self._pictures.picture, frame, self._lens)
        )
        self._picture_worker.submit(job, partial(self._arrived, {}), self._fail)

    def _arrived(self, matches: Mapping[int, Match], picture: Picture) -> None:
        self._live_is_coming = False
        if self.picture and self.picture.index == self.frame != picture.index:
            return
        if self.track and self.track.id in matches and (run := self._run_on(picture)):
            self._maps = _Maps(_key(run, picture.index), matches[self.track.id])
        if damage := self.document.clip.damaged.get(picture.index):
            self.failed.emit(str(damage))
        self._waiting = picture
        if not self._ask_for_maps(picture):
            self._show_waiting()
        elif not self._patience.isActive():
            self._patience.start()  # A moment's wait shows picture and maps together, without a blink.

    def _show_waiting(self) -> None:
        self._patience.stop()
        self.picture, self._waiting = self._waiting or self.picture, None
        self.changed.emit()

    def _refresh(self) -> None:
        if self._live_is_coming:
            return  # Its arrival redraws everything.
        if picture := self._waiting or self.picture:
            self._ask_for_maps(picture)
        self.changed.emit()

    def _ask_for_maps(self, picture: Picture) -> bool:
        """Whether maps are on their way."""
        run = self._run_on(picture)
        if run is None or self._maps_for(picture) or (self.is_playing and self.document.clip.is_large):
            return False
        if (key := _key(run, picture.index)) != self._maps_asked:
            self._maps_asked = key
            self._map_worker.submit(
                partial(self._map_source.match, run, picture),
                lambda match: self._maps_arrived(_Maps(key, match)),
                lambda error: self._maps_arrived(_Maps(key, None, message_of(error))),
            )
        return True

    def _maps_arrived(self, maps: _Maps) -> None:
        if maps.key == self._maps_asked:
            self._maps_asked = None
        picture = self._waiting or self.picture
        if picture and (run := self._run_on(picture)) and _key(run, picture.index) == maps.key:
            self._maps = maps
            self._show_waiting()

    def _run_on(self, picture: Picture | None) -> Run | None:
        return (
            self.track.run_at(picture.index)
            if self.track and picture and not self.document.clip.is_missing
            else None
        )

    def _maps_for(self, picture: Picture | None) -> _Maps | None:
        run = self._run_on(picture)
        return (
            self._maps
            if picture and run and self._maps and self._maps.key == _key(run, picture.index)
            else None
        )

    def _tick(self) -> None:
        """Keep to the clip's rate, skipping frames if they cannot be had that fast."""
        last = len(self.document.clip) - 1
        if self.picture is None or self.picture.index != self.frame:
            return
        if self.frame == last:
            self.hold()
            return
        first, began = self._played_from
        due = min(first + int((time.monotonic() - began) * self.fps), last)
        if due > self.frame:
            self._request(due)

    def _fail(self, error: Exception) -> None:
        self._live_is_coming = False
        self._clock.stop()
        self.moved.emit()
        self.failed.emit(message_of(error))
