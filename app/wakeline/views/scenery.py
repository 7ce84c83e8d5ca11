"""Which overlays the canvas has, and in what order."""

import math
from enum import Flag, auto
from typing import NamedTuple

from PySide6.QtGui import QColor

from tracker_core.annotations.rows import Mark
from tracker_core.annotations.track import Track
from tracker_core.geometry import Box, Floats
from tracker_core.tracking.results import State
from wakeline.views import theme
from wakeline.views.overlays import Overlays
from wakeline.workspace.viewer import Viewer

_CROWD = 48
"""With more boxes in view, only the selected one has a caption and a trail."""


class Layer(Flag):
    TRAILS = auto()
    SEARCH = auto()
    MAP = auto()
    MAGNIFIER = auto()
    CAPTIONS = auto()


class Guest(NamedTuple):
    """Boxes that are shown beside the project's, but are no part of it."""

    colour: QColor
    boxes: Floats
    """A row for each frame of the clip."""
    is_truth: bool


class Scenery:
    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self.layers = Layer.TRAILS | Layer.SEARCH | Layer.CAPTIONS
        self.guests: list[Guest] = []
        self._marks: dict[Track, Mark | None] = {}
        self._marks_frame = -1

    def boxes_in(self, area: Box) -> list[tuple[Track, Mark]]:
        """Of the tracks that show."""
        frame, known = self._viewer.shown_frame, self._marks
        known = known if frame == self._marks_frame else {}
        self._marks = {
            t: known[t] if t in known else t.at(frame) for t in self._viewer.roster.tracks if t.shown
        }
        self._marks_frame = frame
        return [
            (track, mark)
            for track, mark in self._marks.items()
            if mark and mark.box and mark.box.moved(-area.x, -area.y).overlaps_frame(area.w, area.h)
        ]

    def paint(self, overlays: Overlays, dragged: int | None) -> None:
        viewer, frame, current = self._viewer, self._viewer.shown_frame, self._viewer.track
        boxes, selected = self.boxes_in(overlays.viewport.area(margin=24)), set(viewer.roster.selected)
        is_crowded = len(boxes) > _CROWD
        if Layer.MAP in self.layers and viewer.match:
            overlays.response_map(viewer.match)
        if Layer.TRAILS in self.layers:
            for track, _ in boxes:
                if track is current or not is_crowded:
                    overlays.trail(track, frame)
        if Layer.SEARCH in self.layers and (run := viewer.run) and run.position(frame):
            trace = run.trace(frame)
            overlays.prediction(trace)
            if trace.rings and viewer.match:
                overlays.rings(trace, viewer.match)
        for colour, guest_boxes, is_truth in self.guests:
            if not math.isnan((box := Box(*guest_boxes[frame].tolist())).x):
                overlays.guest(box, colour, dotted=is_truth)
        for track, mark in boxes:
            if track.id == dragged or not mark.shape:
                continue
            colour = theme.colour_of(track)
            if is_crowded and track is not current:
                overlays.plain_box(mark.shape, colour, mark.state, selected=track.id in selected)
                continue
            handles = track is current and not track.locked
            overlays.box(mark.shape, colour, mark.state, selected=track.id in selected, handles=handles)
            if Layer.CAPTIONS in self.layers:
                overlays.caption(mark.shape, _caption(track, mark), colour)


def _caption(track: Track, mark: Mark) -> str:
    is_plain = mark.condition in (str(State.MANUAL), str(State.TRACKED))
    words = [track.name + "?" * track.proposed, "" if is_plain else mark.condition, "locked" * track.locked]
    return " · ".join(filter(None, words))
