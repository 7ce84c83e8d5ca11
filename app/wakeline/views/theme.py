"""Colours, icons and the style sheet."""

import html
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QLabel

from tracker_core.annotations.track import Track
from tracker_core.tracking.results import State
from wakeline_resources import ROOT

WELL, PANEL, RAISED, LINE = "#0a0e14", "#121821", "#1b2430", "#2a3645"
TEXT, MUTED, FAINT = "#e4ebf3", "#93a1b3", "#526072"
ACCENT, AMBER, RED, VIOLET = "#35d0ba", "#ffb547", "#ff6b6b", "#b79cff"

LANE = "#259487"

STATE_COLOURS = {
    State.MANUAL: TEXT,
    State.TRACKED: ACCENT,
    State.PREDICTED: AMBER,
    State.INTERPOLATED: VIOLET,
    State.LOST: RED,
}


def colour_of(track: Track) -> QColor:
    return QColor(track.shade)


def plain_tip(text: str) -> str:
    """A tooltip guesses whether its text is markup, so a user's text goes in as markup that only shows it."""
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def faded(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def icon(name: str, colour: str = TEXT) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=FAINT)


def label(text: str = "", role: str = "") -> QLabel:
    """A label that never reads its text as markup. `role` picks its look in the style sheet."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    widget.setObjectName(role)
    return widget


def paragraph(text: str = "", role: str = "") -> QLabel:
    widget = label(text, role)
    widget.setWordWrap(True)
    return widget


def swatch(colour: QColor) -> QIcon:
    square = QPixmap(10, 10)
    square.fill(colour)
    result = QIcon(square)
    result.addPixmap(square, QIcon.Mode.Selected)
    return result


def apply_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(PANEL))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), TEXT),
        ((role.Base, role.HighlightedText), WELL),
        ((role.AlternateBase, role.ToolTipBase), RAISED),
        ((role.Highlight, role.Link), ACCENT),
        ((role.PlaceholderText,), FAINT),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(FAINT))
    app.setPalette(palette)
    colours = {name: value for name, value in globals().items() if name.isupper() and isinstance(value, str)}
    app.setStyleSheet(Template((ROOT / "theme.qss").read_text("utf-8")).substitute(colours))
    app.setWindowIcon(QIcon(str(ROOT / "icon.svg")))
