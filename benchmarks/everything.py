"""Each feature through the library, the command line and the window, on a small clip and a large one:
`python -m benchmarks.everything FOLDER [FEATURE...]`. The clips are made in FOLDER, and kept."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtCore import Qt

import tracker_core as library
from benchmarks.driving import close_clip, gaps_until, open_in, settle, show_window, trigger
from benchmarks.inputs import Input, make_input
from benchmarks.table import print_table
from tracker_core.annotations.project import Project
from tracker_core.media.clip import Clip
from wakeline.views.files.importing import ImportDialog
from wakeline.views.jobs.task_panel import TaskPanel
from wakeline.window import MainWindow

_SIZES = {"small": (1, 100), "large": (4, 1000)}
"""Tiles and frames. The large one has ten times the pixels, and the boxes, of the usual Jilin-1 clip."""
_AREA = library.Box(40, 70, 220, 240)
_WAKELINE = [str(Path(sys.executable).with_name("wakeline"))]
_UNTIL_SHOWN = (
    "import os, sys, wakeline.cli, wakeline.window as w; w.MainWindow.paintEvent = lambda *_: os._exit(0);"
    "wakeline.cli.main([])"
)


@dataclass(frozen=True)
class _Feature:
    in_library: Callable[[], object] | None
    command: list[object] | None
    in_window: Callable[[], np.ndarray] | None = None
    """Returns the gaps in the event loop."""
    opens: Path | None = None
    """What the window has open before the clock starts."""


def _features(given: Input, out: Path, window: MainWindow) -> dict[str, _Feature]:
    video, truth, first = given.video, given.truth, given.video.with_suffix(".h5")
    boxes, xml = [f"--box={target.box}" for target in given.targets], truth.with_suffix(".xml")
    library.export(*library.open_project(truth), xml)
    middle = len(library.open_clip(video)) // 2 - 1

    def opened() -> tuple[Project, Clip]:
        return library.open_project(truth)

    def tracked(count: int | None) -> None:
        clip = library.open_clip(video)
        library.export(library.track(clip, given.targets[:count]), clip, out / "a.csv")

    def shown() -> np.ndarray:
        window.open(truth)
        return settle(window)

    def seek() -> np.ndarray:
        assert window.bench
        window.bench.viewer.seek(middle)
        return settle(window)

    def imported() -> np.ndarray:
        assert window.bench
        window.bench.import_from(xml)
        (dialog,) = window.bench.findChildren(ImportDialog)
        gaps = gaps_until(dialog.button.isEnabled)
        dialog.button.click()
        return gaps

    def cropped() -> np.ndarray:
        assert window.bench
        window.bench.mark_area(_AREA)
        return trigger(window, "save_area", out / "area")

    def measured() -> np.ndarray:
        assert window.bench
        window.commands["table"].trigger()
        return gaps_until(window.bench.survey_table.tracks.topLevelItemCount)

    def carried_out(panel: TaskPanel) -> np.ndarray:
        panel.start_button.click()
        return gaps_until(lambda: panel.task is None)

    def compared() -> np.ndarray:
        assert window.bench
        window.bench.compare_panel.choices.list.item(1).setCheckState(Qt.CheckState.Unchecked)
        return carried_out(window.bench.compare_panel)

    def queued() -> np.ndarray:
        window.queue.folder.setText(str(given.folder))
        window.queue.out.setText(str(out))
        gaps = carried_out(window.queue)
        window.queue.hide()
        return gaps

    def act(name: str, file: str = "") -> Callable[[], np.ndarray]:
        return lambda: trigger(window, name, out / file)

    # fmt: off
    return {
        "open": _Feature(lambda: opened()[1].frame(0), ["info", truth], shown),
        "frame": _Feature(lambda: library.open_clip(video).frame(middle),
                          ["frame", video, middle, "--out", out / "a.png"], seek, truth),
        "track-one": _Feature(lambda: tracked(1), ["track", video, boxes[0], "--out", out / "a.csv"],
                              act("track_selected"), first),
        "track-all": _Feature(lambda: tracked(None), ["track", video, *boxes, "--out", out / "a.csv"],
                              act("track"), first),
        "detect": _Feature(lambda: library.detect(library.open_clip(video)),
                           ["detect", video, "--out", out / "a.csv"], act("detect"), video),
        "save": _Feature(lambda: library.export(*opened(), out / "a.h5"), ["convert", truth, out / "a.h5"],
                         act("save_as", "a.h5"), truth),
        "export": _Feature(lambda: library.export(*opened(), out / "a.csv"),
                           ["convert", truth, out / "a.csv"], act("export_csv", "a.csv"), truth),
        "import": _Feature(lambda: library.load(xml), ["convert", xml, out / "a.h5"], imported, video),
        "crop": _Feature(lambda: library.save_area(*opened(), _AREA, out / "area"),
                         ["crop", truth, f"--area={_AREA}", "--out", out / "area"], cropped, truth),
        "measure": _Feature(lambda: library.Survey(*opened()).all(),
                            ["convert", truth, out / "a.csv", "--gsd=1"], measured, truth),
        "report": _Feature(lambda: library.report(*opened(), out / "a.html"),
                           ["report", truth, "--out", out / "a.html"], act("report", "a.html"), truth),
        "render": _Feature(lambda: library.render(*opened(), out / "a.mp4", library.Look(inset=1)),
                           ["render", truth, "--out", out / "a.mp4"], act("render", "a.mp4"), truth),
        "score": _Feature(None, ["score", truth, truth]),
        "evaluate": _Feature(None, ["evaluate", truth], compared, truth),
        "train": _Feature(None, ["train", "--data", truth, "--steps=20", "--out", out / "a.safetensors"]),
        "batch": _Feature(lambda: list(library.Batch(given.folder, out).run()),
                          ["batch", given.folder, "--out", out], queued),
    }
    # fmt: on


def _row(feature: _Feature, out: Path, window: MainWindow) -> list[str]:
    def timed(work: Callable[[], object] | None) -> tuple[str, object]:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        began = time.perf_counter()
        result = work and work()
        return f"{time.perf_counter() - began:.2f}" if work else "", result

    command = feature.command and partial(_run, [*_WAKELINE, *map(str, feature.command)])
    cells = [timed(feature.in_library)[0], timed(command or None)[0]]
    if feature.opens:
        open_in(window, feature.opens)
    seconds, gaps = timed(feature.in_window)
    if window.notice.text and window.notice.property("error"):
        sys.exit(window.notice.text)
    close_clip(window)
    return [*cells, seconds + (f" ({gaps.max():.0f})" if isinstance(gaps, np.ndarray) else "")]


def _run(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def main(folder: Path, wanted: list[str]) -> None:
    window = show_window(str(folder / "state"))
    if not wanted or "start" in wanted:
        starts = {
            "`wakeline --help`": [*_WAKELINE, "--help"],
            "The window": [sys.executable, "-c", _UNTIL_SHOWN],
        }
        times = {name: median(_run(command) for _ in range(5)) for name, command in starts.items()}
        print_table(["Start", "Seconds"], [[name, f"{seconds:.2f}"] for name, seconds in times.items()])
    rows: dict[str, list[str]] = {}
    for size, (tiles, frames) in _SIZES.items():
        out = folder / size / "out"
        for name, feature in _features(make_input(folder / size, tiles, frames), out, window).items():
            if not wanted or name in wanted:
                rows.setdefault(name, [name]).extend(_row(feature, out, window))
                print(*rows[name], file=sys.stderr, flush=True)
    window.close()
    ways = "library", "command", "window"
    print_table(
        ["Seconds", *(f"{size.capitalize()}: {way}" for size in _SIZES for way in ways)], rows.values()
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
