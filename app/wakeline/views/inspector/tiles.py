"""The inspector's building blocks: a captioned picture, and a captioned bar chart."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from tracker_core.geometry import Box, Floats, Image
from wakeline.views.parts import layouts, theme
from wakeline.views.parts.colours import INK


class Tile(QWidget):
    """A fixed view with a caption under it."""

    def __init__(self, caption: str, explanation: str, *, square: bool) -> None:
        super().__init__(toolTip=explanation)
        self._square = square
        self.view = pg.ViewBox(enableMouse=False, enableMenu=False, invertY=square, defaultPadding=0)
        self._surface = pg.GraphicsView()
        theme.follow(self, lambda: self._surface.setBackground(theme.now.well))
        self._surface.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._surface.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._surface.setFixedHeight(36)
        self._surface.setCentralItem(self.view)
        self.caption = theme.label(caption, "caption")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        layout = layouts.column(self, spacing=3)
        layout.addWidget(self._surface)
        layout.addStretch()
        layout.addWidget(self.caption)

    def resizeEvent(self, event: object) -> None:
        if self._square:
            self._surface.setFixedHeight(self.width())

    def set_blank(self, blank: bool) -> None:
        self.view.setVisible(not blank)


class ImageTile(Tile):
    def __init__(self, caption: str, explanation: str) -> None:
        super().__init__(caption, explanation, square=True)
        self.item = pg.ImageItem(axisOrder="row-major")
        self.view.addItem(self.item)
        self.view.setRange(QRectF(0, 0, 1, 1), padding=0)

    def show_rgb(self, image: Image) -> None:
        self.item.setImage(np.ascontiguousarray(image[..., :3]), autoLevels=False, rect=QRectF(0, 0, 1, 1))

    def show_crop(self, crop: Image) -> None:
        """The frame's half of a network's input."""
        self.show_rgb(crop[..., 2::-1])

    def add_outlines(self, colour: object, width: float) -> "Outlines":
        outlines = Outlines(pen=pg.mkPen(colour, width=width))
        self.view.addItem(outlines)
        return outlines


class Outlines(pg.PlotCurveItem):
    def show_boxes(self, boxes: list[Box], region: Box) -> None:
        """`region` is what the whole tile stands for, in the boxes' units."""
        loop = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0], [np.nan, np.nan]])
        table = np.array(boxes).reshape(-1, 1, 4)
        points = ((table[..., :2] + loop * table[..., 2:] - region[:2]) / region[2:]).reshape(-1, 2)
        self.setData(points[:, 0], points[:, 1], connect="finite")


class BarTile(Tile):
    """Values from 0 to 1, the first half in the shallow level's colour and the rest in the deep one's."""

    def __init__(self, caption: str, explanation: str) -> None:
        super().__init__(caption, explanation, square=False)
        colours = INK.violet, INK.lane
        self.halves = [
            pg.BarGraphItem(x=[0], height=[0], width=0.75, pen=pg.mkPen(None), brush=c) for c in colours
        ]
        for half in self.halves:
            self.view.addItem(half)

    def show_values(self, values: Floats) -> None:
        for half, places in zip(self.halves, np.array_split(np.arange(len(values)), 2), strict=True):
            half.setOpts(x=places, height=values[places])
        self.view.setRange(xRange=(-0.7, len(values) - 0.3), yRange=(0, 1.05), padding=0)
