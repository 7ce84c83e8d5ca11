"""A comparison's precision and success plots, and its overlap along the clip."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QWidget

from tracker_core.evaluation.comparison import Comparison
from tracker_core.evaluation.measures import overlaps
from tracker_core.evaluation.plots import PLOTS
from tracker_core.evaluation.scores import Scores
from wakeline.views.parts import theme
from wakeline.views.parts.plot import Plot


class ComparisonPlots(QWidget):
    frame_chosen = Signal(int)

    def __init__(self, frames: int) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        self.curves = [(kind, Plot(kind.axis)) for kind in PLOTS[:2]]
        for column, (kind, plot) in enumerate(self.curves):
            plot.setRange(xRange=(0, kind.thresholds[-1]), yRange=(0, 1.04), padding=0)
            grid.addWidget(theme.label(kind.title.upper(), "heading"), 0, column)
            grid.addWidget(plot, 1, column)
        self.along = Plot("Frame")
        self.playhead = self.along.add_line(pg.InfiniteLine(), "muted")
        self.along.setRange(xRange=(0, max(frames - 1, 1)), yRange=(0, 1.04), padding=0)
        self.along.setCursor(Qt.CursorShape.PointingHandCursor)
        self.along.scene().sigMouseClicked.connect(self._clicked)
        grid.addWidget(
            theme.label("WORST OVERLAP ON EACH FRAME  ·  CLICK TO GO THERE", "heading"), 2, 0, 1, 2
        )
        grid.addWidget(self.along, 3, 0, 1, 2)
        grid.setRowStretch(1, 3)
        grid.setRowStretch(3, 2)

    def show_comparison(
        self, comparison: Comparison, all_scores: Sequence[Scores], colours: Sequence[QColor]
    ) -> None:
        for plot in (self.along, *(plot for _, plot in self.curves)):
            plot.clear()
        for scores, colour in zip(all_scores, map(theme.legible, colours), strict=True):
            for kind, plot in self.curves:
                plot.plot(
                    kind.thresholds,
                    getattr(scores.curves, kind.curve),
                    pen=pg.mkPen(colour, width=2),
                    antialias=True,
                )
            shares = [
                np.where(
                    truth.visible,
                    overlaps(comparison.results[scores.name][target].boxes, truth.boxes),
                    np.nan,
                )
                for target, truth in comparison.truths.items()
            ]
            self.along.plot(np.fmin.reduce(shares), pen=colour, connect="finite")
        self.along.addItem(self.playhead)

    def _clicked(self, event: Any) -> None:
        self.frame_chosen.emit(round(self.along.getViewBox().mapSceneToView(event.scenePos()).x()))
