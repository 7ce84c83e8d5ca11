"""The same session at the real window over and over, watching what the process holds:
`python -m benchmarks.soak [MINUTES [SECONDS BETWEEN KEYS]]`."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from PySide6.QtWidgets import QApplication

from benchmarks.driving import close_clip, gaps_until, open_in, show_window, trigger
from benchmarks.inputs import Input, make_input
from benchmarks.table import print_table
from wakeline.window import MainWindow

_STRETCHES = 6
_KEYS = (
    "next", "forward", "back", "next_track", "next_doubt", "zoom_to", "fit", "tab_1", "tab_2", "tab_3", "map",
    "steady", "follow", "motion", "move_left", "wider", "undo", "redo", "keyframe", "accept",
)  # fmt: skip


def _session(window: MainWindow, given: Input, out: Path, rng: np.random.Generator, pause: float) -> None:
    def wait(seconds: float) -> None:
        until = time.monotonic() + seconds
        gaps_until(lambda: time.monotonic() > until)

    bench = open_in(window, given.video)
    window.tracker_choice.setCurrentIndex(int(rng.integers(2)))
    for target in given.targets:
        bench.annotator.draw_round(target.box.centre, or_square=True)
    trigger(window, "track")
    for key in rng.choice(_KEYS, 60):
        trigger(window, key)
        wait(pause)
    for name in ("first", "play"):
        window.commands[name].trigger()
    wait(2)
    bench.viewer.hold()
    for name, file in (
        ("save_as", "job.h5"),
        ("export_csv", "job.csv"),
        ("report", "job.html"),
        ("still", "job.png"),
    ):
        trigger(window, name, out / file)
    for name in ("table", "compare", "export", "keys", "present", f"theme_{rng.choice(['light', 'dark'])}"):
        window.commands[name].trigger()
        wait(1)
        for widget in QApplication.topLevelWidgets():
            if widget is not window and widget.isVisible():
                widget.close()
    open_in(window, out / "job.h5")
    close_clip(window)
    wait(0.6)


def _held() -> tuple[float, ...]:
    own = psutil.Process()
    children = sum(child.memory_info().rss for child in own.children())
    return (
        own.memory_info().rss / 1e6,
        children / 1e6,
        own.num_threads(),
        len(own.open_files()),
        len(QApplication.allWidgets()),
    )


def main(minutes: float, pause: float = 0.25) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, rng = Path(scratch), np.random.default_rng(0)
        given, window = make_input(folder, tiles=2, frames=400), show_window(scratch)
        stretches: list[list[tuple[float, ...]]] = [[] for _ in range(_STRETCHES)]
        began = time.monotonic()
        while (share := (time.monotonic() - began) / (60 * minutes)) < 1:
            _session(window, given, folder, rng, pause)
            stretches[int(share * _STRETCHES)].append(held := _held())
            print(f"{share * minutes:.1f} min:", *map(round, held), file=sys.stderr, flush=True)
        window.close()
    rows = [
        [
            f"{minutes * (n + 1) / _STRETCHES:g}",
            str(len(own)),
            *(f"{median(each):.0f}" for each in zip(*own, strict=True)),
        ]
        for n, own in enumerate(stretches)
        if own
    ]
    print_table(
        ["Up to minute", "Sessions", "Memory, MB", "Helpers', MB", "Threads", "Open files", "Widgets"], rows
    )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60, *map(float, sys.argv[2:]))
