"""Gaps in the real window's event loop while it tracks, with the inspector and every overlay on."""

import os
import tempfile
import time
from collections.abc import Callable
from itertools import product

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.cases import Case
from benchmarks.data import data_folder, videos_in
from tracker_core.tracking.settings import TRACKERS
from wakeline.views.theme import apply_theme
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


def main() -> None:
    print("| Clip | Tracker | Targets | First box | Frames/s | Gaps under 50 ms | 99% | Longest |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        window = show_window(scratch)
        window.commands["map"].setChecked(True)
        for video, tracker, many in product(videos_in(data_folder("satellite")), TRACKERS, (False, True)):
            window.open(video.read()[0].frames.path)
            gaps_until(lambda: window.bench and window.bench.viewer.picture)
            bench = window.bench
            assert bench
            bench.document.edit("Remove any ground truth", dict.fromkeys(bench.document.tracks))
            targets = Case.of(video).targets
            boxes = [target.box for target in targets if target.first <= 1][: None if many else 1]
            for box in boxes:
                bench.roster.select(bench.document.add_track(0, box))
            window.tracker_choice.setCurrentIndex(TRACKERS.index(tracker))
            pressed = time.perf_counter()
            window.commands["track"].trigger()
            gaps_until(
                lambda: window.bench and any(len(t.rows) > 1 for t in window.bench.document.tracks.values())
            )
            first_box = time.perf_counter() - pressed
            gaps = gaps_until(lambda: window.bench and not window.bench.tracking.is_active)
            rate = len(bench.document.clip) / (time.perf_counter() - pressed)
            row = f"{video.name} | `{tracker}` | {len(boxes)} | {1000 * first_box:.0f} ms | {rate:.0f}"
            figures = f"{np.mean(gaps < 50):.1%} | {np.percentile(gaps, 99):.0f} ms | {gaps.max():.0f} ms"
            print(
                f"| {row} | {figures} |",
                flush=True,
            )
            bench.document.history.setClean()
            window.commands["close_clip"].trigger()
        window.close()


if __name__ == "__main__":
    main()
