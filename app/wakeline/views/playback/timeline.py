"""The ruler under the canvas, and a lane for each track. Scrub on it; Shift-drag marks frames."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from tracker_core.annotations.track import Track
from wakeline.views.parts import theme
from wakeline.views.playback.lanes import LANE_HEIGHT, lane_picture
from wakeline.workspace.viewer import Viewer

_LEFT, _RIGHT, RULER = 84, 16, 24
_TICK_SPACING = 70


class Timeline(QAbstractScrollArea):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(RULER + LANE_HEIGHT + 4)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._viewer, self._roster = viewer, viewer.roster
        self._last = len(viewer.document.clip) - 1
        self._lanes: dict[Track, QPixmap] = {}
        self._marking_from: int | None = None
        self._current: int | None = None
        viewer.changed.connect(self._refresh)
        viewer.moved.connect(self.viewport().update)
        theme.follow(self, lambda: self._lanes.clear())

    def x_of(self, frame: float) -> float:
        return _LEFT + frame * self._frame_width

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on a track's name selects it and leaves the playhead alone."""
        tracks, position = self._roster.tracks, event.position()
        row = int(position.y() - RULER) // LANE_HEIGHT + self.verticalScrollBar().value()
        marks = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._marking_from = self._frame_at(event) if marks else None
        if position.y() >= RULER and row < len(tracks) and not marks:
            adds = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            (self._roster.toggle if adds else self._roster.select)(tracks[row].id)
        if position.x() >= _LEFT - 6:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._viewer.seek(self._frame_at(event))
        if self._marking_from is not None:
            self._roster.mark(self._marking_from, self._frame_at(event))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lanes = {}
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.viewport().height()
        with QPainter(self.viewport()) as painter:
            font = painter.font()
            font.setPointSize(8)
            painter.setFont(font)
            painter.fillRect(self.viewport().rect(), QColor(theme.now.panel))
            painter.fillRect(QRectF(_LEFT - 6, RULER, self._width + 12, height), QColor(theme.now.well))
            self._paint_ruler(painter)
            self._paint_lanes(painter)
            if marked := self._roster.marked:
                left, right = self.x_of(marked[0] - 0.5), self.x_of(marked[-1] + 0.5)
                painter.fillRect(
                    QRectF(left, RULER - 6, right - left, height), theme.faded(theme.now.text, 0.2)
                )
            x = self.x_of(self._viewer.frame)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.now.text), 1.5))
            painter.drawLine(QPointF(x, 18), QPointF(x, height))
            painter.setBrush(QColor(theme.now.text))
            painter.drawPolygon([QPointF(x - 3, 16), QPointF(x + 3, 16), QPointF(x, 20)])

    @property
    def _width(self) -> int:
        return max(self.viewport().width() - _LEFT - _RIGHT, 1)

    @property
    def _frame_width(self) -> float:
        return self._width / max(self._last, 1)

    @property
    def _rows_in_view(self) -> int:
        return max((self.viewport().height() - RULER) // LANE_HEIGHT, 1)

    def _frame_at(self, event: QMouseEvent) -> int:
        return min(max(round((event.position().x() - _LEFT) / self._frame_width), 0), self._last)

    def _refresh(self) -> None:
        bar, tracks, current = self.verticalScrollBar(), self._roster.tracks, self._roster.current
        bar.setRange(0, max(len(tracks) - self._rows_in_view, 0))
        bar.setPageStep(self._rows_in_view)
        if current and current.id != self._current:
            row = tracks.index(current)
            bar.setValue(min(max(bar.value(), row + 1 - self._rows_in_view), row))
        self._current = current.id if current else None
        self.viewport().update()

    def _paint_ruler(self, painter: QPainter) -> None:
        steps = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
        step = next((step for step in steps if step * self._frame_width >= _TICK_SPACING), self._last + 1)
        painter.setPen(QColor(theme.now.muted))
        for frame in range(0, self._last + 1, step):
            x = self.x_of(frame)
            painter.drawText(QRectF(x - 40, 2, 80, 14), Qt.AlignmentFlag.AlignCenter, str(frame))
            painter.drawLine(QPointF(x, 18), QPointF(x, 22))

    def _paint_lanes(self, painter: QPainter) -> None:
        first, selected = self.verticalScrollBar().value(), set(self._roster.selected)
        self._lanes = {
            track: self._lanes.get(track)
            or lane_picture(track, self._last + 1, self._width, self.devicePixelRatioF())
            for track in self._roster.tracks[first : first + self._rows_in_view + 1]
        }
        for row, (track, picture) in enumerate(self._lanes.items()):
            top = RULER + row * LANE_HEIGHT
            if track.id in selected:
                painter.fillRect(QRectF(0, top, _LEFT + self._width + 6, LANE_HEIGHT), QColor(theme.now.line))
            painter.setPen(theme.legible(theme.colour_of(track)))
            name = painter.fontMetrics().elidedText(track.name, Qt.TextElideMode.ElideRight, _LEFT - 18)
            painter.drawText(QRectF(10, top, _LEFT - 16, LANE_HEIGHT), Qt.AlignmentFlag.AlignVCenter, name)
            painter.drawPixmap(_LEFT - 6, top, picture)
