"""Showing the real window, and running its event loop from a script."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from wakeline.views.parts.theme import apply_theme
from wakeline.views.workbench import Workbench
from wakeline.window import MainWindow


def gaps_until(done: Callable[[], object]) -> np.ndarray:
    """Run the event loop, and return the milliseconds between the ticks of a 2 ms timer."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        if done():
            loop.quit()

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return np.diff(ticks) * 1000


def show_window(settings_folder: str) -> MainWindow:
    """With the trackers loaded, and settings that are not the user's."""
    os.environ["WAKELINE_STATE"] = settings_folder
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings_folder)
    apply_theme(QApplication([]))
    window = MainWindow()
    window.show()
    window.warm_up()
    gaps_until(window.status.device.isEnabled)
    return window


def settle(window: MainWindow) -> np.ndarray:
    """Until the work under way is done, and the frame that was asked for is on show."""

    def is_settled() -> bool:
        bench = window.bench
        viewer = bench and bench.viewer
        return bool(
            bench and viewer and not bench.is_busy and viewer.picture and viewer.picture.index == viewer.frame
        )

    return gaps_until(is_settled)


def open_in(window: MainWindow, path: Path) -> Workbench:
    """Whatever is unsaved is dropped."""
    close_clip(window)
    window.open(path)
    settle(window)
    assert window.bench
    return window.bench


def close_clip(window: MainWindow) -> None:
    if window.bench:
        window.bench.stop()
        window.bench.document.history.setClean()
        window.commands["close_clip"].trigger()


def trigger(window: MainWindow, name: str, answer: Path | None = None) -> np.ndarray:
    """An action, to its end. `answer` goes to its file dialog."""
    with patch.object(QFileDialog, "getSaveFileName", return_value=(str(answer), "")):
        window.commands[name].trigger()
    return settle(window)
