"""A plot in the window's style."""

from typing import Any, TypeVar

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from wakeline.views.parts import theme

Line = TypeVar("Line", bound=Any)
_SIDES = "left", "bottom"


class Plot(pg.PlotWidget):
    """The mouse does not move it."""

    def __init__(self, across: str = "") -> None:
        super().__init__(enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._across, plot = across, self.getPlotItem()
        # Without a parent, pyqtgraph's unused menu is destroyed whenever Python collects garbage. If that is
        # in the middle of a `disconnect`, Qt deadlocks on its own lock.
        plot.ctrlMenu.setParent(self, plot.ctrlMenu.windowFlags())
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.setContentsMargins(2, 8, 12, 2)
        for axis in map(plot.getAxis, _SIDES):
            axis.setTickFont(QFont(self.font().family(), 8))
            axis.setStyle(maxTickLevel=0)
            axis.enableAutoSIPrefix(False)
        theme.follow(self, self._restyle)

    def add_line(self, line: Line, colour: str, opacity: float = 1, width: float = 1, **pen: Any) -> Line:
        """`colour` names one of the theme's."""
        theme.follow(
            self,
            lambda: line.setPen(
                pg.mkPen(
                    theme.faded(getattr(theme.now, colour), opacity),
                    width=width * self.devicePixelRatioF(),
                    **pen,
                )
            ),
        )
        self.addItem(line)
        return line

    def _restyle(self) -> None:
        self.setBackground(theme.now.well)
        for axis in map(self.getAxis, _SIDES):
            axis.setPen(theme.now.line)
            axis.setTextPen(theme.now.muted)
        if self._across:
            self.setLabel("bottom", self._across, color=theme.now.muted)
