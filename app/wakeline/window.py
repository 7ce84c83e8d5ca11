"""The main window: the start page or a workbench, under the menus and the toolbar."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from tracker_core.annotations.journal import Leftover, leftovers, set_aside_unreadable
from tracker_core.errors import WakelineError
from tracker_core.files import path_key, stamp_of
from tracker_core.media.area_cache import clear_cache
from tracker_core.media.memory import return_freed_memory
from tracker_core.notices import ON_THE_CPU, listening
from tracker_core.tracking.settings import Settings
from tracker_core.wording import listed
from wakeline import actions
from wakeline.menus import Commands
from wakeline.views.files import saving
from wakeline.views.jobs.queue_panel import QueuePanel
from wakeline.views.parts import dialogs, layouts, theme
from wakeline.views.parts.notice import Notice
from wakeline.views.shell.start_page import StartPage
from wakeline.views.shell.status_bar import StatusBar
from wakeline.views.shell.tracker_choice import TrackerChoice
from wakeline.workspace import devices
from wakeline.workspace.latest import LatestWorker, message_of
from wakeline.workspace.opening import Opened, open_demo, open_leftover, open_path
from wakeline.workspace.recent import recent_paths, remember
from wakeline.workspace.trackers import Trackers, examine_weights

if TYPE_CHECKING:
    from wakeline.views.workbench import Workbench

_TIDYING_MS = 200
"""By then Qt has deleted a closed clip's widgets."""
_ROOMY = QSize(1440, 880)
_DEMO_HINT = (
    "This scene is rendered, not real imagery. Press Track, and watch the first ship pass under the cloud. "
    "Drag a box round anything else to track it too."
)
_FURTHER_HINT = (
    "Amber on the timeline is where a target was not seen. Press Review to go there, drag any box that is "
    "wrong, and export from the File menu. F1 lists the keys."
)


