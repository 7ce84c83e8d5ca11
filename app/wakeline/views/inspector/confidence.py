"""A track's confidence over time, against the threshold."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from tracker_core.annotations.track import Track
from wakeline.views.parts.plot import Plot

_MOST_POINTS = 400


class ConfidencePlot(Plot):
    def __init__(self, frames: int) -> None:
        super().__init__()
        self.setMinimumHeight(70)
        plot = self.getPlotItem()
        plot.setRange(xRange=(0, max(frames - 1, 1)), yRange=(-0.04, 1.06), padding=0)
        plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.curve = self.add_line(pg.PlotCurveItem(antialias=True), "accent")
        self.threshold = self.add_line(pg.InfiniteLine(angle=0), "amber", style=Qt.PenStyle.DashLine)
        self._playhead = self.add_line(pg.InfiniteLine(), "muted")
        self._drawn: Track | None = None

    def show_track(self, track: Track | None, frame: int, threshold: float | None) -> None:
        self._playhead.setValue(frame)
        self.threshold.setVisible(threshold is not None)
        self.threshold.setValue(threshold or 0)
        if track is self._drawn:
            return
        self._drawn = track
        if track is None:
            self.curve.clear()
            return
        # A long track shows each stretch's lowest score: dips are what a person looks for.
        starts = np.arange(0, len(track.rows), len(track.rows) // _MOST_POINTS + 1)
        self.curve.setData(track.rows["frame"][starts], np.minimum.reduceat(track.rows["score"], starts))
