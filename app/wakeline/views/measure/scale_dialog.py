"""Asking for a pixel's size, the capture rate, and a control point's place."""

import re
from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from tracker_core import library
from tracker_core.analysis.scale import JILIN_1, Scale
from tracker_core.errors import WakelineError
from tracker_core.wording import counted
from wakeline.views.parts import layouts, theme
from wakeline.views.parts.notice import Notice
from wakeline.workspace.document import Document


class _Form(QDialog):
    """It stays open, with the cause, until what is typed can be used."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(600)
        self.notice, self.form = Notice(), QFormLayout(labelAlignment=Qt.AlignmentFlag.AlignRight)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self._try)
        buttons.rejected.connect(self.reject)
        layout = layouts.column(self, spacing=12, margins=(14, 14, 14, 14))
        layout.addWidget(self.notice)
        layout.addLayout(self.form)
        layout.addWidget(buttons)
        self._buttons = buttons

    def ask(self) -> bool:
        fields = self.findChildren(QLineEdit)
        for earlier, later in pairwise([*fields, *self._buttons.buttons()]):
            self.setTabOrder(earlier, later)
        fields[0].setFocus()
        fields[0].selectAll()
        is_given = bool(self.exec())
        self.deleteLater()
        return is_given

    def take(self) -> None:
        raise NotImplementedError

    def _try(self) -> None:
        try:
            self.take()
        except WakelineError as error:
            self.notice.warn(str(error))
            self.resize(self.width(), self.heightForWidth(self.width()))
        else:
            self.accept()


class ScaleDialog(_Form):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Scale and Time")
        self._document, project = document, document.project
        own = Scale.of(replace(project, gsd=None, fps=None))
        self.gsd, self.fps = (
            QLineEdit(f"{value:.10g}" if value else "") for value in (project.gsd, project.fps)
        )
        self.start = QLineEdit(project.start, placeholderText="2024-05-17T09:30:00Z, for KML")
        preset, size = QPushButton(f"Jilin-1: {JILIN_1}", autoDefault=False), layouts.row(spacing=8)
        preset.clicked.connect(lambda: self.gsd.setText(str(JILIN_1)))
        size.addWidget(self.gsd)
        size.addWidget(preset)
        self.forget = QCheckBox(f"Remove the {counted(len(project.control_points), 'control point')}")
        self.form.addRow("Ground sample distance (m/px)", size)
        self.form.addRow("", theme.paragraph(f"If empty: {own.describe_length()}", "caption"))
        self.form.addRow("Capture rate (fps)", self.fps)
        self.form.addRow("", theme.paragraph(f"If empty: {own.describe_time()}", "caption"))
        self.form.addRow("Time of frame 0", self.start)
        self.form.addRow("", self.forget)
        self.form.setRowVisible(self.forget, bool(project.control_points))

    def take(self) -> None:
        now = self._document.project
        new = replace(
            now,
            fps=None,
            gsd=None,
            start="",
            control_points=() if self.forget.isChecked() else now.control_points,
        )
        fps, gsd = _number(self.fps.text()), _number(self.gsd.text())
        if gsd and not (fps or new.rate):
            self.fps.setFocus()
            raise WakelineError("These frames have no times, so speeds also need the capture rate.")
        library.set_scale(new, fps, gsd, self.start.text().strip())
        names = [
            name
            for name in ("fps", "gsd", "start", "control_points")
            if getattr(new, name) != getattr(now, name)
        ]
        self._document.edit("Set Scale and Time", **{name: getattr(new, name) for name in names})


class PlaceDialog(_Form):
    lon = lat = 0.0

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Control Point")
        self.field = QLineEdit(placeholderText="22.2936, 114.1686")
        self.form.addRow("Latitude, longitude", self.field)
        hint = "In decimal degrees, as a web map copies them. Two points far apart fix the scale and north."
        self.form.addRow("", theme.paragraph(hint, "caption"))

    def take(self) -> None:
        text = self.field.text().strip(" ()")
        # A comma with no space after it may be a decimal mark, unless nothing else parts the two.
        parts = re.split(r",\s+|[;\s]+", text) if re.search(r"[;\s]", text) else text.split(",")
        lat, lon = map(_number, parts) if len(parts) == 2 else (None, None)
        if lat is None or lon is None or not (abs(lat) <= 90 and abs(lon) <= 180):
            raise WakelineError(
                "Give the latitude, from −90 to 90, and then the longitude, from −180 to 180."
            )
        self.lat, self.lon = lat, lon


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".").replace("−", "-").strip("° ")) if text.strip() else None
    except ValueError:
        raise WakelineError(f"{text.strip()!r} is not a number.") from None
