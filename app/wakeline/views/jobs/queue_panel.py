"""Tracking, or finding what moves, over a whole folder of clips."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from tracker_core.cores import usable_cores
from tracker_core.errors import WakelineError
from tracker_core.spreading import Workers
from wakeline.views.jobs.task_panel import TaskPanel
from wakeline.views.parts import dialogs, layouts, theme
from wakeline.views.shell.tracker_choice import TrackerChoice
from wakeline.workspace.queueing import Request, Standing, run_queue
from wakeline.workspace.task import Task
from wakeline.workspace.trackers import Trackers

if TYPE_CHECKING:
    from tracker_core.batch import Ending

_INTRODUCTION = (
    "Each clip gets a file of its own. First boxes come from a project saved beside the clip under its name, "
    "or from its groundtruth.txt. You can go on working meanwhile, and what is finished is skipped next time."
)
_KINDS = {"Projects, to review here": ".h5", "CSV": ".csv"}
_SHADES = {"done": "accent", "skipped": "muted", "failed": "red"}


class QueuePanel(TaskPanel):
    opened = Signal(Path)
    """The person wants to see this project."""

    def __init__(self, parent: QWidget, trackers: Trackers) -> None:
        super().__init__(parent, "Track a Folder of Clips", "Start")
        self._rows: dict[str, QTreeWidgetItem] = {}
        self._standing: Standing | None = None
        self._endings: dict[str, Ending] = {}
        self._under_way: set[str] = set()
        self.folder = QLineEdit(
            str(QSettings().value("queue/folder", "", str)), placeholderText="Videos, or folders of frames"
        )
        self.out = QLineEdit(
            str(QSettings().value("queue/out", "", str)), placeholderText="Beside that folder"
        )
        self.job, self.tracker, self.kind = QComboBox(), TrackerChoice(trackers), QComboBox()
        self.job.addItems(["Track from the first boxes", "Find everything that moves"])
        self.kind.addItems(list(_KINDS))
        self.workers = QComboBox()
        self.workers.addItems(["As many as fit", *map(str, range(1, usable_cores() + 1))])
        self.scheduler = QLineEdit(
            placeholderText="Or a Dask scheduler on a trusted network: tcp://host:8786"
        )
        self.scheduler.textChanged.connect(lambda text: self.workers.setDisabled(bool(text.strip())))
        self.clips = QTreeWidget()
        self.clips.setRootIsDecorated(False)
        self.clips.setUniformRowHeights(True)
        self.clips.setHeaderLabels(["Clip", "State", "Notes"])
        self.clips.setColumnWidth(0, 220)
        self.clips.itemActivated.connect(self._open)
        self._lay_out()

    def work(self) -> Callable[[Task], Standing]:
        folder, out = (_path(field.text()) for field in (self.folder, self.out))
        if folder is None:
            raise WakelineError("Choose the folder that holds the clips.")
        QSettings().setValue("queue/folder", self.folder.text())
        QSettings().setValue("queue/out", self.out.text())
        scheduler = self.scheduler.text().strip() or None
        request = Request(
            folder,
            out or folder.parent / f"{folder.name}-tracks",
            self.tracker.settings,
            detect=bool(self.job.currentIndex()),
            suffix=_KINDS[self.kind.currentText()],
            workers=Workers(None if scheduler else self.workers.currentIndex() or None, scheduler),
        )
        return partial(run_queue, request)

    def show_detail(self, standing: Standing) -> None:
        if standing is not self._standing:
            self._standing, self._endings, self._under_way = standing, {}, set()
            self.clips.clear()
            self._rows = {name: QTreeWidgetItem(self.clips, [name, "waiting"]) for name in standing.names}
        shares = standing.shares
        for name in (self._under_way | shares.keys()) & self._rows.keys() - self._endings.keys():
            self._rows[name].setText(1, f"{shares[name]:.0%}" if name in shares else "waiting")
        self._under_way = set(shares)
        for ending in standing.endings[len(self._endings) :]:
            self._endings[ending.name] = ending
            if row := self._rows.get(ending.name):
                row.setText(1, ending.status)
                row.setForeground(1, QColor(getattr(theme.now, _SHADES[ending.status])))
                row.setText(2, "; ".join(ending.notes))
                row.setToolTip(2, theme.plain_tip("\n".join(ending.notes or [str(ending.path)])))

    def show_result(self, standing: Standing) -> None:
        counts = Counter(ending.status for ending in standing.endings)
        summary = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        self.status.setText(
            f"{summary}. Double-click a clip to open its project." if self._projects else f"{summary}."
        )

    @property
    def _projects(self) -> dict[str, Path]:
        endings = self._endings.values()
        return {
            each.name: each.path for each in endings if each.path.suffix == ".h5" and each.status != "failed"
        }

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In the list, Enter opens a clip, and must not also start or stop the queue."""
        if not (self.clips.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _open(self, row: QTreeWidgetItem) -> None:
        if path := self._projects.get(row.text(0)):
            self.opened.emit(path)

    def _lay_out(self) -> None:
        form = QFormLayout(labelAlignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        rows: dict[str, list[QWidget]] = {
            "Clips in": [self.folder, self._chooser(self.folder, "Choose the Folder of Clips")],
            "Results to": [self.out, self.kind, self._chooser(self.out, "Choose Where the Results Go")],
            "Do": [self.job, self.tracker],
            "Workers": [self.workers, self.scheduler],
        }
        for name, widgets in rows.items():
            row = layouts.row(spacing=8)
            for widget in widgets:
                row.addWidget(widget, int(isinstance(widget, QLineEdit)))
            form.addRow(name, row)
        self.body.addWidget(theme.paragraph(_INTRODUCTION, "muted"))
        self.body.addLayout(form)
        self.body.addWidget(self.clips, 1)
        for earlier, later in pairwise([*chain(*rows.values()), self.start_button, self.clips]):
            self.setTabOrder(earlier, later)
        self.folder.setFocus()
        self.resize(820, 560)

    def _chooser(self, field: QLineEdit, title: str) -> QPushButton:
        def choose() -> None:
            if folder := dialogs.choose_folder(self, _path(field.text()) or Path.home(), title):
                field.setText(str(folder))

        button = QPushButton("Choose…", autoDefault=False)
        button.clicked.connect(choose)
        return button


def _path(text: str) -> Path | None:
    """Windows copies a path in quotes."""
    name = text.strip().strip('"')
    return Path(name).expanduser().absolute() if name else None
