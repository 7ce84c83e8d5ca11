"""Which overlays the canvas has, and in what order."""

import math
from enum import Flag, auto
from itertools import compress
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from tracker_core.annotations.rows import ROW, Mark, has_box, is_rotated, marks
from tracker_core.annotations.track import Track
from tracker_core.geometry import Box, Floats
from tracker_core.tracking.results import State
from wakeline.views.parts import theme
from wakeline.views.parts.colours import INK
from wakeline.views.picture.overlays import Overlays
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


class Crowd(NamedTuple):
    """Tracks, and the row of each on one frame."""

    tracks: list[Track]
    rows: np.ndarray


class Scenery:
    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self.layers = Layer.TRAILS | Layer.SEARCH | Layer.CAPTIONS
        self.guests: list[Guest] = []
        self.candidates: list[Track] = []
        """Those of an import that is being previewed."""
        self._gathered: tuple[object, int, Crowd] = None, 0, Crowd([], np.empty(0, ROW))

    def crowd_in(self, area: Box) -> Crowd:
        """Of the tracks that show."""
        listed, frame = self._viewer.roster.tracks, self._viewer.shown_frame
        if self._gathered[0] is not listed or self._gathered[1] != frame:
            found = {t: row for t in listed if t.shown and (row := t.between(frame, frame).tobytes())}
            self._gathered = listed, frame, Crowd(list(found), np.frombuffer(b"".join(found.values()), ROW))
        tracks, rows = self._gathered[2]
        low, size = rows["box"][:, :2] - area[:2], rows["box"][:, 2:]
        inside = ((low < area[2:]) & (low + size > 0)).all(axis=1) & has_box(rows)
        return Crowd(list(compress(tracks, inside.tolist())), rows[inside])

    def boxes_in(self, area: Box) -> list[tuple[Track, Mark]]:
        tracks, rows = self.crowd_in(area)
        return list(zip(tracks, marks(rows), strict=True))

    def paint(self, overlays: Overlays, dragged: int | None) -> None:
        viewer, frame, current = self._viewer, self._viewer.shown_frame, self._viewer.track
        (tracks, rows), selected = (
            self.crowd_in(overlays.viewport.area(margin=24)),
            set(viewer.roster.selected),
        )
        if is_crowded := len(tracks) > _CROWD:
            apart = np.array([track.id in selected for track in tracks]) | is_rotated(rows)
            overlays.plain_boxes(rows[~apart], [track.shade for track in compress(tracks, ~apart)])
            tracks, rows = list(compress(tracks, apart)), rows[apart]
        boxes = list(zip(tracks, marks(rows), strict=True))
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
        for box in filter(None, (track.box_at(frame) for track in self.candidates)):
            overlays.guest(box, QColor(INK.amber), dotted=True)
        taken = [] if is_crowded else [overlays.viewport.rectangle(mark.box) for _, mark in boxes if mark.box]
        for track, mark in boxes:
            if track.id == dragged or not mark.shape:
                continue
            colour = theme.colour_of(track)
            handles = track is current and not track.locked
            overlays.box(mark.shape, colour, mark.state, selected=track.id in selected, handles=handles)
            if Layer.CAPTIONS in self.layers and (track is current or not is_crowded):
                text = (
                    _caption(track, mark)
                    if track is current
                    else _queried(f"{track.id} {track.label}".strip(), track)
                )
                overlays.caption(mark.shape, text, colour, taken)


def _caption(track: Track, mark: Mark) -> str:
    is_plain = mark.condition in (str(State.MANUAL), str(State.TRACKED))
    words = [
        _queried(track.name, track),
        "" if is_plain else mark.condition,
        "locked" if track.locked else "",
    ]
    return " · ".join(filter(None, words))


def _queried(name: str, track: Track) -> str:
    """A proposal's name ends in a question mark."""
    return f"{name}?" if track.proposed else name
