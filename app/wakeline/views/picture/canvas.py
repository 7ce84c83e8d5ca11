"""The picture, and the mouse on it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Point, RotatedBox
from tracker_core.tracking.results import State
from wakeline.views.measure.marks import paint_measures, paint_ruler
from wakeline.views.parts import theme
from wakeline.views.parts.colours import INK
from wakeline.views.picture.camera import Camera
from wakeline.views.picture.gestures import TURN, WHOLE, Drag, grab_area, grip_at
from wakeline.views.picture.magnifier import paint_magnifier
from wakeline.views.picture.overlays import Overlays
from wakeline.views.picture.scenery import Guest, Layer, Scenery
from wakeline.views.picture.tools import HINTS, Tool
from wakeline.views.picture.viewport import Viewport
from wakeline.workspace.annotating import Annotator
from wakeline.workspace.surveying import Surveying
from wakeline.workspace.viewer import Viewer

_CLICK_SLACK = 3
_WHEEL_NOTCH, _ZOOM_A_NOTCH = 120, 1.25
_AT_REST_MS = 150
_STEERING = 16
"""Canvas units a key press."""
_CURSORS = {
    WHOLE: Qt.CursorShape.SizeAllCursor,
    TURN: Qt.CursorShape.PointingHandCursor,
    (1, 0): Qt.CursorShape.SizeHorCursor,
    (0, 1): Qt.CursorShape.SizeVerCursor,
    (1, 1): Qt.CursorShape.SizeFDiagCursor,
    (1, -1): Qt.CursorShape.SizeBDiagCursor,
}


class Canvas(QWidget):
    refused = Signal(str)
    pointer_moved = Signal(str)
    tool_changed = Signal()
    sketched = Signal(Tool, object, object)
    """From one point of the frame to another."""
    rested = Signal()
    """The view has stopped moving."""

    def __init__(self, viewer: Viewer, annotator: Annotator, surveying: Surveying) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 200)
        self._viewer, self._annotator, self._surveying = viewer, annotator, surveying
        self.ruler: tuple[Point, Point] | None = None
        self.camera, self.scenery = Camera(viewer, lambda: QSizeF(self.size()), self), Scenery(viewer)
        self.tool = Tool.SELECT
        self._drag: Drag | None = None
        self._dragged_to: RotatedBox | None = None
        self._pressed_at = QPointF()
        self._pointer: QPointF | None = None
        self._first_corner: Point | None = None
        self._panning = self._has_panned = self._shows_motion = self._has_cross = False
        self._rest = QTimer(self, singleShot=True, interval=_AT_REST_MS)
        self._rest.timeout.connect(self.rested)
        self.rested.connect(lambda: self.show_motion(self._shows_motion))
        self.camera.changed.connect(self._rest.start)
        for change in (viewer.changed, self.camera.changed, surveying.changed):
            change.connect(self.update)

    @property
    def viewport(self) -> Viewport:
        return self.camera.viewport

    def use(self, tool: Tool) -> None:
        self.tool, self.ruler, self._first_corner = tool, None, None
        self.tool_changed.emit()
        self.update()

    def show_layer(self, layer: Layer, shown: bool) -> None:
        self.scenery.layers = self.scenery.layers | layer if shown else self.scenery.layers & ~layer
        self.update()

    def show_guests(self, guests: list[Guest]) -> None:
        self.scenery.guests = guests
        self.update()

    def show_candidates(self, tracks: list[Track]) -> None:
        self.scenery.candidates = tracks
        self.update()

    def show_motion(self, shown: bool) -> None:
        self._shows_motion = shown
        self._viewer.look_through(motion_in=self.viewport.area(margin=120) if shown else None)

    def steer(self, across: int, down: int) -> None:
        """Move the view under a cross in its middle, which is the keyboard's pointer."""
        self._has_cross = True
        self.camera.look(self.viewport.panned(QPointF(-across, -down) * _STEERING))

    def press_cross(self) -> None:
        """As a click would. A line or an area takes two presses."""
        place, start, tool = self.viewport.centre, self._first_corner, self.tool
        self._has_cross, self._first_corner = True, None
        if not tool.sketches:
            track = self._viewer.track if tool is Tool.REDRAW else None
            self._attempt(
                lambda: self._annotator.draw_round(place, track.id if track else None, or_square=True)
            )
        elif start is None and tool is not Tool.CONTROL_POINT:
            self._first_corner = place
        elif start and tool is Tool.RULER:
            self.ruler = start, place
        else:
            self.use(Tool.SELECT)
            self.sketched.emit(tool, start or place, place)
        self.update()

    def cancel_drag(self) -> None:
        self._drag = self._dragged_to = self._first_corner = None
        self._has_cross = False
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.now.backdrop))
            if not self._viewer.picture:
                return
            viewport = self.viewport
            viewport.draw(painter, self._viewer.picture, self._viewer.tones)
            overlays = Overlays(painter, viewport)
            self.scenery.paint(overlays, self._drag.track_id if self._drag and self._dragged_to else None)
            paint_measures(overlays, self._surveying, self._viewer.document.project, self._viewer.shown_frame)
            self._paint_gesture(overlays)
            if Layer.MAGNIFIER in self.scenery.layers:
                paint_magnifier(painter, viewport, self._viewer, self.scenery, self._aim)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.camera.changed.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.camera.zoom(_ZOOM_A_NOTCH ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A press like any other: on a trackpad, a click and then a drag arrives as this."""
        self.mousePressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        if event.button() != Qt.MouseButton.LeftButton or _holds(event, Qt.KeyboardModifier.ControlModifier):
            self._panning, self._has_panned = True, False
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif self._viewer.picture:
            self._drag = self._drag_from(event)
            if self._drag.track_id is not None:
                self._viewer.roster.select(self._drag.track_id)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = self._pointer = event.position()
        if self._has_cross:
            self._has_cross = False
            self.update()
        has_moved = (position - self._pressed_at).manhattanLength() >= _CLICK_SLACK
        if self._panning and (self._has_panned or has_moved):
            self.camera.look(self.viewport.panned(position - self._pressed_at))
            self._pressed_at, self._has_panned = position, True
        elif self._drag and (self._dragged_to or has_moved):
            if self._dragged_to is None:
                self._viewer.hold()
            self._dragged_to = self._drag.shape(self.viewport.to_frame(position))
            if self.tool in (Tool.RULER, Tool.LINE):
                self.ruler = self._drag.start, self.viewport.to_frame(position)
        elif not (self._drag or self._panning):
            hovering = self._drag_from(event)
            x, y = hovering.grip
            cursor = _CURSORS.get((x, y)) or _CURSORS[-x, -y]
            self.setCursor(cursor if hovering.original else Qt.CursorShape.CrossCursor)
        if self._dragged_to or (self._aim and Layer.MAGNIFIER in self.scenery.layers):
            self.update()
        x_place, y_place = self.viewport.to_frame(position)
        self.pointer_moved.emit(f"x {x_place:.1f}   y {y_place:.1f}   zoom {self.viewport.zoom:.0%}")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, moved, was_click = self._drag, self._dragged_to, self._panning and not self._has_panned
        self._panning = False
        self.cancel_drag()
        self.setCursor(Qt.CursorShape.CrossCursor)
        if was_click and event.button() == Qt.MouseButton.LeftButton:
            if (under := self._drag_from(event).track_id) is not None:
                self._viewer.roster.toggle(under)
        elif drag and (tool := self.tool).sketches:
            if tool is Tool.CONTROL_POINT or (moved and tool is not Tool.RULER):
                self.use(Tool.SELECT)
                self.sketched.emit(tool, drag.start, self.viewport.to_frame(event.position()))
        elif drag and moved:
            if (shape := drag.shape(self.viewport.to_frame(event.position()))) != drag.original:
                self._attempt(lambda: self._annotator.draw(shape, drag.track_id))
        elif drag and not drag.original and (self.tool is Tool.CLICK or drag.track_id is not None):
            self._attempt(lambda: self._annotator.draw_round(drag.start, drag.track_id))

    @property
    def _aim(self) -> Point | None:
        """The pointer's place in the frame, while it is looking for a target."""
        is_aiming = self.tool is not Tool.SELECT or not self._viewer.track or self._dragged_to
        return self.viewport.to_frame(self._pointer) if self._pointer is not None and is_aiming else None

    def _attempt(self, edit: Callable[[], None]) -> None:
        if self.tool is Tool.REDRAW:
            self.use(Tool.SELECT)
        try:
            edit()
        except WakelineError as error:
            self.refused.emit(str(error))

    def _drag_from(self, event: QMouseEvent) -> Drag:
        viewport, position, selected = self.viewport, event.position(), self._viewer.track
        start = viewport.to_frame(position)
        if self.tool.sketches:
            return Drag(start)
        if selected and (self.tool is Tool.REDRAW or _holds(event, Qt.KeyboardModifier.ShiftModifier)):
            return Drag(start, selected.id)
        under = []
        for track, mark in self.scenery.boxes_in(viewport.area_round(position, 48)):
            assert mark.shape
            outline = viewport.rectangle(mark.shape.box)
            point = viewport.rotation(mark.shape.box.centre, -mark.shape.angle).map(position)
            if track is selected and not track.locked and (grip := grip_at(outline, point)):
                return Drag(start, track.id, mark.shape, grip)
            if grab_area(outline).contains(point):
                under.append((track is not selected, mark.shape.box.extent, track.id, mark.shape))
        # The smallest, so that a box inside another can be reached; but of two alike, the selected one.
        best = min(under, key=lambda each: each[1] * (1 + each[0]), default=None)
        return Drag(start, *best[2:]) if best else Drag(start)

    def _paint_gesture(self, overlays: Overlays) -> None:
        if self._has_cross:
            overlays.cross_hairs(self.viewport.centre)
        if self._first_corner:
            paint_ruler(overlays, self._surveying, self._first_corner, self.viewport.centre)
        elif self.ruler:
            paint_ruler(overlays, self._surveying, *self.ruler)
        elif self._drag and (shape := self._dragged_to):
            number = self._drag.track_id
            track = None if number is None else self._viewer.document.tracks.get(number)
            colour = theme.colour_of(track) if track else QColor(INK.text)
            overlays.box(shape, colour, State.MANUAL)
            turn = f"   {shape.angle:.0f}°" if shape.angle else ""
            overlays.caption(shape, f"{shape.box.w:.1f} × {shape.box.h:.1f} px{turn}", colour)
        elif self.tool in HINTS or not self._viewer.document.tracks:
            hint = HINTS.get(self.tool, "Drag a box round a target, or let Find Movers propose them all")
            overlays.tag(QPointF(12, self.height() - 12), hint, QColor(INK.text))


def _holds(event: QMouseEvent, key: Qt.KeyboardModifier) -> bool:
    return bool(event.modifiers() & key)
