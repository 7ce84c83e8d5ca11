"""The theme in force, and the icons and labels that go with it."""

import html
from collections.abc import Callable
from dataclasses import asdict
from string import Template

import qtawesome
from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from tracker_core.annotations.track import Track
from wakeline.views.parts.colours import DARK, LIGHT, Colours
from wakeline_resources import ROOT

SCHEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
now: Colours = DARK


def chosen() -> str:
    name = str(QSettings().value("theme", "system", str))
    return name if name in SCHEMES else "system"


def choose(name: str) -> None:
    QSettings().setValue("theme", name)
    QApplication.styleHints().setColorScheme(SCHEMES[name])  # For title bars and the system's own dialogs.
    _paint()


def apply_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(ROOT / "icon.svg")))
    app.styleHints().setColorScheme(SCHEMES[chosen()])
    app.styleHints().colorSchemeChanged.connect(_paint)
    _paint()


def follow(widget: QWidget, restyle: Callable[[], object]) -> None:
    """For colours that a widget holds on to: `restyle` is called now, and whenever the theme changes."""
    _Follower(widget, restyle)
    restyle()


def colour_of(track: Track) -> QColor:
    return QColor(track.shade)


def legible(colour: QColor) -> QColor:
    """A track's colour is made for imagery, and is too pale for text on a light panel."""
    return colour.darker(190) if now is LIGHT else colour


def plain_tip(text: str) -> str:
    """A tooltip guesses whether its text is markup, so a user's text goes in as markup that only shows it."""
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def faded(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def icon(name: str, colour: str = "") -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour or now.text, color_disabled=now.faint)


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


class _Follower(QObject):
    """It lives as long as its widget."""

    def __init__(self, widget: QWidget, restyle: Callable[[], object]) -> None:
        super().__init__(widget)
        self.restyle = restyle


def _paint() -> None:
    global now
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    scheme = app.styleHints().colorScheme() if chosen() == "system" else SCHEMES[chosen()]
    now = LIGHT if scheme is Qt.ColorScheme.Light else DARK
    role = QPalette.ColorRole
    palette = QPalette(QColor(now.raised), QColor(now.panel))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), now.text),
        ((role.Base, role.HighlightedText), now.well),
        ((role.AlternateBase, role.ToolTipBase), now.raised),
        ((role.Highlight, role.Link), now.accent),
        ((role.PlaceholderText,), now.faint),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(now.faint))
    app.setPalette(palette)
    colours = {name.upper(): value for name, value in asdict(now).items()}
    app.setStyleSheet(Template((ROOT / "theme.qss").read_text("utf-8")).substitute(colours))
    for window in app.topLevelWidgets():
        for follower in window.findChildren(_Follower) if window.parent() is None else ():
            follower.restyle()
