"""A dialog whose choices are tried in the background, and reported on, before its button acts on them."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QPushButton, QWidget

from tracker_core.errors import WakelineError
from wakeline.views.parts import layouts, theme
from wakeline.views.parts.notice import Notice
from wakeline.workspace.latest import LatestWorker, message_of

Result = TypeVar("Result")
_OPTION_HINT = re.compile(r"; [^;]*(?<![\w-])--(origin|from|clip|fps|one-class|first-frame|video)\b[^;]*")
"""For the command line."""


class PreviewDialog(QDialog):
    told = Signal(str)

    def __init__(self, parent: QWidget, title: str, verb: str, preview: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(700, 540)
        self._worker, self._asked = LatestWorker(self), 0
        self.notice, self.report, self.form = Notice(), theme.paragraph(), QFormLayout()
        self.button, cancel = QPushButton(verb, default=True), QPushButton("Cancel")
        self.button.setObjectName("primary")
        self.button.clicked.connect(self._act)
        cancel.clicked.connect(self.reject)
        self.finished.connect(self._worker.close)
        foot, body = layouts.row(spacing=10), layouts.column(spacing=12, margins=(16, 14, 16, 14))
        foot.addStretch()
        foot.addWidget(cancel)
        foot.addWidget(self.button)
        body.addLayout(self.form)
        body.addWidget(self.report)
        body.addWidget(preview, 1)
        body.addLayout(foot)
        layout = layouts.column(self)
        layout.addWidget(self.notice)
        layout.addLayout(body)

    def prepare(self, work: Callable[[], Result], show: Callable[[Result], list[str]]) -> None:
        """`show` returns the lines of the report."""
        self._asked += 1
        self.button.setEnabled(False)
        self.notice.hide()
        self.report.setText("Reading…")
        self._worker.submit(work, partial(self._show, self._asked, show), self._fail)

    def carry_out(self) -> str | None:
        """Returns what to tell the person, or None if they have thought better of it."""
        raise NotImplementedError

    def _show(self, asked: int, show: Callable[[Result], list[str]], result: Result) -> None:
        if asked != self._asked:
            return
        try:
            first, *notes = (_OPTION_HINT.sub("", line) for line in show(result))
        except WakelineError as error:
            self._fail(error)
            return
        self.notice.hide()
        self.report.setText(
            "\n".join([f"{first}.", *(f"•  {note[:1].upper()}{note[1:]}." for note in notes)])
        )
        self.button.setEnabled(True)

    def _fail(self, error: Exception) -> None:
        self.report.clear()
        self.notice.warn(_OPTION_HINT.sub("", message_of(error)))

    def _act(self) -> None:
        try:
            news = self.carry_out()
        except WakelineError as error:
            self.notice.warn(str(error))
            return
        if news is not None:
            if news:
                self.told.emit(news)
            self.accept()


def origin_choice() -> QComboBox:
    """For what pixels or frames count from."""
    choice = QComboBox()
    for text, origin in (("What is usual for the format", None), ("0", 0), ("1", 1)):
        choice.addItem(text, origin)
    return choice
