"""The picture, and the mouse on it."""

import math
from dataclasses import replace
from enum import Flag, auto
from typing import NamedTuple

from PySide6.QtCore import QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Floats
from tracker_core.tracking.results import State
from wakeline.views import theme
from wakeline.views.gestures import WHOLE, Drag, grab_area, grip_at
from wakeline.views.overlays import Overlays
from wakeline.views.viewport import Viewport
from wakeline.workspace.viewer import Viewer

_CLICK_SLACK = 3
_WHEEL_NOTCH, _ZOOM_A_NOTCH = 120, 1.25
_CURSORS = {
    (0, 0): Qt.CursorShape.SizeAllCursor,
    (1, 0): Qt.CursorShape.SizeHorCursor,
    (0, 1): Qt.CursorShape.SizeVerCursor,
    (1, 1): Qt.CursorShape.SizeFDiagCursor,
    (1, -1): Qt.CursorShape.SizeBDiagCursor,
}


class Layer(Flag):
    TRAILS = auto()
    SEARCH = auto()
    MAP = auto()


class Guest(NamedTuple):
    """Boxes that are shown beside the project's, but are no part of it."""

    colour: QColor
    boxes: Floats
    """A row for each frame of the clip."""
    is_truth: bool


class Canvas(QWidget):
    refused = Signal(str)
    pointer_moved = Signal(str)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 240)
        self._viewer, self._document = viewer, viewer.document
        self._layers = Layer.TRAILS | Layer.SEARCH
        self._chosen: Viewport | None = None
        """None while the frame is fitted to the canvas."""
        self._drag: Drag | None = None
        self._dragged_to: Box | None = None
        self._pressed_at = QPointF()
        self._panning = False
        self.guests: list[Guest] = []
        viewer.changed.connect(self.update)

    @property
    def viewport(self) -> Viewport:
        return replace(self._chosen, size=QSizeF(self.size())) if self._chosen else self._fitted()

    def show_layer(self, layer: Layer, shown: bool) -> None:
        self._layers = self._layers | layer if shown else self._layers & ~layer
        self.update()

    def show_guests(self, guests: list[Guest]) -> None:
        self.guests = guests
        self.update()

    def fit(self) -> None:
        self._look(None)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = QPointF(self.width() / 2, self.height() / 2) if about is None else about
        self._look(self.viewport.zoomed(factor, about, least=min(self._fitted().zoom / 2, 1)))

    def zoom_to_selection(self) -> None:
        if (track := self._viewer.track) and (box := track.box_at(self._frame)):
            side = 4 * max(box.w, box.h) + 60
            self._look(Viewport.fitting(Box.around(box.centre, side, side), QSizeF(self.size())))

    def cancel_drag(self) -> None:
        self._drag = self._dragged_to = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.WELL))
            if self._viewer.picture:
                viewport = self.viewport
                viewport.draw(painter, self._viewer.picture)
                self._paint_overlays(Overlays(painter, viewport))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(_ZOOM_A_NOTCH ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A press like any other: on a trackpad, a click and then a drag arrives as this."""
        self.mousePressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        if (
            event.button() != Qt.MouseButton.LeftButton
            or event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self._panning = True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif self._viewer.picture:
            self._drag = self._drag_from(event)
            if self._drag.track_id is not None:
                self._viewer.select(self._drag.track_id)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._panning:
            self._look(self.viewport.panned(position - self._pressed_at))
            self._pressed_at = position
        elif self._drag is None:
            hovering = self._drag_from(event)
            x, y = hovering.grip
            cursor = _CURSORS.get((x, y)) or _CURSORS[-x, -y]
            self.setCursor(cursor if hovering.original else Qt.CursorShape.CrossCursor)
        elif self._dragged_to or (position - self._pressed_at).manhattanLength() >= _CLICK_SLACK:
            if self._dragged_to is None:
                self._viewer.hold()
            self._dragged_to = self._drag.box(self.viewport.to_frame(position))
            self.update()
        x_place, y_place = self.viewport.to_frame(position)
        self.pointer_moved.emit(f"x {x_place:.1f}   y {y_place:.1f}   zoom {self.viewport.zoom:.0%}")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, moved, self._panning = self._drag, self._dragged_to, False
        self.cancel_drag()
        self.setCursor(Qt.CursorShape.CrossCursor)
        if drag is None or moved is None:
            return
        box = drag.box(self.viewport.to_frame(event.position()))
        try:
            if drag.track_id is None:
                self._viewer.select(self._document.add_track(self._frame, box))
            elif drag.track_id in self._document.tracks and box != drag.original:
                self._document.place_box(drag.track_id, self._frame, box)
        except WakelineError as error:
            self.refused.emit(str(error))

    @property
    def _frame(self) -> int:
        return self._viewer.picture.index if self._viewer.picture else 0

    def _fitted(self) -> Viewport:
        return Viewport.fitting(
            Box(0, 0, self._document.clip.width, self._document.clip.height), QSizeF(self.size())
        )

    def _look(self, viewport: Viewport | None) -> None:
        if viewport is not None:  # Some of the frame always stays in sight.
            (x, y), clip = viewport.centre, self._document.clip
            viewport = replace(viewport, centre=(min(max(x, 0), clip.width), min(max(y, 0), clip.height)))
        self._chosen = viewport
        self.update()

    def _drag_from(self, event: QMouseEvent) -> Drag:
        viewport, position, selected = self.viewport, event.position(), self._viewer.track
        start = viewport.to_frame(position)
        if selected and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return Drag(start, selected.id)
        if (
            selected
            and (box := selected.box_at(self._frame))
            and (grip := grip_at(viewport.rectangle(box), position))
        ):
            return Drag(start, selected.id, box, grip)
        under = [
            Drag(start, track.id, box, WHOLE)
            for track in self._document.tracks.values()
            if (box := track.box_at(self._frame)) and grab_area(viewport.rectangle(box)).contains(position)
        ]
        return min(under, key=lambda drag: drag.original.extent if drag.original else 0, default=Drag(start))

    def _paint_overlays(self, overlays: Overlays) -> None:
        viewer, frame = self._viewer, self._frame
        if Layer.MAP in self._layers and viewer.match:
            overlays.response_map(viewer.match)
        if Layer.TRAILS in self._layers:
            for track in self._document.tracks.values():
                overlays.trail(track, frame)
        if Layer.SEARCH in self._layers and (run := viewer.run) and run.position(frame):
            trace = run.trace(frame)
            overlays.prediction(trace)
            if trace.rings and viewer.match:
                overlays.rings(trace, viewer.match)
        for colour, boxes, is_truth in self.guests:
            if not math.isnan((box := Box(*boxes[frame].tolist())).x):
                overlays.guest(box, colour, dotted=is_truth)
        for track in self._document.tracks.values():
            self._paint_box(overlays, track)
        if self._drag and self._dragged_to:
            box = self._dragged_to
            colour = theme.track_colour(self._drag.track_id) if self._drag.track_id else QColor(theme.TEXT)
            overlays.box(box, colour, State.MANUAL, f"{box.w:.1f} × {box.h:.1f} px", selected=False)
        elif not self._document.tracks:
            hint = "Scroll to zoom in, then drag a box round a target"
            overlays.tag(QPointF(12, self.height() - 12), hint, QColor(theme.TEXT))

    def _paint_box(self, overlays: Overlays, track: Track) -> None:
        mark = track.at(self._frame)
        if (
            mark is None
            or mark.box is None
            or (self._dragged_to and self._drag and self._drag.track_id == track.id)
        ):
            return
        caption = (
            track.name if mark.state in (State.MANUAL, State.TRACKED) else f"{track.name} · {mark.state}"
        )
        overlays.box(
            mark.box, theme.track_colour(track.id), mark.state, caption, selected=track is self._viewer.track
        )
