"""A map of the whole frame: where the view is, where the targets are, and what has not been searched."""

from functools import cache

import numpy as np
from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, centres
from tracker_core.media.lazy import BlankFrame
from wakeline.views.parts.colours import INK
from wakeline.views.picture.canvas import Canvas
from wakeline.views.picture.viewport import Viewport
from wakeline.workspace.viewer import Viewer

_CELLS = 48
"""Along each side of the frame."""
_CLOSE_ZOOM = 0.7
"""From this zoom on, what is in view counts as searched."""
_OVERLAP = 16
"""Canvas units that a view shares with the next."""
_HEIGHT = 150
_colour = cache(QColor)


class Overview(QWidget):
    def __init__(self, viewer: Viewer, canvas: Canvas) -> None:
        super().__init__()
        self.setFixedHeight(_HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("The whole frame. What you have not looked at closely is dimmed. Click to go there")
        self._viewer, self._canvas = viewer, canvas
        clip = viewer.document.clip
        self._whole = Box(0, 0, clip.width, clip.height)
        self._cell = np.array([clip.width, clip.height]) / _CELLS
        self._searched = np.isin(np.arange(_CELLS**2), list(viewer.document.project.searched)).reshape(
            _CELLS, -1
        )
        self._backdrop = QPixmap()
        self._drawn_for: object = None
        canvas.rested.connect(self._mark_view)
        canvas.camera.changed.connect(self.update)
        viewer.changed.connect(self.update)

    def go_to_unsearched(self) -> None:
        """In reading order, a canvas at a time."""
        self._mark_view()
        wanted, area = np.zeros_like(self._searched), self._viewer.document.area or self._whole
        wanted[Box(*np.divide(area, np.tile(self._cell, 2))).pixels_within(_CELLS, _CELLS).slices] = True
        if not (left := wanted & ~self._searched).any():
            raise WakelineError(
                f"You have looked closely at all of the {'frame' if area is self._whole else 'area'}."
            )
        view = self._canvas.viewport
        size = np.array([view.size.width(), view.size.height()]) - 2 * _OVERLAP
        size /= view.pixel_aspect, 1
        zoom = min(max(view.zoom, 1), float((size / self._cell).min()))
        x, y = (np.argwhere(left)[0, ::-1] * self._cell + size / zoom / 2).clip(0, self._whole[2:]).tolist()
        self._canvas.camera.look_at((x, y), zoom)
        self._mark_view(least_zoom=0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        camera = self._canvas.camera
        zoom = (
            camera.viewport.zoom
            if camera.viewport.zoom > camera.fitted.zoom
            else max(1, 2 * camera.fitted.zoom)
        )
        camera.look_at(self._view.to_frame(event.position()), zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (picture := self._viewer.picture):
            return
        view, ratio = self._view, self.devicePixelRatioF()
        if self._drawn_for != (
            key := (self.size() * ratio, picture.lens.area, type(picture.frame) is BlankFrame)
        ):
            self._drawn_for = key
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(Qt.GlobalColor.transparent)
            with QPainter(self._backdrop) as painter:
                view.draw(painter, picture)
        veil = np.zeros((_CELLS, _CELLS, 4), np.uint8)
        veil[..., 3] = np.where(self._searched, 0, 150)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.drawImage(
                view.rectangle(self._whole), QImage(veil.data, _CELLS, _CELLS, QImage.Format.Format_RGBA8888)
            )
            tracks, rows = self._canvas.scenery.crowd_in(self._whole)
            for track, (x, y) in zip(
                tracks, view.all_to_canvas(centres(rows["box"])).astype(int).tolist(), strict=True
            ):
                painter.fillRect(x - 1, y - 1, 3, 3, _colour(track.shade))
            painter.setPen(QPen(QColor(INK.text), 1))
            painter.drawRect(
                view.rectangle(self._canvas.viewport.area())
                & view.rectangle(self._whole).adjusted(0, 0, -1, -1)
            )

    @property
    def _view(self) -> Viewport:
        return Viewport.fitting(self._whole, QSizeF(self.size()), self._canvas.viewport.pixel_aspect)

    def _mark_view(self, least_zoom: float = _CLOSE_ZOOM) -> None:
        view = self._canvas.viewport
        if view.zoom >= least_zoom and not self._canvas.camera.was_led:
            area = np.array(view.area(margin=-_OVERLAP / 2))
            left, top = np.ceil(area[:2] / self._cell).clip(0).astype(int)
            right, bottom = np.floor((area[:2] + area[2:]) / self._cell).clip(0).astype(int)
            self._searched[top:bottom, left:right] = True
            self._viewer.document.mark_searched(np.flatnonzero(self._searched).tolist())
            self.update()
