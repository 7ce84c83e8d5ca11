"""A strip for messages that must be seen but should not stop the work."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QToolButton

from wakeline.views.parts import layouts, theme


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.hide()
        self._label = theme.paragraph()
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close = QToolButton()
        theme.follow(self, lambda: close.setIcon(theme.icon("close")))
        close.setToolTip("Dismiss (Esc)")
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close.clicked.connect(self.hide)
        layout = layouts.row(self, spacing=8, margins=(14, 4, 8, 4))
        layout.addWidget(self._label, 1)
        layout.addWidget(close)

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self._label.text()

    def inform(self, text: str) -> None:
        self._show(text, error=False)

    def warn(self, text: str) -> None:
        self._show(text, error=True)

    def _show(self, text: str, *, error: bool) -> None:
        self._label.setText(text)
        self.setProperty("error", error)
        self.style().polish(self)
        self.show()
