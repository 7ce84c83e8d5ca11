"""The real clips, as plain data sets: `NAME/img/` and `NAME/tracks/*.txt`."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from tracker_core.datasets.finding import find_videos
from tracker_core.datasets.reference import Video

_REPEATS = {"airport-public-sv248s-04-000006"}
"""The same vehicle as airport's public-car01, which an average must count once."""


def data_folder(name: str) -> Path:
    folder = Path(os.environ.get("WAKELINE_DATA", "")) / name
    if not folder.is_dir():
        sys.exit(f"Set WAKELINE_DATA to the folder that holds {name}/; see docs/benchmarks.md.")
    return folder


def videos_in(folder: Path) -> list[Video]:
    return [
        replace(video, read=[each for each in video.read() if each.name not in _REPEATS].copy)
        for video in find_videos(folder)
    ]
