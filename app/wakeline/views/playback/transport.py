"""Play and step buttons, the frame number and the timeline."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QWidget,
)

from wakeline.views.parts import layouts, theme
from wakeline.views.parts.typing_guard import keep_keys_in
from wakeline.views.playback.timeline import Timeline
from wakeline.workspace.viewer import Viewer


class Transport(QWidget):
    done_typing = Signal()

    def __init__(self, viewer: Viewer, buttons: Iterable[QAction]) -> None:
        super().__init__()
        self._viewer = viewer
        last = len(viewer.document.clip) - 1
        self.timeline = Timeline(viewer)
        self.number = QSpinBox(maximum=last)
        self.number.setKeyboardTracking(False)
        self.number.setAccessibleName("Frame")
        self.number.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.valueChanged.connect(viewer.seek)
        keep_keys_in(self.number, self.done_typing.emit)
        self._where = theme.label(role="muted")
        self._where.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._where.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        row = layouts.row(spacing=6, margins=(10, 0, 16, 4))
        for action in buttons:
            button = QToolButton()
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setDefaultAction(action)
            row.addWidget(button)
        row.addSpacing(10)
        for widget in (theme.label("Frame", "muted"), self.number, theme.label(f"of {last}", "muted")):
            row.addWidget(widget)
        row.addWidget(self._where, 1)
        layout = layouts.column(self, spacing=0, margins=(0, 4, 0, 0))
        layout.addWidget(self.timeline, 1)
        layout.addLayout(row)
        viewer.moved.connect(self._refresh)
        viewer.roster.changed.connect(self._refresh)
        self._refresh()

    def type_frame(self) -> None:
        self.number.setFocus()
        self.number.selectAll()

    def _refresh(self) -> None:
        document, frame = self._viewer.document, self._viewer.frame
        with QSignalBlocker(self.number):
            self.number.setValue(frame)
        seconds = document.project.time(frame)
        parts = [document.clip.frame_name(frame), f"{document.clip.width}×{document.clip.height}"]
        if marked := self._viewer.roster.marked:
            parts.insert(0, f"frames {marked[0]} to {marked[-1]} marked")
        self._where.setText("   ·   ".join(parts if seconds is None else [f"{seconds:.2f} s", *parts]))