class MainWindow(QMainWindow):
    _heard = Signal(str)
    """What the core has to say, from whichever thread."""

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._take_its_place()
        self.bench: Workbench | None = None
        self._unreadable = ""
        """A warning about damaged journals, which the first clip to open must not hide."""
        self.notice, self.status = Notice(), StatusBar()
        self.commands = Commands(self, self._perform)
        self.trackers = Trackers(self)
        self.tracker_choice = TrackerChoice(self.trackers)
        self.tracker_choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tracker_choice.setToolTip("The tracker for the next run")
        self.tracker_choice.setCurrentText(str(QSettings().value("tracker", "", str)))
        self.tracker_choice.currentIndexChanged.connect(self._apply_choices)
        self.toolbar = self.commands.build_toolbar(self.tracker_choice)
        self.setStatusBar(self.status)
        self.setCentralWidget(QWidget())
        self._layout = layouts.column(self.centralWidget(), spacing=0)
        self._layout.addWidget(self.notice)
        self.page: QWidget = QWidget()
        self._opener, self._loader, self._warmer = (LatestWorker(self) for _ in range(3))
        self._handlers: dict[str, Callable[[], object]] = {
            "open": lambda: self.open(dialogs.choose_file(self, self._folder())),
            "open_folder": lambda: self.open(dialogs.choose_folder(self, self._folder())),
            "demo": lambda: self._opener.submit(open_demo, self._demo_opened, self.report),
            "guided_demo": lambda: self._opener.submit(open_demo, self._guide, self.report),
            "close_clip": lambda: self._show_start_page() if self._may_discard() else None,
            "weights": self._load_weights,
            "keys": lambda: self.commands.key_list().show(),
            "clear_cache": lambda: self.status.showMessage(f"Freed {clear_cache() / 1e6:,.0f} MB"),
            "queue": lambda: self.queue.present(),
            "tracker": self.tracker_choice.showPopup,
            "device": lambda: self.status.device.showPopup() if self.status.device.isEnabled() else None,
            "about": lambda: dialogs.about(self),
            **{f"theme_{name}": partial(theme.choose, name) for name in theme.SCHEMES},
            "quit": self.close,
            "cancel": self._cancel,
            "full_screen": lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen),
        }
        self.status.device.chosen.connect(self._switch_device)
        self._heard.connect(self._pass_on)
        self._listening = ExitStack()
        self._listening.enter_context(listening(self._heard.emit))
        self._show_start_page()

    @cached_property
    def queue(self) -> QueuePanel:
        panel = QueuePanel(self, self.trackers)
        panel.opened.connect(self.open)
        return panel

    def warm_up(self) -> None:
        # OpenCV's idle threads spin on cores that the window needs, and every picture has a worker anyway.
        cv2.setNumThreads(1)
        # A tracker is mostly Python, and each of the window's calls into Qt may have to wait its turn.
        sys.setswitchinterval(0.0005)
        self._loader.submit(partial(import_module, "wakeline.views.workbench"), lambda _: None, self.report)
        self._warmer.submit(devices.warm_up, self._warmed_up, self._device_failed)

    def open(self, path: Path | None) -> None:
        """In the background. Whatever is open stays so until the new clip has proved readable."""
        if path is None:
            return
        leftover = next((each for each in leftovers() if path_key(each.source) == path_key(path)), None)
        if not (leftover and self.offer(leftover)):
            self.status.showMessage(f"Opening {path.name}…")
            self._opener.submit(partial(open_path, path), self._opened, self.report)

    def offer(self, leftover: Leftover) -> bool:
        """Whether the person takes back the work that a crash left."""
        answer = dialogs.should_restore(self, leftover)
        if answer:
            self._opener.submit(partial(open_leftover, leftover), self._opened, self.report)
        elif answer is not None:
            leftover.discard()
            if self.bench is None:
                self._show_start_page()
        return bool(answer)

    def begin(self, path: Path | None) -> None:
        """With what was named on the command line; else with the work that a crash left, if any."""
        if unreadable := set_aside_unreadable():
            self._unreadable = f"Unsaved work is too damaged to restore. It is kept in {listed(unreadable)}."
            self.notice.warn(self._unreadable)
        if path:
            self.open(path)
        elif left := leftovers():
            self.offer(left[0])

    def report(self, error: BaseException) -> None:
        self.status.clearMessage()
        self.notice.warn(message_of(error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        if self.bench and path.suffix.lower() in dialogs.ANNOTATION_SUFFIXES:
            self.bench.import_from(path)
        else:
            self.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        queues = [panel for panel in self.findChildren(QueuePanel) if panel.task]
        if (queues and not dialogs.may_stop_queue(self)) or not self._may_discard():
            event.ignore()
            return
        for panel in queues:
            panel.shut_down()
        self._replace_page(QWidget())
        QSettings().setValue("layout/window", self.saveGeometry())
        QSettings().setValue("tracker", self.tracker_choice.currentText())
        for part in (self._opener, self._loader, self._warmer, self._listening):
            part.close()

    def _take_its_place(self) -> None:
        """Where it was last time. On a laptop's screen it begins maximised."""
        room = self.screen().availableSize() * 0.92
        self.resize(_ROOMY.boundedTo(room))
        if isinstance(geometry := QSettings().value("layout/window"), QByteArray):
            self.restoreGeometry(geometry)
        elif self.size() != _ROOMY and QApplication.platformName() != "offscreen":
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _perform(self, spec: actions.Spec) -> None:
        try:
            if spec.name in self._handlers:
                self._handlers[spec.name]()
            elif self.bench and spec.switch:
                self.commands.remember_switch(spec.name)
                self._apply_choices()
            elif self.bench and spec.run:
                spec.run(self.bench)
        except WakelineError as error:
            self.report(error)
        self._refresh()

    def _opened(self, opened: Opened) -> None:
        if not (bench := self._show_workbench(opened)):
            return
        remember(path := opened.path or opened.clip.path)
        notes = [f"{path.name}: {'; '.join(opened.clip.notes)}."] if opened.clip.notes else []
        if text := " ".join(filter(None, [*notes, bench.keeper.warning, self._unreadable])):
            has_lost_work = self._unreadable or (opened.leftover and opened.leftover.losses)
            show = self.notice.warn if has_lost_work else self.notice.inform
            show(text)
        self._unreadable = ""
        if opened.clip.is_missing:
            saving.relink(bench, f"{notes[0]} Without it you can still edit and export the tracks.")

    def _demo_opened(self, opened: Opened) -> None:
        if bench := self._show_workbench(opened, is_demo=True):
            self.notice.inform(_DEMO_HINT)
            bench.tracking.ended.connect(self._hint_further)

    def _hint_further(self) -> None:
        if self.notice.text == _DEMO_HINT:
            self.notice.inform(_FURTHER_HINT)

    def _guide(self, opened: Opened) -> None:
        if bench := self._show_workbench(opened, is_demo=True):
            bench.present(guided=True)

    def _load_weights(self) -> None:
        if path := dialogs.choose_weights(self, self._folder()):
            self.status.showMessage(f"Loading {path.name}…")
            self._loader.submit(partial(examine_weights, path), self._weights_loaded, self.report)

    def _weights_loaded(self, settings: Settings) -> None:
        self.trackers.add(settings)
        self.status.showMessage(f"The next run will use {self.tracker_choice.currentText()}")

    def _switch_device(self, name: str) -> None:
        self._warmer.submit(partial(devices.switch_to, name), self._warmed_up, self._device_failed)

    def _device_failed(self, error: Exception) -> None:
        self.report(error)
        self._warmer.submit(partial(devices.switch_to, "cpu"), self._warmed_up, self.report)

    def _warmed_up(self, found: devices.Devices) -> None:
        self.status.device.show_devices(found)
        if found.warning:
            self.notice.warn(found.warning)

    def _pass_on(self, message: str) -> None:
        self.notice.warn(message)
        if message.endswith(ON_THE_CPU):
            self.status.device.show_in_use("cpu")

    def _show_workbench(self, opened: Opened, *, is_demo: bool = False) -> Workbench | None:
        from wakeline.views.workbench import Workbench  # Its plots are slow to load.

        self.status.clearMessage()
        if not self._may_discard():
            return None
        # If the edits have just been saved to the very file that was read, what was read is out of date.
        if (
            self.bench
            and opened.path
            and self.bench.keeper.holds(opened.path)
            and opened.stamp != stamp_of(opened.path)
        ):
            return None
        self._replace_page(QWidget())  # It lets go of its file, which may be the same one.
        bench = Workbench(opened, self.trackers, [self.commands[name] for name in actions.TRANSPORT])
        bench.failed.connect(self.notice.warn)
        bench.changed.connect(self._refresh)
        bench.told.connect(self.notice.inform)
        self.status.watch(bench)
        self.commands["real_time"].setChecked(is_demo)
        self.notice.hide()
        self._replace_page(bench, bench)
        self._apply_choices()
        bench.canvas.setFocus()
        return bench

    def _show_start_page(self) -> None:
        page = StartPage(self.commands, recent_paths(), leftovers())
        page.leftover_chosen.connect(self.offer)
        page.recent_chosen.connect(self.open)
        self._replace_page(page)
        page.setFocus()

    def _replace_page(self, page: QWidget, bench: Workbench | None = None) -> None:
        if self.bench:
            self.bench.shut_down()
            QTimer.singleShot(_TIDYING_MS, _tidy_up)
        self.page.hide()
        self.page.deleteLater()
        self.page, self.bench = page, bench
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
            self.commands.apply_switches(bench)

    def _cancel(self) -> None:
        self.notice.hide()
        if self.bench:
            self.bench.cancel()

    def _folder(self) -> Path:
        return next((path.parent for path in recent_paths()), Path.home())

    def _refresh(self) -> None:
        self.commands.refresh(bench := self.bench)
        name = f"{bench.keeper.name}{' •' if bench.document.has_unsaved_work else ''} – " if bench else ""
        self.setWindowTitle(f"{name}Wakeline")


def _tidy_up() -> None:
    """A workbench is one great cycle, and Python counts objects, not the frames that they hold."""
    gc.collect()
    return_freed_memory()
