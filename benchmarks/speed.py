"""Steps a second, a step being one target on one frame, beside the faster of the two network peers."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np

from benchmarks.cases import Case
from benchmarks.contestants import peer_python, run, run_peer
from benchmarks.table import print_table
from tracker_core import Settings, Target
from tracker_core.media.in_memory import MemoryClip
from tracker_core.tracking.engine import Engine
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.settings import TRACKERS

_MANY, _FRAMES = 30, 150
_WHOLE_SCENE = 5000, 12000, 3


def print_speed(cases: Sequence[Case], folder: Path) -> None:
    peer_python()
    # The peers' time leaves out loading too. A run this long starts the helpers, and outlasts their loading.
    run(TRACKERS[0], cases[0].clip, list(islice(cycle(cases[0].targets), _MANY)))
    rows = []
    for case in cases:
        clip, name = MemoryClip("", case.clip.images[:_FRAMES]), case.clip.path.name
        targets = [
            replace(each, last=min(each.last or 0, _FRAMES - 1)) for each in case.targets if each.first <= 1
        ]
        many = list(islice(cycle(targets), _MANY))
        # A peer gets the number of threads that suits it best.
        options = list(product(("NanoTrack", "ViTTrack"), {1, os.cpu_count() or 1}))
        alone = {
            option: _rate(targets[:1], partial(_seconds, *option, clip, targets[:1])) for option in options
        }
        peer, threads = max(alone, key=alone.__getitem__)
        whole = [each for each in islice(cycle(case.targets), 10 * _MANY) if each.first <= 1][:_MANY]
        jobs: dict[str, tuple[list[Target], Callable[[str], float]]] = {
            "1 target": (targets[:1], partial(_seconds, threads=threads, clip=clip, targets=targets[:1])),
            f"{_MANY} targets": (many, partial(_seconds, threads=threads, clip=clip, targets=many)),
            f"{_MANY} targets, whole command": (
                whole,
                partial(_command_seconds, threads, folder / name / "img", whole),
            ),
        }
        for job, (own, seconds) in jobs.items():
            theirs, *ours = (_rate(own, partial(seconds, each)) for each in (peer, *TRACKERS))
            rows.append(
                [
                    name,
                    job,
                    f"{theirs:.0f} ({peer}, {threads} thread(s))",
                    *(f"{r:,.0f} ({r / theirs:.1f}×)" for r in ours),
                ]
            )
    print_table(["Clip", "Steps a second", "Faster peer", *TRACKERS], rows)


def print_scaling(case: Case) -> None:
    """The same targets in the corner of a whole scene, and for 10,000 frames of the clip going to and fro."""
    images, targets = (
        case.clip.images[:40],
        [replace(each, last=39) for each in case.targets if each.first <= 1],
    )
    scenes = [np.zeros(_WHOLE_SCENE, np.uint8) for _ in images]
    for scene, image in zip(scenes, images, strict=True):
        scene[: image.shape[0], : image.shape[1]] = image
    small, large = (
        min(_seconds(TRACKERS[0], 1, MemoryClip("", each), targets) for _ in range(3))
        for each in (images, scenes)
    )
    endless = MemoryClip("", list(islice(cycle([*case.clip.images, *case.clip.images[::-1]]), 10_000)))
    engine, held = Engine(endless, [replace(targets[0], last=None)], load_matcher(Settings(), "cpu")), {}
    tracemalloc.start()
    for result in engine.run():
        if result.index in (999, 9_999):
            held[result.index + 1] = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    rows = [["Time in 12000×5000 frames, over that in the clip's own", f"{large / small:.2f}"]]
    rows += [
        [f"The engine's memory for one target after {frames:,} frames", f"{size / 1e6:.2f} MB"]
        for frames, size in held.items()
    ]
    print_table(["Scaling", TRACKERS[0]], rows)


def _rate(targets: Sequence[Target], seconds: Callable[[], float]) -> float:
    """A short job is run three times, and the fastest counts."""
    steps = sum((each.last or 0) - each.first + 1 for each in targets)
    return steps / min(seconds() for _ in range(3 if len(targets) == 1 else 1))


def _seconds(name: str, threads: int, clip: MemoryClip, targets: Sequence[Target]) -> float:
    return run(name, clip, targets, threads).seconds


def _command_seconds(threads: int, folder: Path, targets: Sequence[Target], name: str) -> float:
    """From starting Python to the last box, decoding included."""
    began = time.perf_counter()
    if name in TRACKERS:
        boxes = [f"--box={each.box}@{each.first}:{each.last}" for each in targets]
        with tempfile.TemporaryDirectory() as scratch:
            command = [str(Path(sys.executable).with_name("wakeline")), "track", str(folder), *boxes]
            subprocess.run(
                [*command, "--tracker", name, "--device", "cpu", "--out", f"{scratch}/out.csv"], check=True
            )
    else:
        run_peer(name, folder, targets, threads)
    return time.perf_counter() - began
