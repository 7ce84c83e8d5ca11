"""The main window: the start page or a workbench, under the menus and the toolbar."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from tracker_core import library
from tracker_core.annotations import project_file
from tracker_core.annotations.project import Project
from tracker_core.errors import WakelineError
from tracker_core.media.clip import Clip
from tracker_core.media.frame_files import IMAGE_SUFFIXES
from tracker_core.tracking.settings import Settings
from wakeline import actions
from wakeline.views import dialogs, layouts, saving
from wakeline.views.notice import Notice
from wakeline.views.start_page import StartPage
from wakeline.views.status_bar import StatusBar
from wakeline.views.tracker_choice import TrackerChoice
from wakeline.views.workbench import Workbench
from wakeline.workspace.demo import open_demo
from wakeline.workspace.latest import LatestWorker, message_of
from wakeline.workspace.recent import recent_paths, remember
from wakeline.workspace.trackers import Trackers, examine_weights
from wakeline.workspace.warm_up import warm_up

_DEMO_HINT = (
    "This scene is rendered, not real imagery. Press Track, and watch the first ship pass under the cloud. "
    "Drag a box round anything else to track it too."
)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.resize(1440, 880)
        self.bench: Workbench | None = None
        self.notice, self.status = Notice(), StatusBar()
        self.commands = actions.build_menus(self, self._perform)
        self.trackers = Trackers(self)
        self.tracker_choice = TrackerChoice(self.trackers)
        self.tracker_choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tracker_choice.setToolTip("The tracker for the next run")
        self.tracker_choice.currentIndexChanged.connect(self._apply_choices)
        self.toolbar = actions.build_toolbar(self, self.commands, self.tracker_choice)
        self.setStatusBar(self.status)
        self.setCentralWidget(QWidget())
        self._layout = layouts.column(self.centralWidget(), spacing=0)
        self._layout.addWidget(self.notice)
        self.page: QWidget = QWidget()
        self._opener, self._loader = LatestWorker(self), LatestWorker(self)
        self._handlers: dict[str, Callable[[], object]] = {
            "open": lambda: self.open(dialogs.choose_file(self, self._folder())),
            "open_folder": lambda: self.open(dialogs.choose_folder(self, self._folder())),
            "demo": lambda: self._opener.submit(open_demo, self._demo_opened, self.report),
            "close_clip": lambda: self._show_start_page() if self._may_discard() else None,
            "weights": self._load_weights,
            "quit": self.close,
            "cancel": self._cancel,
            "full_screen": lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen),
        }
        self._show_start_page()

    def warm_up(self) -> None:
        # OpenCV's idle threads spin on cores that the window needs, and every picture has a worker anyway.
        cv2.setNumThreads(1)
        # A tracker is mostly Python, and each of the window's calls into Qt may have to wait its turn.
        sys.setswitchinterval(0.0005)
        self._loader.submit(warm_up, self._warmed_up, self.report)

    def open(self, path: Path | None, clip_path: Path | None = None) -> None:
        """In the background. Whatever is open stays so until the new clip has proved readable."""
        if path is None:
            return
        if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file():
            path = path.parent
        self.status.showMessage(f"Opening {path.name}…")
        job = partial(library.open_project, path, clip_path)
        self._opener.submit(job, partial(self._opened, path), partial(self._not_opened, path))

    def report(self, error: BaseException) -> None:
        self.status.clearMessage()
        self.notice.warn(message_of(error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_discard():
            event.ignore()
            return
        self._replace_page(QWidget())
        self._opener.close()
        self._loader.close()

    def _perform(self, spec: actions.Spec) -> None:
        try:
            if spec.name in self._handlers:
                self._handlers[spec.name]()
            elif self.bench and spec.switch:
                self._apply_choices()
            elif self.bench and spec.run:
                spec.run(self.bench)
        except WakelineError as error:
            self.report(error)
        self._refresh()

    def _opened(self, path: Path, opened: tuple[Project, Clip]) -> None:
        if self._show_workbench(*opened, path if project_file.is_project(path) else None):
            remember(path)
            if notes := opened[1].notes:
                self.notice.inform(f"{path.name}: {'; '.join(notes)}")

    def _not_opened(self, path: Path, error: Exception) -> None:
        self.report(error)
        if isinstance(error, library.MissingClipError) and (
            found := dialogs.locate_clip(self, str(error), path.parent)
        ):
            self.open(path, found)

    def _demo_opened(self, opened: tuple[Project, Clip]) -> None:
        if self._show_workbench(*opened, None, is_demo=True):
            self.notice.inform(_DEMO_HINT)

    def _load_weights(self) -> None:
        if path := dialogs.choose_weights(self, self._folder()):
            self.status.showMessage(f"Loading {path.name}…")
            self._loader.submit(partial(examine_weights, path), self._weights_loaded, self.report)

    def _weights_loaded(self, settings: Settings) -> None:
        self.trackers.add(settings)
        self.status.showMessage(f"The next run will use {self.tracker_choice.currentText()}")

    def _warmed_up(self, outcome: tuple[str, str | None]) -> None:
        device, warning = outcome
        self.status.device.setText(f"Device: {device}")
        if warning:
            self.notice.warn(warning)

    def _show_workbench(
        self, project: Project, clip: Clip, path: Path | None, *, is_demo: bool = False
    ) -> bool:
        self.status.clearMessage()
        edited = self.bench.document if self.bench and self.bench.document.has_unsaved_work else None
        # If the edits have just been saved to the very file that was read, what was read is out of date.
        if not self._may_discard() or (edited and path and edited.is_saved_as(path)):
            return False
        bench = Workbench(
            project, clip, path, self.trackers, [self.commands[name] for name in actions.TRANSPORT]
        )
        for failure in (bench.viewer.failed, bench.tracking.failed, bench.canvas.refused):
            failure.connect(self.notice.warn)
        for change in (
            bench.viewer.changed,
            bench.viewer.moved,
            bench.tracking.changed,
            bench.document.history.indexChanged,
        ):
            change.connect(self._refresh)
        bench.told.connect(self.notice.inform)
        self.status.watch(bench)
        self.commands["real_time"].setChecked(is_demo)
        self.notice.hide()
        self._replace_page(bench)
        self._apply_choices()
        bench.canvas.setFocus()
        return True

    def _show_start_page(self) -> None:
        page = StartPage(self.commands, recent_paths())
        page.recent_chosen.connect(self.open)
        self._replace_page(page)

    def _replace_page(self, page: QWidget) -> None:
        if self.bench:
            self.bench.shut_down()
        self.page.hide()
        self.page.deleteLater()
        self.page, self.bench = page, page if isinstance(page, Workbench) else None
        self._layout.addWidget(page, 1)
        self.toolbar.setVisible(self.bench is not None)
        self._refresh()

    def _may_discard(self) -> bool:
        try:
            return self.bench is None or saving.settle(self.bench)
        except WakelineError as error:
            self.report(error)
            return False

    def _apply_choices(self) -> None:
        if bench := self.bench:
            bench.tracking.settings = self.tracker_choice.settings
            for spec in actions.SPECS:
                if spec.switch:
                    spec.switch(bench, self.commands[spec.name].isChecked())

    def _cancel(self) -> None:
        self.notice.hide()
        if self.bench:
            self.bench.canvas.cancel_drag()

    def _folder(self) -> Path:
        return next((path.parent for path in recent_paths()), Path.home())

    def _refresh(self) -> None:
        bench = self.bench
        for spec in actions.SPECS:
            self.commands[spec.name].setEnabled(spec.when is None or (bench is not None and spec.when(bench)))
        if bench is None:
            self.setWindowTitle("Wakeline")
            return
        document = bench.document
        self.setWindowTitle(f"{document.name}{' •' if document.has_unsaved_work else ''} – Wakeline")
        actions.relabel(self.commands["undo"], f"Undo {document.history.undoText()}".strip())
        actions.relabel(self.commands["redo"], f"Redo {document.history.redoText()}".strip())
        actions.relabel(self.commands["play"], *(("Pause", "pause") if bench.is_moving else ("Play", "play")))
        pause = ("Resume Tracking", "play-pause") if bench.tracking.is_paused else ("Pause Tracking", "pause")
        actions.relabel(self.commands["pause"], *pause)
