"""Import and export of 100,000 and of 1,000,000 boxes, in each format: `python -m benchmarks.exchange
[FORMAT...]`."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.table import print_table
from tracker_core import State, export, load
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.rows import new_rows
from tracker_core.annotations.track import Track
from tracker_core.formats import maps
from tracker_core.formats.catalogue import FORMATS

_TRACKS, _SIZE = 500, (12000, 5000)


def _project(frames: int) -> Project:
    rng, tracks = np.random.default_rng(0), {}
    for number in range(1, _TRACKS + 1):
        places = (
            np.multiply(divmod(number, 20), (400, 200)) + 300 + rng.normal(0, 0.3, (frames, 2)).cumsum(axis=0)
        )
        rows = new_rows(
            np.arange(frames), np.hstack([places, rng.uniform(8, 12, (frames, 2))]), State.TRACKED
        )
        rows["score"] = rng.uniform(0.5, 1, frames)
        tracks[number] = Track(number, "ship", rows)
    return Project(ClipFacts(Path("clip"), frames, *_SIZE), tracks, fps=25)


def main(names: list[str]) -> None:
    projects, rows = [_project(200), _project(2000)], []
    for name in names or [name for name, kind in FORMATS.items() if kind not in maps.FORMATS]:
        figures = []
        for project in projects:
            with tempfile.TemporaryDirectory() as folder:
                began = time.perf_counter()
                export(project, None, folder, name)
                written = time.perf_counter()
                tracks = load(folder, name, size=_SIZE)[0].tracks
                figures.append((written - began, time.perf_counter() - written))
            assert sum(len(track.rows) for track in tracks.values()) == _TRACKS * project.clip.frames
        rows.append(
            [
                f"`{name}`",
                *(f"{large:.1f} s ({large / small:.0f}×)" for small, large in zip(*figures, strict=True)),
            ]
        )
    print_table(["Format", "Export", "Import"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
