"""The inspector: why the selected target's box is where it is."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from tracker_core.annotations.rows import Mark
from tracker_core.tracking.matching.matches import MasMatch, Match, McaMatch
from tracker_core.tracking.results import State
from wakeline.views.inspector.confidence import ConfidencePlot
from wakeline.views.inspector.panels import CropsPanel, MasPanel, McaPanel
from wakeline.views.parts import layouts, theme
from wakeline.workspace.viewer import Viewer


class Inspector(QScrollArea):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self.match: Match | None = None
        """The one on show."""
        self._name, self._state = theme.label(role="name"), theme.label(role="name")
        self._name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.summary = theme.paragraph(role="muted")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.crops, self.mas, self.mca = CropsPanel(), MasPanel(), McaPanel()
        self._plot_heading = theme.label(role="heading")
        self.confidence = ConfidencePlot(len(viewer.document.clip))
        self.confidence.setMaximumHeight(320)
        self.confidence.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        title = layouts.row()
        title.addWidget(self._name, 1)
        title.addWidget(self._state)
        layout = layouts.column(page := QWidget(), spacing=10, margins=(12, 10, 12, 12))
        layout.addLayout(title)
        for widget in (self.summary, self.crops, self.mas, self.mca, self._plot_heading):
            layout.addWidget(widget)
        layout.addWidget(self.confidence, 100)
        layout.addStretch(1)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # On a low screen the wheel scrolls it. A bar would narrow the tiles, shorten them, and vanish again.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(330)
        self.mca.hide()
        viewer.changed.connect(self._refresh)
        theme.follow(self, self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isHidden() and self.parent():
            return
        viewer = self._viewer
        track, run, frame = viewer.track, viewer.run, viewer.picture.index if viewer.picture else 0
        mark = track.at(frame) if track else None
        self._name.setText(track.name if track else "No target selected")
        self._state.setText(mark.condition if mark else "")
        if mark:
            palette = self._state.palette()
            palette.setColor(QPalette.ColorRole.WindowText, QColor(theme.now.of_state(mark.state)))
            self._state.setPalette(palette)
        self.summary.setText(viewer.excuse or self._summary(mark))
        any_run = run or (next(iter(track.runs.values()), None) if track else None)
        threshold = any_run.method.threshold if any_run else None
        self._plot_heading.setText("CONFIDENCE" + (f"  ·  THRESHOLD {threshold:.2f}" if threshold else ""))
        self.confidence.show_track(track, frame, threshold)
        self._show(viewer.match)

    def _summary(self, mark: Mark | None) -> str:
        if self._viewer.track is None:
            return "Drag a box round a target, then press Track."
        if mark is None or mark.box is None:
            absence = "Not found" if mark else "No box"
            return f"{absence} on this frame. Shift-click the target to place its box."
        place = "x {:.1f}   y {:.1f}   {:.1f} × {:.1f} px\n".format(*mark.box)
        if mark.state is State.MANUAL:
            return place + "Placed by hand. Press Track to fill these maps."
        if mark.state is State.INTERPOLATED:
            return place + "On the line between the boxes on either side."
        if mark.state is State.PREDICTED:
            return place + "Not seen: this is the Kalman filter's estimate."
        return place + f"Confidence {mark.score:.2f}"

    def _show(self, match: Match | None) -> None:
        if match is self.match:
            return
        self.match = match
        for panel in (self.crops, self.mas, self.mca):
            panel.set_blank(match is None)
        if match is None:
            return
        self.crops.show_match(match)
        self.mas.setVisible(isinstance(match, MasMatch))
        self.mca.setVisible(isinstance(match, McaMatch))
        if isinstance(match, MasMatch):
            self.mas.show_match(match)
        elif isinstance(match, McaMatch):
            self.mca.show_match(match)
