"""Zoom and pan: how a frame's pixels map to the canvas, and a picture drawn through that."""

import math
from dataclasses import dataclass

import cv2
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter

from tracker_core.geometry import Box, Floats, Image, Point
from wakeline.workspace.pictures import Picture

_MOST_ZOOM = 64.0
_SQUARE_PIXELS_FROM = 3.0


@dataclass(frozen=True)
class Viewport:
    zoom: float
    """Canvas units to a pixel of the frame."""
    centre: Point
    """The point of the frame in the middle of the canvas."""
    size: QSizeF

    @classmethod
    def fitting(cls, box: Box, size: QSizeF) -> "Viewport":
        return cls(
            min(max(size.width(), 1) / box.w, max(size.height(), 1) / box.h, _MOST_ZOOM), box.centre, size
        )

    def to_canvas(self, point: Point) -> QPointF:
        return QPointF(
            (point[0] - self.centre[0]) * self.zoom + self.size.width() / 2,
            (point[1] - self.centre[1]) * self.zoom + self.size.height() / 2,
        )

    def all_to_canvas(self, points: Floats) -> Floats:
        return (points - self.centre) * self.zoom + (self.size.width() / 2, self.size.height() / 2)

    def to_frame(self, point: QPointF) -> Point:
        return (
            (point.x() - self.size.width() / 2) / self.zoom + self.centre[0],
            (point.y() - self.size.height() / 2) / self.zoom + self.centre[1],
        )

    def rectangle(self, box: Box) -> QRectF:
        return QRectF(self.to_canvas((box.x, box.y)), QSizeF(box.w, box.h) * self.zoom)

    def area(self, margin: float = 0) -> Box:
        """What shows of the frame's plane, and a margin of so many canvas units."""
        w, h = ((side + 2 * margin) / self.zoom for side in (self.size.width(), self.size.height()))
        return Box.around(self.centre, w, h)

    def area_round(self, point: QPointF, reach: float) -> Box:
        return Box.around(self.to_frame(point), 2 * reach / self.zoom, 2 * reach / self.zoom)

    def zoomed(self, factor: float, about: QPointF, least: float) -> "Viewport":
        zoom = min(max(self.zoom * factor, least), _MOST_ZOOM)
        (x, y), kept = self.to_frame(about), self.zoom / zoom
        return Viewport(zoom, (x + (self.centre[0] - x) * kept, y + (self.centre[1] - y) * kept), self.size)

    def panned(self, by: QPointF) -> "Viewport":
        centre = self.centre[0] - by.x() / self.zoom, self.centre[1] - by.y() / self.zoom
        return Viewport(self.zoom, centre, self.size)

    def draw(self, painter: QPainter, picture: Picture) -> None:
        """Only what shows, from the level of the pyramid that is just finer than the screen."""
        device_zoom = self.zoom * painter.device().devicePixelRatioF()
        level = min(max(math.floor(-math.log2(device_zoom)), 0), len(picture.levels) - 1)
        pixels, step = picture.levels[level], 2**level
        left, top = (max(math.floor(edge / step), 0) for edge in self.to_frame(QPointF()))
        far_corner = self.to_frame(QPointF(self.size.width(), self.size.height()))
        right, bottom = (max(math.ceil(edge / step), 0) for edge in far_corner)
        visible = pixels[top:bottom, left:right]
        if visible.size == 0:
            return
        height, width = visible.shape[:2]
        smooth = self.zoom < _SQUARE_PIXELS_FROM
        draw_pixels(
            painter,
            self.rectangle(Box(left * step, top * step, width * step, height * step)),
            visible,
            smooth=smooth,
        )
        if picture.motion:
            draw_pixels(painter, self.rectangle(picture.motion[0]), picture.motion[1], smooth=smooth)


def draw_pixels(painter: QPainter, place: QRectF, image: Image, *, smooth: bool) -> None:
    padded = cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(place, QImage(padded.data, image.shape[1], image.shape[0], QImage.Format.Format_RGB32))
