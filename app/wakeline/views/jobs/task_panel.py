"""A window of its own for work that runs in the background while the person goes on annotating."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QWidget

from tracker_core.errors import WakelineError
from wakeline.views.parts import layouts, theme
from wakeline.views.parts.notice import Notice
from wakeline.workspace.task import Task


class TaskPanel(QDialog):
    """Closing it leaves the work running. A subclass fills `body`, and puts its buttons in `foot`."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.task: Task | None = None
        self._verb = verb
        self.notice, self.status = Notice(), theme.label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self._bar.hide()
        self.start_button = QPushButton(verb)
        self.start_button.setObjectName("primary")
        self.start_button.setDefault(True)
        self.start_button.clicked.connect(self._start_or_stop)
        self.body = layouts.column(spacing=10, margins=(16, 14, 16, 0))
        self.foot = layouts.row(spacing=10, margins=(16, 12, 16, 14))
        self.foot.addWidget(self.start_button)
        self.foot.addWidget(self._bar)
        self.foot.addWidget(self.status, 1)
        layout = layouts.column(self)
        layout.addWidget(self.notice)
        layout.addLayout(self.body, 1)
        layout.addLayout(self.foot)

    def present(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()

    def shut_down(self) -> None:
        if self.task:
            self.task.abandon()
        self.hide()

    def work(self) -> Callable[[Task], Any]:
        """What to run on the thread, from the choices as they stand. It must touch no widget."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def show_detail(self, detail: Any) -> None:
        """Of the work that is under way."""

    def _start_or_stop(self) -> None:
        if self.task:
            self.task.cancel()
            self.start_button.setEnabled(False)
            return
        self.notice.hide()
        try:
            task = self.task = Task(self.work(), self)
        except WakelineError as error:
            self.notice.warn(str(error))
            return
        task.progressed.connect(self._show_progress)
        task.ended.connect(self._ended)
        task.failed.connect(self.notice.warn)
        task.succeeded.connect(self.show_result)
        for outcome in (task.failed, task.succeeded):
            outcome.connect(self.show)
        self.start_button.setText("Stop")
        self._bar.show()
        self._show_progress()
        task.begin()

    def _show_progress(self) -> None:
        if self.task:
            stage, done, total = self.task.progress
            self._bar.setMaximum(100 if total else 0)
            self._bar.setValue(100 * done // max(total, 1))
            self.status.setText(f"{stage}: {done / total:.0%}" if total else f"{stage}…")
            if self.task.detail is not None:
                self.show_detail(self.task.detail)

    def _ended(self) -> None:
        self.task = None
        self._bar.hide()
        self.status.clear()
        self.start_button.setText(self._verb)
        self.start_button.setEnabled(True)
