"""Wakeline's trackers and their peers behind one function."""

import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.data import data_folder
from tracker_core import Settings, Target, track
from tracker_core.annotations.series import Series
from tracker_core.media.in_memory import MemoryClip
from tracker_core.tracking.settings import TRACKERS

PEERS = ("CSRT", "KCF", "NanoTrack", "ViTTrack")
_ENVIRONMENT = Path(__file__).parents[1] / ".venv-peers"


class Results(NamedTuple):
    series: list[Series]
    seconds: float
    flags: list[np.ndarray]
    """For each target and frame. The peers flag nothing."""


def run(name: str, clip: MemoryClip, targets: Sequence[Target], threads: int = 1) -> Results:
    """`threads` is for a peer."""
    if name in TRACKERS:
        began = time.perf_counter()
        tracks = track(clip, targets, Settings(name), device="cpu").tracks.values()
        seconds = time.perf_counter() - began
        flags = [np.zeros(len(clip), int) for _ in tracks]
        for own, each in zip(flags, tracks, strict=True):
            own[each.rows["frame"]] = each.rows["flags"]
        return Results([Series.of_track(each, len(clip)) for each in tracks], seconds, flags)
    with tempfile.TemporaryDirectory() as scratch:
        np.save(frames := Path(scratch) / "frames.npy", np.asarray(clip.images))
        return run_peer(name, frames, targets, threads)


def run_peer(name: str, frames: Path, targets: Sequence[Target], threads: int) -> Results:
    """`frames` is an array file, or a folder of pictures."""
    job = {
        "peer": name,
        "frames": str(frames),
        "threads": threads,
        "weights": str(data_folder("peers")),
        "targets": [(list(each.box), each.first, each.last) for each in targets],
    }
    worker = [peer_python(), str(Path(__file__).with_name("peer_worker.py"))]
    quiet = os.environ | {"OPENCV_LOG_LEVEL": "OFF"}
    answer = json.loads(subprocess.check_output(worker, input=json.dumps(job), text=True, env=quiet))
    series = []
    for boxes in answer["boxes"]:
        table = np.array([box if box and min(box[2:]) > 0 else [np.nan] * 4 for box in boxes], float)
        series.append(replace(Series.blank(len(table)), boxes=table))
    return Results(series, answer["seconds"], [np.zeros(len(each), int) for each in series])


@cache
def peer_python() -> str:
    """OpenCV's contrib build overwrites the plain one, so it gets an environment to itself."""
    python = str(_ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    if not Path(python).exists():
        venv.create(_ENVIRONMENT, with_pip=True)
    install = [python, "-m", "pip", "install", "--quiet", "opencv-contrib-python-headless"]
    subprocess.run(install, check=True, stdout=sys.stderr)
    return python
