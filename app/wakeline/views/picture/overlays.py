"""What is drawn over the picture."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from tracker_core.analysis.heat import heat
from tracker_core.annotations.track import Track
from tracker_core.geometry import Box, Point, RotatedBox, boxes_around, centres
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.results import State, Trace
from tracker_core.tracking.search import partition
from wakeline.views.parts import theme
from wakeline.views.parts.colours import INK
from wakeline.views.picture import gestures
from wakeline.views.picture.viewport import Viewport

_TRAIL_FRAMES, _TRAIL_POINTS = 240, 40
_ELLIPSE_SIGMAS = 2.45
"""Holds 95% of a two-dimensional Gaussian."""
_ARROW_FRAMES = 25
_TOO_SMALL, _MARKER = 8, 11
_LINES = {State.PREDICTED: Qt.PenStyle.DashLine, State.INTERPOLATED: Qt.PenStyle.DotLine}


class Overlays:
    def __init__(self, painter: QPainter, viewport: Viewport, weight: float = 1) -> None:
        """`weight` thickens the lines."""
        self._weight = weight
        self._painter, self.viewport = painter, viewport
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def response_map(self, match: Match) -> None:
        colours = heat(match.logits)
        image = QImage(colours.data, len(colours), len(colours), QImage.Format.Format_RGBA8888)
        area = self.viewport.rectangle(match.map_region)
        self._painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._painter.setOpacity(0.75)
        self._painter.fillRect(area, theme.faded(INK.well, 0.3))
        self._painter.drawImage(area, image)
        self._painter.setOpacity(1)

    def trail(self, track: Track, frame: int) -> None:
        """The way the target came, laid on the ground as it is in this frame."""
        rows = track.between(frame - _TRAIL_FRAMES, frame)
        if len(rows) < 2 or rows["frame"][-1] != frame:
            return
        places = centres(rows["box"]) + track.ground_shifts(rows)
        stride = math.ceil(len(rows) / _TRAIL_POINTS)
        places, states = places[::-stride], rows["state"][::-stride]
        # It ends at the box, and leaves the target itself clear.
        covered = (np.abs(places - places[0]) <= rows["box"][-1, 2:] / 2).all(axis=1)
        if covered.all():
            return
        places, states = places[covered.argmin() :], states[covered.argmin() :]
        guessed = states == State.PREDICTED
        breaks = np.flatnonzero(np.diff(np.where(states == State.LOST, -1, guessed))) + 1
        for start, stop in zip([0, *breaks], [*breaks, len(places)], strict=True):
            if states[start] != State.LOST:
                piece = places[start : stop + 1]
                points = [self.viewport.to_canvas(p) for p in piece[np.isfinite(piece[:, 0])].tolist()]
                style = Qt.PenStyle.DotLine if guessed[start] else Qt.PenStyle.SolidLine
                self._use(theme.faded(theme.colour_of(track), 0.65), 1.5, style)
                self._painter.drawPolyline(points)

    def prediction(self, trace: Trace) -> None:
        """Where the Kalman filter expects the target, and which way it expects it to go."""
        xx, xy, yy = trace.covariance
        aspect = self.viewport.pixel_aspect
        variances, axes = np.linalg.eigh([[xx * aspect**2, xy * aspect], [xy * aspect, yy]])
        minor, major = (np.sqrt(variances.clip(0)) * _ELLIPSE_SIGMAS * self.viewport.zoom).tolist()
        painter = self._painter
        painter.save()
        painter.translate(self.viewport.to_canvas(trace.prediction.centre))
        self._use(theme.faded(INK.amber, 0.9), 1.2)
        if minor > 12:  # In a smaller one the cross would hide the target.
            painter.drawLine(-4, 0, 4, 0)
            painter.drawLine(0, -4, 0, 4)
        self._arrow(trace)
        painter.rotate(math.degrees(math.atan2(axes[1, 1], axes[0, 1])))
        painter.drawEllipse(QPointF(), major, minor)
        painter.restore()

    def rings(self, trace: Trace, match: Match) -> None:
        reach = partition.reach(match.profile, trace.prediction)
        for ring in range(trace.rings + 1):
            side = 2 * reach * 2**ring
            self._use(theme.faded(INK.violet, max(0.95 - 0.15 * ring, 0.4)), 1.3, Qt.PenStyle.DashLine)
            self._painter.drawRect(self.viewport.rectangle(Box.around(trace.prediction.centre, side, side)))

    def box(
        self,
        shape: RotatedBox,
        colour: QColor,
        state: State,
        *,
        selected: bool = False,
        handles: bool = False,
    ) -> None:
        """The line lies outside the box. A box too small to see gets a ring of fixed size."""
        painter, width = self._painter, 2.5 if state is State.MANUAL else 1.5
        painter.save()
        outline = self._turn_to(shape)
        self._use(theme.faded(INK.text if selected and not handles else INK.well, 0.7), 1)
        painter.drawRect(_grown(outline, width + 0.5))
        self._use(colour, width, _LINES.get(state, Qt.PenStyle.SolidLine))
        painter.drawRect(_grown(outline, width / 2))
        if max(outline.width(), outline.height()) < _TOO_SMALL and not handles:
            self._use(colour, 1, _LINES.get(state, Qt.PenStyle.SolidLine))
            painter.drawEllipse(outline.center(), _MARKER, _MARKER)
        painter.setPen(QPen(QColor(INK.well), 1))
        painter.setBrush(colour)
        for grip, place in gestures.handles(outline).items() if handles else ():
            square = _grown(QRectF(place, place), gestures.HANDLE_SIZE / 2)
            (painter.drawEllipse if grip == gestures.TURN else painter.drawRect)(square)
        painter.restore()

    def plain_boxes(self, rows: np.ndarray, colours: list[str]) -> None:
        """One thin line each, for a crowd."""
        sizes = np.maximum(rows["box"][:, 2:] * self.viewport.zooms + 2, _TOO_SMALL)
        outlines = boxes_around(self.viewport.all_to_canvas(centres(rows["box"])), sizes)
        alike = defaultdict(list)
        for colour, state, outline in zip(colours, rows["state"].tolist(), outlines.tolist(), strict=True):
            alike[colour, state].append(QRectF(*outline))
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for (colour, state), rectangles in alike.items():
            self._use(
                QColor(colour), 2 if state == State.MANUAL else 1, _LINES.get(state, Qt.PenStyle.SolidLine)
            )
            self._painter.drawRects(rectangles)
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def caption(self, shape: RotatedBox, text: str, colour: QColor, taken: Sequence[QRectF] = ()) -> None:
        """Above the box, or else below it; left out if either would cover one of the `taken` places."""
        area = gestures.grab_area(self.viewport.rectangle(shape.upright))
        for corner in (area.topLeft() + QPointF(-9, -12), area.bottomLeft() + QPointF(-9, 30)):
            if not any(map(self._plate(corner, text)[0].intersects, taken)):
                self.tag(corner, text, colour)
                return

    def line(self, points: list[QPointF], colour: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
        """Through points of the canvas, with a dark edge so that it shows on any ground."""
        for pen in ((theme.faded(INK.well, 0.6), 3.5, Qt.PenStyle.SolidLine), (QColor(colour), 1.5, style)):
            self._use(*pen)
            self._painter.drawPolyline(points)

    def cross_hairs(self, point: Point) -> None:
        middle = self.viewport.to_canvas(point)
        self._use(theme.faded(INK.text, 0.8), 1)
        for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
            self._painter.drawLine(middle + way * 14, middle + way * 26)

    def guest(self, box: Box, colour: QColor, *, dotted: bool) -> None:
        self._use(colour, 1.2, Qt.PenStyle.DotLine if dotted else Qt.PenStyle.SolidLine)
        self._painter.drawRect(self.viewport.rectangle(box))

    def tag(self, bottom_left: QPointF, text: str, colour: QColor) -> None:
        plate, text = self._plate(bottom_left, text)
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(theme.faded(INK.well, 0.78))
        self._painter.drawRoundedRect(plate, 3, 3)
        self._painter.setPen(colour)
        self._painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)

    def _plate(self, bottom_left: QPointF, text: str) -> tuple[QRectF, str]:
        metrics = self._painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 480)
        plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 2)
        plate.moveBottomLeft(bottom_left)
        return plate, text

    def _turn_to(self, shape: RotatedBox) -> QRectF:
        """The box's place once the painter has been turned with it."""
        if shape.angle:
            self._painter.setTransform(self.viewport.rotation(shape.box.centre, shape.angle), combine=True)
        return self.viewport.rectangle(shape.box)

    def _arrow(self, trace: Trace) -> None:
        """From the edge of the predicted box, as long as the way it will go in `_ARROW_FRAMES`."""
        vx, vy = np.multiply(trace.velocity, self.viewport.zooms).tolist()
        box, speed = self.viewport.rectangle(trace.prediction), math.hypot(vx, vy)
        if speed * _ARROW_FRAMES < 6:
            return
        start = speed / (2 * max(abs(vx) / box.width(), abs(vy) / box.height())) + 3
        end = start + speed * _ARROW_FRAMES
        self._painter.save()
        self._painter.rotate(math.degrees(math.atan2(vy, vx)))
        self._painter.drawLine(QPointF(start, 0), QPointF(end, 0))
        self._painter.drawPolyline([QPointF(end - 5, -3.5), QPointF(end, 0), QPointF(end - 5, 3.5)])
        self._painter.restore()

    def _use(self, colour: QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
        self._painter.setPen(
            QPen(colour, width * self._weight, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.MiterJoin)
        )
        self._painter.setBrush(Qt.BrushStyle.NoBrush)


def _grown(rectangle: QRectF, by: float) -> QRectF:
    return rectangle.adjusted(-by, -by, by, by)
