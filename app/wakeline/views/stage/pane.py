"""One tracker on the stage: its view of the target, its map, and its state in large type."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tracker_core.analysis.heat import heat
from tracker_core.geometry import Box, Point, RotatedBox
from tracker_core.tracking.results import State, Step
from wakeline.views.parts.colours import INK
from wakeline.views.picture.overlays import Overlays
from wakeline.views.picture.viewport import Viewport, draw_pixels
from wakeline.workspace.show import Moment

_EASING = 0.25
_WORDS = {State.MANUAL: "First box", State.TRACKED: "Seen", State.PREDICTED: "Predicted", State.LOST: "Lost"}


class Pane(QWidget):
    def __init__(self, number: int, title: str, extent: float, pixel_aspect: float) -> None:
        super().__init__()
        self._pixel_aspect = pixel_aspect
        self._number, self._title, self._side = number, title, 3.2 * extent + 50
        self._moment: Moment | None = None
        self.centre: Point = 0, 0

    def show_moment(self, moment: Moment) -> None:
        """The view glides after the target, unless time has jumped."""
        goal, before = moment.steps[self._number].trace.estimate.centre, self._moment
        share = _EASING if before and moment.picture.index == before.picture.index + 1 else 1
        self.centre = tuple(old + share * (new - old) for old, new in zip(self.centre, goal, strict=True))  # type: ignore[assignment]
        self._moment = moment
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(INK.well))
            if not (moment := self._moment):
                return
            step, match = moment.steps[self._number], moment.matches[self._number]
            tile = min(self.width() // 4, self.height() // 4)
            size = QSizeF(self.width(), self.height() - tile)
            view = Viewport.fitting(Box.around(self.centre, self._side, self._side), size, self._pixel_aspect)
            painter.save()
            painter.setClipRect(QRectF(QPointF(), size))
            if part := view.visible_part(moment.picture.pyramid, 1):
                draw_pixels(painter, view.rectangle(part[0]), part[1], smooth=True)
            overlays = Overlays(painter, view, weight=2)
            if step.state is not State.MANUAL and moment.switches.kalman:
                overlays.prediction(step.trace)
            if step.trace.rings:
                overlays.rings(step.trace, match)
            if step.box:
                overlays.box(RotatedBox(step.box), QColor(INK.of_state(step.state)), step.state)
            painter.restore()
            places = [
                QRectF(self.width() - n * tile, size.height(), tile, tile).adjusted(8, 8, -8, -24)
                for n in (2, 1)
            ]
            places = [QRectF(place.topLeft(), QSizeF(place.height(), place.height())) for place in places]
            colours = heat(match.logits)
            draw_pixels(painter, places[0], match.search[..., :3].copy(), smooth=True)
            painter.drawImage(
                places[1], QImage(colours.data, len(colours), len(colours), QImage.Format.Format_RGBX8888)
            )
            for place, caption in zip(places, ("Where it looks", "Its answer"), strict=True):
                _write(painter, place.translated(0, place.height() + 3), caption, 12, INK.muted)
            self._paint_state(
                painter, step, QRectF(18, size.height() + 8, self.width() - 2 * tile - 18, tile), tile
            )

    def _paint_state(self, painter: QPainter, step: Step, place: QRectF, tile: int) -> None:
        word = "Searching" if step.trace.rings and step.state is not State.TRACKED else _WORDS[step.state]
        _write(painter, place, self._title, tile // 9, INK.muted)
        _write(painter, place.translated(0, 0.2 * tile), word, tile // 4, INK.of_state(step.state))
        _write(painter, place.translated(0, 0.6 * tile), f"Confidence {step.score:.2f}", tile // 8, INK.text)


def _write(painter: QPainter, place: QRectF, text: str, pixels: int, colour: str) -> None:
    font = painter.font()
    font.setPixelSize(max(pixels, 10))
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(place, Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextDontClip, text)
