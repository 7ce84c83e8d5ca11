"""A plot in the window's style."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from wakeline.views import theme


class Plot(pg.PlotWidget):
    """The mouse does not move it."""

    def __init__(self, across: str = "") -> None:
        super().__init__(background=theme.WELL, enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plot = self.getPlotItem()
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.setContentsMargins(2, 8, 12, 2)
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setPen(theme.LINE)
            axis.setTextPen(theme.MUTED)
            axis.setTickFont(QFont(self.font().family(), 8))
            axis.setStyle(maxTickLevel=0)
            axis.enableAutoSIPrefix(False)
        if across:
            plot.setLabel("bottom", across, color=theme.MUTED)
