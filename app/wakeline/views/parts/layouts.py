"""Box layouts, with their spacing and margins said where they are made."""

from PySide6.QtWidgets import QBoxLayout, QWidget

Margins = tuple[int, int, int, int]
"""Left, top, right, bottom."""


def row(parent: QWidget | None = None, spacing: int = 0, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, parent)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    return layout


def column(parent: QWidget | None = None, spacing: int = 0, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    layout = row(parent, spacing, margins)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)
    return layout
