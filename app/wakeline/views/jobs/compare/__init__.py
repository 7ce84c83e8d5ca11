"""Compare trackers: with ground truth, with the project's tracks, or with each other."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPushButton

from tracker_core.annotations.track import shade_of
from tracker_core.errors import WakelineError
from tracker_core.evaluation.comparison import Comparison
from tracker_core.evaluation.report import write_report
from wakeline.views.jobs.compare.choices import Choices
from wakeline.views.jobs.compare.plots import ComparisonPlots
from wakeline.views.jobs.score_table import ScoreTable
from wakeline.views.jobs.task_panel import TaskPanel
from wakeline.views.parts import dialogs, layouts
from wakeline.views.picture.canvas import Canvas
from wakeline.views.picture.scenery import Guest
from wakeline.workspace.comparing import compare
from wakeline.workspace.task import Task
from wakeline.workspace.trackers import Trackers
from wakeline.workspace.viewer import Viewer


class ComparePanel(TaskPanel):
    """While it shows, the canvas has each tracker's boxes. The project is never changed."""

    def __init__(self, viewer: Viewer, canvas: Canvas, trackers: Trackers) -> None:
        super().__init__(canvas, "Compare Trackers", "Compare")
        self._viewer, self._canvas = viewer, canvas
        self._guests: list[Guest] = []
        self.comparison: Comparison | None = None
        self.choices, self.table, self.plots = (
            Choices(viewer.document, trackers),
            ScoreTable(),
            ComparisonPlots(len(viewer.document.clip)),
        )
        self.plots.frame_chosen.connect(viewer.seek)
        viewer.moved.connect(self._follow_playhead)
        self.export_button = QPushButton("Export Tables and Plots…")
        self.export_button.setEnabled(False)
        self.export_button.clicked.connect(self._export)
        results = layouts.column(spacing=10)
        results.addWidget(self.table)
        results.addWidget(self.plots, 1)
        both = layouts.row(spacing=18)
        both.addWidget(self.choices)
        both.addLayout(results, 1)
        self.body.addLayout(both)
        self.foot.addWidget(self.export_button)
        self.table.show_scores([])
        self.resize(1080, 640)

    def work(self) -> Callable[[Task], Comparison]:
        return partial(compare, self._viewer.document.project, self.choices.request())

    def show_result(self, comparison: Comparison) -> None:
        self.comparison, scores = comparison, comparison.scores()
        colours = [QColor(shade_of(number)) for number in range(2, len(scores) + 2)]
        self.table.show_scores(scores, colours)
        self.plots.show_comparison(comparison, scores, colours)
        self.export_button.setEnabled(True)
        self.status.setText(f"{len(comparison.truths)} target(s), one pass from each first box")
        self._guests = [
            Guest(QColor(shade_of(0)), each.boxes, is_truth=True) for each in comparison.truths.values()
        ]
        for colour, results in zip(colours, comparison.results.values(), strict=True):
            self._guests += [Guest(colour, each.boxes, is_truth=False) for each in results.values()]
        self._canvas.show_guests(self._guests)

    def showEvent(self, event: object) -> None:
        self._canvas.show_guests(self._guests)

    def hideEvent(self, event: object) -> None:
        self._canvas.show_guests([])

    def _follow_playhead(self) -> None:
        self.plots.playhead.setValue(self._viewer.frame)

    def _export(self) -> None:
        clip = self._viewer.document.project.clip.path
        folder = dialogs.choose_folder(self, Path.home(), "Choose Where the Comparison's Folder Goes")
        if folder is None or self.comparison is None:
            return
        folder /= f"{clip.stem}-comparison"
        try:
            if dialogs.may_replace(self, [folder]):
                write_report(folder, self.comparison.scores())
                self.status.setText(f"Exported to {folder}")
        except WakelineError as error:
            self.notice.warn(str(error))
