"""The progress of background work, the pointer's place and the device."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QProgressBar, QStatusBar

from wakeline.views.parts import theme
from wakeline.views.shell.device_choice import DeviceChoice
from wakeline.workspace.task import FETCHING

if TYPE_CHECKING:
    from wakeline.views.workbench import Workbench


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(220)
        self._pointer, self.device = theme.label(), DeviceChoice()
        for widget in (self.progress, self._pointer, self.device):
            self.addPermanentWidget(widget)
        self.progress.hide()

    def watch(self, bench: Workbench) -> None:
        bench.canvas.pointer_moved.connect(self._pointer.setText)
        bench.destroyed.connect(self._pointer.clear)
        bench.destroyed.connect(self.progress.hide)
        for work in (bench.tracking, bench.repairs, bench.chores, bench.areas):
            work.changed.connect(partial(self._show_progress, bench))
        bench.finished.connect(self.showMessage)

    def _show_progress(self, bench: Workbench) -> None:
        if progress := _progress(bench):
            text, done, total = progress
            self.progress.setMaximum(total)
            self.progress.setValue(done)
            self.showMessage(text)
        elif not self.progress.isHidden():
            self.clearMessage()
        self.progress.setVisible(progress is not None)


def _progress(bench: Workbench) -> tuple[str, int, int] | None:
    tracking = bench.tracking
    if not tracking.is_active:
        task = bench.chores.task or bench.repairs.task or bench.areas.task
        return (f"{task.progress[0]}…", *task.progress[1:]) if task else None
    if tracking.download:
        done, total = tracking.download
        return f"{FETCHING}, this once: {done / 1e6:.0f} of {total / 1e6:.0f} MB", done, total
    done, total, rate = tracking.progress
    if tracking.is_paused:
        return f"Paused after {done:,} of {total:,} frames", done, total
    text = (
        f"Tracking: {done:,} of {total:,} frames, {rate:.{int(rate < 10)}f} a second" if done else "Starting…"
    )
    return text, done, total
