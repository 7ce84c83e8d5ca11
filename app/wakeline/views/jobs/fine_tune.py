"""Fine-tune on my annotations."""

from collections.abc import Callable
from functools import partial

import pyqtgraph as pg
from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from tracker_core.training.history import History
from wakeline.views.jobs.score_table import ScoreTable
from wakeline.views.jobs.task_panel import TaskPanel
from wakeline.views.parts import layouts, theme
from wakeline.views.parts.plot import Plot
from wakeline.views.shell.tracker_choice import TrackerChoice
from wakeline.workspace.document import Document
from wakeline.workspace.fine_tuning import Tuned, fine_tune
from wakeline.workspace.task import Task
from wakeline.workspace.trackers import Trackers

_EFFORTS = {"Brief": 0.1, "Usual": 1.0, "Thorough": 4.0}
_INTRODUCTION = (
    "Learns this project's targets from their manual and tracked boxes, so correct those first. One track in "
    "four is held out, and the tracker is scored on it before and after. You can go on working meanwhile, "
    "and a run that you stop goes on from there next time."
)
_CAVEAT = "A track that this tracker made itself, and that nobody corrected, favours “before”."
_NOISE = 0.01


class FineTunePanel(TaskPanel):
    def __init__(self, parent: QWidget, document: Document, trackers: Trackers) -> None:
        super().__init__(parent, "Fine-tune on My Annotations", "Fine-tune")
        self._document, self._trackers = document, trackers
        self._tuned: Tuned | None = None
        self.choice, self.effort = TrackerChoice(trackers), QComboBox()
        self.effort.addItems(list(_EFFORTS))
        self.effort.setCurrentText("Usual")
        choices = layouts.row(spacing=8)
        for widget in (theme.label("Begin from"), self.choice, theme.label("   Length"), self.effort):
            choices.addWidget(widget)
        choices.addStretch()
        plot = Plot("Step")
        plot.addLegend(offset=(-10, 6), labelTextColor=theme.now.faint)
        self.training = plot.add_line(pg.PlotDataItem(name="Training", antialias=True), "accent", width=1.5)
        dots = pg.PlotDataItem(
            name="Held out", symbol="o", symbolSize=6, symbolBrush=theme.now.amber, symbolPen=None
        )
        self.held_out = plot.add_line(dots, "amber")
        self.table, self.verdict = ScoreTable(), theme.paragraph()
        self.use_button = QPushButton("Use This Tracker")
        self.use_button.clicked.connect(self._use)
        self.body.addWidget(theme.paragraph(_INTRODUCTION, "muted"))
        self.body.addLayout(choices)
        self.body.addWidget(theme.label("LOSS", "heading"))
        self.body.addWidget(plot, 1)
        self.body.addWidget(self.table)
        self.body.addWidget(self.verdict)
        self.foot.addWidget(self.use_button)
        self._offer(None)
        self.resize(760, 560)

    def work(self) -> Callable[[Task], Tuned]:
        self._offer(None)
        self.show_detail(History())
        effort = _EFFORTS[self.effort.currentText()]
        return partial(fine_tune, self._document.project, self.choice.settings, effort)

    def show_detail(self, history: History) -> None:
        self.training.setData(*history.smoothed())
        held_out = history.held_out_losses.copy()
        self.held_out.setData(list(held_out), list(held_out.values()))

    def show_result(self, tuned: Tuned) -> None:
        self.table.show_scores(tuned.trial)
        if tuned.trial:
            before, after = (scores.summary()["success_auc"] for scores in tuned.trial)
            verdict = (
                "about the same" if abs(after - before) <= _NOISE else "better" if after > before else "worse"
            )
            count = len(tuned.trial[0].sequences)
            self.verdict.setText(f"On {count} held-out track(s) it is {verdict} after fine-tuning. {_CAVEAT}")
        self._offer(tuned)

    def _offer(self, tuned: Tuned | None) -> None:
        self._tuned = tuned
        self.use_button.setEnabled(tuned is not None)
        for widget in (self.table, self.verdict):
            widget.setVisible(tuned is not None and bool(tuned.trial))

    def _use(self) -> None:
        if self._tuned:
            self._trackers.add(self._tuned.settings)
            self.hide()
