"""A run's progress, the pointer's place and the device."""

from functools import partial

from PySide6.QtWidgets import QProgressBar, QStatusBar

from wakeline.views import theme
from wakeline.views.workbench import Workbench
from wakeline.workspace.task import FETCHING
from wakeline.workspace.tracking import Tracking


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(220)
        self._pointer, self.device = theme.label(), theme.label("Loading the trackers…")
        for widget in (self.progress, self._pointer, self.device):
            self.addPermanentWidget(widget)
        self.progress.hide()

    def watch(self, bench: Workbench) -> None:
        bench.canvas.pointer_moved.connect(self._pointer.setText)
        bench.destroyed.connect(self._pointer.clear)
        bench.tracking.changed.connect(partial(self._show_progress, bench.tracking))
        bench.finished.connect(self.showMessage)

    def _show_progress(self, tracking: Tracking) -> None:
        done, total, rate = tracking.progress
        done, total = tracking.download or (done, total)
        self.progress.setVisible(tracking.is_active)
        self.progress.setMaximum(total)
        self.progress.setValue(done)
        if not tracking.is_active:
            self.clearMessage()
        elif tracking.download:
            self.showMessage(f"{FETCHING}, this once: {done / 1e6:.0f} of {total / 1e6:.0f} MB")
        elif tracking.is_paused:
            self.showMessage(f"Paused after {done:,} of {total:,} frames")
        else:
            self.showMessage(
                f"Tracking: {done:,} of {total:,} frames, {rate:.{int(rate < 10)}f} a second"
                if done
                else "Starting…"
            )
