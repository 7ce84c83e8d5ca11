"""A whole track at a glance, as enlarged crops. A click opens that frame."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from tracker_core.annotations.rows import TO_CHECK, Mark
from tracker_core.annotations.track import Track
from wakeline.views.parts import theme
from wakeline.views.parts.colours import INK
from wakeline.views.picture.overlays import Overlays
from wakeline.views.picture.viewport import Viewport, draw_pixels
from wakeline.workspace.crops import Crops, cut_for, sample_of
from wakeline.workspace.viewer import Viewer

_TILE, _GAP = 84, 3


class ContactSheet(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.setMinimumHeight(_TILE)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._viewer, self.crops = viewer, Crops(viewer.document, self)
        self.marks: list[Mark] = []
        self._sampled: tuple[Track | None, int] = None, 0
        self._tiles: dict[tuple[Mark, float, str, int], QPixmap] = {}
        for change in (viewer.changed, self.crops.arrived):
            change.connect(self.update)

    def tile(self, number: int) -> QRectF:
        row, column = divmod(number, self._columns)
        side = (self.width() + _GAP) / self._columns
        return QRectF(column * side, row * side, side - _GAP, side - _GAP)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for number, mark in enumerate(self.marks):
            if self._viewer.track and self.tile(number).contains(event.position()):
                self._viewer.visit(self._viewer.track.id, mark.frame)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Crops are asked for here, so that a sheet which is out of sight costs nothing."""
        track, count = (
            self._viewer.track,
            self._columns * max(int(self.height() / (self.tile(0).width() + _GAP)), 1),
        )
        track = None if track and track.id in self._viewer.document.live else track
        if self._sampled != (track, count):
            self._sampled, self.marks = (track, count), sample_of(track, count) if track else []
        self.crops.want([cut_for(mark) for mark in self.marks])
        nearest = min(self.marks, key=lambda mark: abs(mark.frame - self._viewer.frame), default=None)
        known, self._tiles = self._tiles, {}
        with QPainter(self) as painter:
            if not track:
                painter.setPen(QColor(theme.now.faint))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, "Select a track that has been tracked"
                )
                return
            for number, mark in enumerate(self.marks):
                tile, colour = self.tile(number), theme.colour_of(track)
                painter.fillRect(tile, QColor(theme.now.well))
                if cut_for(mark) in self.crops.images:
                    key = mark, tile.width(), colour.name(), id(self._viewer.tones)
                    self._tiles[key] = known.get(key) or self._drawn(mark, tile.size(), colour)
                    painter.drawPixmap(tile.topLeft(), self._tiles[key])
                if mark is nearest:
                    painter.setPen(QPen(QColor(theme.now.text), 2))
                    painter.drawRect(tile.adjusted(1, 1, -1, -1))

    @property
    def _columns(self) -> int:
        return max(self.width() // _TILE, 1)

    def _drawn(self, mark: Mark, size: QSizeF, colour: QColor) -> QPixmap:
        cut, ratio = cut_for(mark), self.devicePixelRatioF()
        picture = QPixmap((size * ratio).toSize())
        picture.setDevicePixelRatio(ratio)
        picture.fill(QColor(theme.now.well))
        view = Viewport.fitting(cut[1], size)
        with QPainter(picture) as painter:
            if (image := self.crops.images[cut]) is not None:
                draw_pixels(painter, QRectF(QPointF(), size), image, self._viewer.tones, smooth=True)
            font = painter.font()
            font.setPointSize(7)
            painter.setFont(font)
            overlays = Overlays(painter, view)
            if mark.shape:
                overlays.box(mark.shape, colour, mark.state)
            is_doubtful = mark.flags & TO_CHECK
            caption = f"{mark.frame}{' ?' if is_doubtful else ''}"
            overlays.tag(
                QPointF(1, size.height() - 1), caption, QColor(INK.amber if is_doubtful else INK.text)
            )
        return picture
