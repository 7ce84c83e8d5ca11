"""The selected track's measurements, with plots that are linked to the playhead."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from tracker_core.analysis import summary
from tracker_core.analysis.measurement import Figure, Measurement
from tracker_core.analysis.relations import closest_approach
from tracker_core.analysis.scale import SPEED_UNITS
from wakeline.views.measure.plots import CurvePlot
from wakeline.views.parts import layouts, theme
from wakeline.workspace.surveying import Surveying
from wakeline.workspace.viewer import Viewer

_MOST_EVENTS = 4


class MeasurePanel(QWidget):
    def __init__(self, viewer: Viewer, surveying: Surveying) -> None:
        super().__init__()
        self._viewer, self._surveying = viewer, surveying
        self._drawn: object = None
        self._name, self.figures, self.basis = (
            theme.label(role="name"),
            theme.paragraph(),
            theme.paragraph(role="caption"),
        )
        self._name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.units = QComboBox()
        self.units.addItems(list(SPEED_UNITS))
        self.units.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.units.currentTextChanged.connect(surveying.choose_unit)
        self.speed_now, self.course_now = theme.label(role="heading"), theme.label(role="heading")
        frames = len(viewer.document.clip)
        self.speed, self.course = CurvePlot(frames, 0.1), CurvePlot(frames, 20, is_angle=True)
        title, layout = layouts.row(), layouts.column(self, spacing=10, margins=(12, 10, 12, 12))
        title.addWidget(self._name, 1)
        title.addWidget(self.units)
        layout.addLayout(title)
        layout.addWidget(self.figures)
        for heading, plot in ((self.speed_now, self.speed), (self.course_now, self.course)):
            plot.frame_chosen.connect(viewer.seek)
            layout.addWidget(heading)
            layout.addWidget(plot, 1)
        layout.addWidget(self.basis)
        surveying.watchers.append(self.isVisible)
        for change in (viewer.changed, surveying.changed):
            change.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._surveying.refresh()
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        surveying, track, frame = self._surveying, self._viewer.track, self._viewer.shown_frame
        found = (
            [surveying.survey.known(n) for n in self._viewer.roster.selected[-2:]] if surveying.survey else []
        )
        measured = found[-1] if found else None
        scale, unit = measured.scale if measured else surveying.scale, surveying.unit
        self._name.setText(track.name if track else "No target selected")
        with QSignalBlocker(self.units):
            self.units.setCurrentText(unit)
        self.units.setVisible(scale.speed_unit(unit)[0] == unit)
        self.basis.setText(
            f"{scale.describe_length()} {scale.describe_time()} {scale.describe_course()} Each ± is a "
            f"95% interval."
        )
        if self._drawn != (found, unit):
            self._drawn = found, unit
            self._draw(measured, found[0] if len(found) > 1 else None)
        name, factor = scale.speed_unit(unit)
        speed = course = Figure(np.nan)
        if measured and frame in measured.frames:
            row = measured.frames.searchsorted(frame)
            speed = Figure(measured.speeds[row], measured.speed_margins[row]).times(factor)
            course = Figure(measured.courses[row], measured.course_margins[row])
        self.speed_now.setText(f"SPEED  ·  {speed} {name}")
        self.course_now.setText(f"COURSE  ·  {course}°")
        for plot in (self.speed, self.course):
            plot.playhead.setValue(frame)

    def _draw(self, measured: Measurement | None, other: Measurement | None) -> None:
        if measured is None:
            self.figures.setText("Select a track that has been accepted and tracked.")
            for plot in (self.speed, self.course):
                plot.show_values(*np.empty((4, 0)))
            return
        scale, (length, width) = measured.scale, measured.size
        (name, factor), unit = scale.speed_unit(self._surveying.unit), scale.length_unit
        lines = ["Stationary"]
        if measured.distance.value:
            lines = [
                f"Under way at {measured.speed.times(factor)} {name}",
                f"Distance {measured.distance} {unit} · Course {measured.course}°",
            ]
        lines.append(f"Length {length} {unit} · Width {width} {unit}")
        lines += summary.events(measured)[:_MOST_EVENTS]
        if other and (approach := closest_approach(measured, other)):
            lines.append(f"Closest to {other.track.name}: {approach[1]} {unit}, on frame {approach[0]}")
        self.figures.setText("\n".join(lines))
        self.speed.show_values(
            measured.frames, measured.speeds * factor, measured.speed_margins * factor, measured.seen
        )
        self.course.show_values(
            measured.frames, measured.unwrapped_courses, measured.course_margins, measured.seen
        )
