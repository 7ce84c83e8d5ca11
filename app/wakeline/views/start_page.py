"""What the window shows before a clip is open."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QPixmap
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QPushButton, QWidget

from wakeline.views import layouts, theme
from wakeline_resources import DEMO_CLIP

_COLUMN_WIDTH, _POSTER_WIDTH = 380, 480


class StartPage(QWidget):
    recent_chosen = Signal(Path)

    def __init__(self, actions: Mapping[str, QAction], recent: Sequence[Path]) -> None:
        super().__init__()
        self.demo_button = _button(actions["demo"], "Open the demo", "primary")
        row = layouts.row(spacing=56)
        row.addStretch()
        row.addWidget(self._opening_column(actions, recent))
        row.addWidget(self._demo_card(), alignment=Qt.AlignmentFlag.AlignTop)
        row.addStretch()
        layout = layouts.column(self)
        layout.addStretch(2)
        layout.addLayout(row)
        layout.addStretch(3)

    def _opening_column(self, actions: Mapping[str, QAction], recent: Sequence[Path]) -> QWidget:
        column = QWidget()
        column.setFixedWidth(_COLUMN_WIDTH)
        layout = layouts.column(column, spacing=8)
        brand = layouts.row(spacing=14)
        brand.addWidget(QLabel(pixmap=QApplication.windowIcon().pixmap(56)))
        brand.addWidget(theme.label("Wakeline", "title"), 1)
        layout.addLayout(brand)
        lead = theme.label("Track and annotate ships, aircraft and vehicles in satellite video.", "lead")
        lead.setWordWrap(True)
        layout.addWidget(lead)
        layout.addSpacing(18)
        layout.addWidget(_button(actions["open"], "Open a video or a project…"))
        layout.addWidget(_button(actions["open_folder"], "Open a folder of frames…"))
        layout.addWidget(
            theme.label("or drop one on this window", "muted"), alignment=Qt.AlignmentFlag.AlignCenter
        )
        if recent:
            layout.addSpacing(14)
            layout.addWidget(theme.label("RECENT", "heading"))
        for path in recent:
            text = self.fontMetrics().elidedText(str(path), Qt.TextElideMode.ElideLeft, _COLUMN_WIDTH - 30)
            link = QPushButton(text.replace("&", "&&"))
            link.setObjectName("recent")
            link.setCursor(Qt.CursorShape.PointingHandCursor)
            link.clicked.connect(partial(self.recent_chosen.emit, path))
            layout.addWidget(link)
        layout.addStretch()
        return column

    def _demo_card(self) -> QFrame:
        card = QFrame()
        card.setObjectName("card")
        ratio = self.devicePixelRatioF()
        poster = QPixmap(DEMO_CLIP.with_suffix(".jpg"))
        poster = poster.scaledToWidth(
            round(_POSTER_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
        )
        poster.setDevicePixelRatio(ratio)
        about = theme.label(
            "Ships, an aircraft and a passing cloud. A rendered scene, not real imagery.", "muted"
        )
        about.setWordWrap(True)
        layout = layouts.column(card, spacing=10, margins=(14, 14, 14, 14))
        for widget in (
            QLabel(pixmap=poster),
            theme.label("Harbour and airfield", "name"),
            about,
            self.demo_button,
        ):
            layout.addWidget(widget)
        return card


def _button(action: QAction, text: str, role: str = "") -> QPushButton:
    button = QPushButton(action.icon(), f" {text}")
    button.setObjectName(role)
    button.clicked.connect(action.trigger)
    return button
