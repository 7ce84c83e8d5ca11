"""Gaps in the real window's event loop while it tracks, with the inspector and every overlay on."""

import tempfile
import time
from itertools import product

import numpy as np

from benchmarks.cases import Case
from benchmarks.data import data_folder, videos_in
from benchmarks.driving import close_clip, gaps_until, open_in, settle, show_window
from benchmarks.table import print_table
from tracker_core.datasets.reference import Video
from tracker_core.tracking.settings import TRACKERS
from wakeline.window import MainWindow


def _row(window: MainWindow, video: Video, tracker: str, many: bool) -> list[str]:
    bench = open_in(window, video.read()[0].frames.path)
    bench.document.edit("Remove any ground truth", dict.fromkeys(bench.document.tracks))
    boxes = [target.box for target in Case.of(video).targets if target.first <= 1][: None if many else 1]
    for box in boxes:
        bench.roster.select(bench.document.add_track(0, box))
    window.tracker_choice.setCurrentIndex(TRACKERS.index(tracker))
    pressed = time.perf_counter()
    window.commands["track"].trigger()
    gaps_until(lambda: any(len(track.rows) > 1 for track in bench.document.tracks.values()))
    first_box, gaps = time.perf_counter() - pressed, settle(window)
    rate = len(bench.document.clip) / (time.perf_counter() - pressed)
    figures = f"{np.mean(gaps < 50):.1%}", f"{np.percentile(gaps, 99):.0f} ms", f"{gaps.max():.0f} ms"
    return [
        video.name,
        f"`{tracker}`",
        str(len(boxes)),
        f"{1000 * first_box:.0f} ms",
        f"{rate:.0f}",
        *figures,
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        window = show_window(scratch)
        window.commands["map"].setChecked(True)
        rows = [
            _row(window, *each)
            for each in product(videos_in(data_folder("satellite")), TRACKERS, (False, True))
        ]
        close_clip(window)
        window.close()
    print_table(
        ["Clip", "Tracker", "Targets", "First box", "Frames/s", "Gaps under 50 ms", "99%", "Longest"], rows
    )


if __name__ == "__main__":
    main()
