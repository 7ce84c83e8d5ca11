"""Kills the real window at random moments while it edits, tracks and saves: `python -m benchmarks.kills N`.

Each life begins by restoring what the last one left. It needs `fork`, to spare each life the start-up.
"""

import hashlib
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from PySide6.QtCore import QTimer

from benchmarks.driving import gaps_until, show_window
from tracker_core import Box, WakelineError
from tracker_core.annotations.journal import leftovers
from tracker_core.annotations.project_file import load_project
from tracker_core.annotations.track import Track
from tracker_core.geometry import RotatedBox
from tracker_core.tracking import engine, replay  # noqa: F401  # Loaded once, before any fork.
from wakeline.views.parts import dialogs
from wakeline.views.workbench import Workbench
from wakeline_resources import DEMO_CLIP

_MOST_TRACKS = 12


class Death(NamedTuple):
    doing: str
    lost_seconds: float
    """The age of the oldest change that is gone."""


def kill_repeatedly(folder: Path, times: int, seed: int = 0) -> list[Death]:
    os.environ.update(WAKELINE_STATE=str(folder), QT_QPA_PLATFORM="offscreen")
    rng, deaths, path = random.Random(seed), [], folder / "job.h5"
    for life in range(times):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            _live(folder, path, writing, random.Random(f"{seed} {life}"))
        os.close(writing)
        with os.fdopen(reading) as pipe:
            first = pipe.readline()
            time.sleep(rng.uniform(0.05, 2))
            killed = time.monotonic()
            os.kill(child, signal.SIGKILL)
            if os.waitpid(child, 0)[1] != signal.SIGKILL:
                raise RuntimeError("the window ended before it was killed")
            log = [line.split() for line in (first, *pipe)]
        saved, left = load_project(path).tracks if path.exists() else {}, leftovers()
        kept = _digest(left[0].restore().tracks if left else saved)
        newest = max(number for number, (_, digest, _) in enumerate(log) if digest == kept)
        deaths.append(
            Death(log[-1][2], max(killed - float(log[newest + 1][0]), 0) if log[newest + 1 :] else 0)
        )
    return deaths


def _digest(tracks: Mapping[int, Track]) -> str:
    parts = (f"{track.id} {track.reviewed}".encode() + track.rows.tobytes() for track in tracks.values())
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _live(folder: Path, path: Path, pipe: int, rng: random.Random) -> NoReturn:
    try:
        window = show_window(str(folder))
        dialogs.should_restore = lambda parent, leftover: True
        window.begin(None if leftovers() else path if path.exists() else DEMO_CLIP)
        gaps_until(lambda: window.bench and window.bench.viewer.picture)
        bench = window.bench
        assert bench

        def log(doing: str = "") -> None:
            doing = doing or ("tracking" if bench.is_busy else "editing")
            os.write(pipe, f"{time.monotonic()} {_digest(bench.document.tracks)} {doing}\n".encode())

        def save() -> None:
            log("saving")
            bench.keeper.save(path)
            log()

        # Some lives only edit, some track as well, and some save all the time.
        tracks, saves = rng.random() < 0.5, rng.choice([0, 0, 0.05, 0.9])
        bench.repairs.enabled = tracks
        log()
        bench.document.changed.connect(log)
        timer = QTimer(interval=0 if saves > 0.5 else 15)
        timer.timeout.connect(lambda: save() if rng.random() < saves else _act(bench, rng, tracks))
        timer.start()
        gaps_until(lambda: False)
    finally:
        os._exit(1)


def _act(bench: Workbench, rng: random.Random, tracks: bool) -> None:
    edit, ids = bench.annotator, list(bench.document.tracks)
    shape = RotatedBox(Box(rng.uniform(0, 900), rng.uniform(0, 600), 20, 12))
    with suppress(WakelineError):
        if len(ids) < 2:
            edit.draw(shape)
            return
        bench.roster.select(rng.choice(ids))
        choices = [
            edit.delete_tracks if len(ids) > _MOST_TRACKS else lambda: edit.draw(shape),
            lambda: edit.draw(shape, rng.choice(ids)),
            lambda: edit.nudge(dx=0.25),
            lambda: edit.toggle("reviewed"),
            edit.interpolate,
            bench.tracking.start if tracks else bench.undo,
            lambda: bench.viewer.seek(rng.randrange(100)),
        ]
        rng.choice(choices)()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = kill_repeatedly(Path(scratch), int(sys.argv[1]))
    for activity in sorted({death.doing for death in results}):
        losses = [death.lost_seconds for death in results if death.doing == activity]
        print(f"| {activity} | {len(losses)} | {max(losses):.2f} s |")
