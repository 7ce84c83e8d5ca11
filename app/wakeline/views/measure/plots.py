"""A measurement against the frame, with its interval. A click goes to that frame."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from tracker_core.geometry import Floats
from wakeline.views.parts.plot import Plot

_MOST_POINTS = 600


class CurvePlot(Plot):
    frame_chosen = Signal(int)

    def __init__(self, frames: int, least_span: float, *, is_angle: bool = False) -> None:
        super().__init__()
        self.setMinimumHeight(80)
        self._least_span, self._is_angle = least_span, is_angle
        self.setXRange(0, max(frames - 1, 1), padding=0)
        self.getAxis("left").setWidth(38)
        if is_angle:
            self.getAxis("left").tickStrings = lambda values, *_: [f"{value % 360:g}" for value in values]
        curve = partial(pg.PlotCurveItem, connect="finite")
        self._edges = [self.add_line(curve(), "accent", opacity=0.3) for _ in range(2)]
        self.curve = self.add_line(curve(antialias=True), "accent", width=1.5)
        self._unseen = self.add_line(curve(), "amber", width=1.5, style=Qt.PenStyle.DotLine)
        self.playhead = self.add_line(pg.InfiniteLine(), "muted")

    def show_values(self, frames: np.ndarray, values: Floats, margins: Floats, seen: np.ndarray) -> None:
        kept = slice(None, None, len(frames) // _MOST_POINTS + 1)
        frames, values, margins, seen = frames[kept], values[kept], margins[kept], seen[kept]
        for edge, side in zip(self._edges, (-1, 1), strict=True):
            edge.setData(frames, values + side * margins)
        self.curve.setData(frames, np.where(seen, values, np.nan))
        self._unseen.setData(frames, np.where(seen, np.nan, values))
        if len(known := values[np.isfinite(values)]):
            low, high = known.min() * self._is_angle, known.max()
            spare = max(self._least_span - (high - low), 0.3 * (high - low)) / 2
            self.setYRange(low - spare * self._is_angle, high + spare)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.frame_chosen.emit(
            round(self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())).x())
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)
