"""What the window shows before a clip is open."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QPixmap
from PySide6.QtWidgets import QApplication, QBoxLayout, QFrame, QLabel, QPushButton, QWidget

from tracker_core.annotations.journal import Leftover
from wakeline.views.parts import layouts, theme
from wakeline.views.parts.dialogs import describe_leftover
from wakeline_resources import DEMO_CLIP

_COLUMN_WIDTH, _POSTER_WIDTH = 380, 480


class StartPage(QWidget):
    recent_chosen = Signal(Path)
    leftover_chosen = Signal(object)

    def __init__(
        self, actions: Mapping[str, QAction], recent: Sequence[Path], leftovers: Sequence[Leftover]
    ) -> None:
        super().__init__()
        self._leftovers = leftovers
        self.demo_button = _button(actions["demo"], "Open the demo", "primary")
        self.guided_button = _button(actions["guided_demo"], "Watch the one-minute guided demo")
        row = layouts.row(spacing=56)
        row.addStretch()
        row.addWidget(self._opening_column(actions, recent))
        row.addWidget(self._demo_card(), alignment=Qt.AlignmentFlag.AlignTop)
        row.addStretch()
        layout = layouts.column(self)
        layout.addStretch(2)
        layout.addLayout(row)
        layout.addStretch(3)
        self.setFocusProxy(self.demo_button)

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
        layout.addSpacing(6)
        layout.addWidget(_button(actions["queue"], "Track a whole folder of clips…"))
        unsaved = {
            describe_leftover(each): partial(self.leftover_chosen.emit, each) for each in self._leftovers[:4]
        }
        self._add_links(layout, "UNSAVED WORK", unsaved)
        self._add_links(
            layout, "RECENT", {str(path): partial(self.recent_chosen.emit, path) for path in recent}
        )
        layout.addStretch()
        return column

    def _add_links(self, layout: QBoxLayout, heading: str, links: Mapping[str, Callable[[], None]]) -> None:
        if links:
            layout.addSpacing(14)
            layout.addWidget(theme.label(heading, "heading"))
        for text, follow in links.items():
            shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideLeft, _COLUMN_WIDTH - 30)
            link = QPushButton(shown.replace("&", "&&"), autoDefault=True)
            link.setToolTip(theme.plain_tip(text))
            link.setObjectName("recent")
            link.setCursor(Qt.CursorShape.PointingHandCursor)
            link.clicked.connect(follow)
            layout.addWidget(link)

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
            self.guided_button,
        ):
            layout.addWidget(widget)
        return card


def _button(action: QAction, text: str, role: str = "") -> QPushButton:
    button = QPushButton(f" {text}", autoDefault=True)  # So that Enter presses it too.
    theme.follow(button, lambda: button.setIcon(action.icon()))
    button.setObjectName(role)
    button.clicked.connect(action.trigger)
    return button
