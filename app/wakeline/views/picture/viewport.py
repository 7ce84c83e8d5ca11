"""Zoom and pan: how a frame's pixels map to the canvas, and a picture drawn through that."""

import math
from dataclasses import dataclass, replace

import cv2
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter, QTransform

from tracker_core.geometry import Box, Floats, Image, Point
from wakeline.workspace.pictures import Picture, Pyramid

_DIMMED = 0.4
_MOST_ZOOM = 64.0
_SQUARE_PIXELS_FROM = 3.0


@dataclass(frozen=True)
class Viewport:
    zoom: float
    """Canvas units to the height of a pixel of the frame."""
    centre: Point
    """The point of the frame in the middle of the canvas."""
    size: QSizeF
    pixel_aspect: float = 1.0

    @classmethod
    def fitting(cls, box: Box, size: QSizeF, pixel_aspect: float = 1) -> "Viewport":
        across = max(size.width(), 1) / (box.w * pixel_aspect)
        down = max(size.height(), 1) / box.h
        return cls(min(across, down, _MOST_ZOOM), box.centre, size, pixel_aspect)

    @property
    def zoom_across(self) -> float:
        """Canvas units to the width of a pixel."""
        return self.zoom * self.pixel_aspect

    @property
    def zooms(self) -> tuple[float, float]:
        return self.zoom_across, self.zoom

    def to_canvas(self, point: Point) -> QPointF:
        return QPointF(
            (point[0] - self.centre[0]) * self.zoom_across + self.size.width() / 2,
            (point[1] - self.centre[1]) * self.zoom + self.size.height() / 2,
        )

    def all_to_canvas(self, points: Floats) -> Floats:
        return (points - self.centre) * self.zooms + (self.size.width() / 2, self.size.height() / 2)

    def to_frame(self, point: QPointF) -> Point:
        return (
            (point.x() - self.size.width() / 2) / self.zoom_across + self.centre[0],
            (point.y() - self.size.height() / 2) / self.zoom + self.centre[1],
        )

    def rectangle(self, box: Box) -> QRectF:
        return QRectF(self.to_canvas((box.x, box.y)), QSizeF(box.w * self.zoom_across, box.h * self.zoom))

    def rotation(self, about: Point, degrees: float) -> QTransform:
        """What a rotation in the frame's own pixels does on the canvas."""
        middle = self.to_canvas(about)
        transform = QTransform.fromTranslate(middle.x(), middle.y())
        transform.scale(self.pixel_aspect, 1).rotate(degrees).scale(1 / self.pixel_aspect, 1)
        return transform.translate(-middle.x(), -middle.y())

    def area(self, margin: float = 0) -> Box:
        """What shows of the frame's plane, and a margin of so many canvas units."""
        width, height = self.size.width() + 2 * margin, self.size.height() + 2 * margin
        return Box.around(self.centre, width / self.zoom_across, height / self.zoom)

    def area_round(self, point: QPointF, reach: float) -> Box:
        return Box.around(self.to_frame(point), 2 * reach / self.zoom_across, 2 * reach / self.zoom)

    def zoomed(self, factor: float, about: QPointF, least: float) -> "Viewport":
        zoom = min(max(self.zoom * factor, least), _MOST_ZOOM)
        (x, y), kept = self.to_frame(about), self.zoom / zoom
        centre = x + (self.centre[0] - x) * kept, y + (self.centre[1] - y) * kept
        return replace(self, zoom=zoom, centre=centre)

    def panned(self, by: QPointF) -> "Viewport":
        centre = self.centre[0] - by.x() / self.zoom_across, self.centre[1] - by.y() / self.zoom
        return replace(self, centre=centre)

    def visible_part(self, pyramid: Pyramid, fineness: float) -> tuple[Box, Image] | None:
        """What shows, and its place, from the level that has just over so many pixels to a canvas unit."""
        level = min(max(math.floor(-math.log2(max(self.zooms) * fineness)), 0), len(pyramid.levels) - 1)
        pixels, step, (left, top) = pyramid.levels[level], 2**level, pyramid.corner
        shown = Box(*(side / step for side in self.area().moved(-left, -top)))
        part = shown.pixels_within(pixels.shape[1], pixels.shape[0])
        return (
            (Box(*(side * step for side in part)).moved(left, top), pixels[part.slices])
            if part.extent
            else None
        )

    def draw(self, painter: QPainter, picture: Picture, tones: Image | None = None) -> None:
        smooth, ratio = self.zoom < _SQUARE_PIXELS_FROM, painter.device().devicePixelRatioF()
        area, shown = picture.lens.area, self.area()
        is_inside = area and self.rectangle(area).contains(self.rectangle(shown))
        if picture.backdrop and not is_inside and (part := self.visible_part(picture.backdrop, ratio / 2)):
            draw_pixels(
                painter, self.rectangle(part[0]), cv2.convertScaleAbs(part[1], alpha=_DIMMED), smooth=False
            )
        if part := self.visible_part(picture.pyramid, ratio):
            draw_pixels(painter, self.rectangle(part[0]), part[1], tones, smooth=smooth)
        if picture.motion:
            draw_pixels(painter, self.rectangle(picture.motion[0]), picture.motion[1], smooth=smooth)


def draw_pixels(
    painter: QPainter, place: QRectF, image: Image, tones: Image | None = None, *, smooth: bool
) -> None:
    padded = cv2.cvtColor(image if tones is None else cv2.LUT(image, tones), cv2.COLOR_BGR2BGRA)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(place, QImage(padded.data, image.shape[1], image.shape[0], QImage.Format.Format_RGB32))
