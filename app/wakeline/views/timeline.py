"""The ruler under the canvas: scrub on it, and see the selected track's states along it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tracker_core.annotations.track import Track
from tracker_core.tracking.results import State
from wakeline.views import theme
from wakeline.workspace.viewer import Viewer

_MARGIN = 16
_LANE_MIDDLE = 32
_LANE_HEIGHTS = {State.TRACKED: 12, State.PREDICTED: 7, State.INTERPOLATED: 7, State.LOST: 3}
"""States differ by height as well as by colour."""
_DOUBT_LINE = 10
"""Below the lane's middle."""
_TICK_SPACING = 70


class Timeline(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(48)
        self._viewer = viewer
        self._last = len(viewer.document.clip) - 1
        viewer.changed.connect(self.update)
        viewer.moved.connect(self.update)

    def x_of(self, frame: float) -> float:
        return _MARGIN + frame * self._frame_width

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._viewer.seek(round((event.position().x() - _MARGIN) / self._frame_width))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_ruler(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self._bar(0, self._last, 16), QColor(theme.WELL))
            if track := self._viewer.track:
                self._paint_lane(painter, track)
            x = self.x_of(self._viewer.frame)
            painter.setPen(QPen(QColor(theme.TEXT), 1.5))
            painter.drawLine(QPointF(x, 18), QPointF(x, 45))
            painter.setBrush(QColor(theme.TEXT))
            painter.drawPolygon([QPointF(x - 3, 16), QPointF(x + 3, 16), QPointF(x, 20)])

    @property
    def _frame_width(self) -> float:
        return max(self.width() - 2 * _MARGIN, 1) / max(self._last, 1)

    def _bar(self, first: float, last: float, height: float) -> QRectF:
        left, right = self.x_of(max(first, 0)), self.x_of(min(last, self._last))
        return QRectF(left, _LANE_MIDDLE - height / 2, max(right - left, 1), height)

    def _paint_ruler(self, painter: QPainter) -> None:
        steps = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
        step = next((step for step in steps if step * self._frame_width >= _TICK_SPACING), self._last + 1)
        font = painter.font()
        font.setPointSize(8)
        painter.setFont(font)
        painter.setPen(QColor(theme.MUTED))
        for frame in range(0, self._last + 1, step):
            x = self.x_of(frame)
            painter.drawText(QRectF(x - 40, 2, 80, 14), Qt.AlignmentFlag.AlignCenter, str(frame))
            painter.drawLine(QPointF(x, 18), QPointF(x, 22))

    def _paint_lane(self, painter: QPainter, track: Track) -> None:
        frames, states = track.rows["frame"], track.rows["state"]
        starts = np.flatnonzero((np.diff(states) != 0) | (np.diff(frames) != 1)) + 1
        for start, stop in zip([0, *starts], [*starts, len(frames)], strict=True):
            if (state := State(states[start])) is not State.MANUAL:
                bar = self._bar(frames[start] - 0.5, frames[stop - 1] + 0.5, _LANE_HEIGHTS[state])
                painter.fillRect(bar, QColor(theme.STATE_COLOURS[state]))
        edges = np.flatnonzero(np.diff(track.doubtful, prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2):
            line = self._bar(frames[start] - 0.5, frames[stop - 1] + 0.5, 2)
            painter.fillRect(line.translated(0, _DOUBT_LINE), QColor(theme.AMBER))
        painter.setPen(QColor(theme.WELL))
        painter.setBrush(QColor(theme.STATE_COLOURS[State.MANUAL]))
        for x in map(self.x_of, track.keyframes):
            diamond = [(0, -7), (6, 0), (0, 7), (-6, 0)]
            painter.drawPolygon([QPointF(x + dx, _LANE_MIDDLE + dy) for dx, dy in diamond])
