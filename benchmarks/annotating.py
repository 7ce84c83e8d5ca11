"""What annotating costs: `python -m benchmarks.annotating [job] [real] [detect] [click] [large]`."""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PySide6.QtWidgets import QApplication

from benchmarks.annotator import Annotator
from benchmarks.cases import Case
from benchmarks.data import data_folder, videos_in
from benchmarks.driving import gaps_until, show_window
from benchmarks.harbour_job import harbour_job
from benchmarks.table import print_table
from tracker_core import Box, Target, detect, open_clip, track
from tracker_core.annotations.project import Project
from tracker_core.annotations.project_file import save_project
from tracker_core.annotations.series import Series
from tracker_core.annotations.track import Track
from tracker_core.evaluation.measures import overlaps
from tracker_core.geometry import centres
from tracker_core.scene.proposal import propose_box
from tracker_core.tracking.runs import Run
from tracker_core.training.footage import CLEAR
from wakeline.views.workbench import Workbench
from wakeline.window import MainWindow
from wakeline_resources import DEMO_CLIP

_OPEN_AND_EXPORT = 5
_FRESH_SEEDS = 4, 5, 6
"""The lower ones were looked at during development."""
_APART = 15
"""Pixels from its own ship. A box that is nearer is only between two that cross."""


class Job(NamedTuple):
    actions: dict[str, int]
    corrections: int
    within_5: float
    """Of every ship on every frame in which it lies, under the cloud too; and of any box on a ship that has
    gone."""
    swapped: int


def thirty_ships(window: MainWindow, folder: Path, seed: int) -> Job:
    scene, frames = harbour_job(seed), range(harbour_job(seed).frames)
    folder.mkdir()
    for frame in frames:
        cv2.imwrite(str(folder / f"{frame}.jpg"), scene.render(frame), [cv2.IMWRITE_JPEG_QUALITY, 95])
    shown = np.array([scene.visibility(frame) for frame in frames]).T
    truths = [
        Series(np.array([scene.box(ship, frame) for frame in frames]), own < CLEAR)
        for ship, own in zip(scene.movers, shown, strict=True)
    ]
    bench = _open(window, folder)
    person = Annotator(window, truths)
    person.judge_proposals()
    person.box_the_rest()
    person.review()
    found = {
        target: Series.of_track(bench.document.tracks[n], len(frames)) for n, target in person.targets.items()
    }
    places, size = (
        np.array([centres(truth.boxes) for truth in truths]),
        (scene.ground.width, scene.ground.height),
    )
    right, swapped = [], 0
    for target, truth in enumerate(truths):
        result = found.get(target, Series.blank(len(frames)))
        errors = np.linalg.norm(places - centres(result.boxes), axis=2)
        inside = ((places[target] >= 0) & (places[target] < size)).all(axis=1)
        right.append(errors[target][inside | result.has_box] <= 5)
        swapped += ((errors[target] > _APART) & (errors <= 5).any(axis=0) & truth.visible).sum() > 5
    actions = {"open and export": _OPEN_AND_EXPORT, **person.actions}
    return Job(actions, person.corrections, float(np.concatenate(right).mean()), int(swapped))


def print_job(window: MainWindow, scratch: Path) -> None:
    jobs = {seed: thirty_ships(window, scratch / str(seed), seed) for seed in _FRESH_SEEDS}
    rows = [
        [
            *map(str, (seed, *job.actions.values(), sum(job.actions.values()), job.corrections, job.swapped)),
            f"{job.within_5:.2%}",
        ]
        for seed, job in jobs.items()
    ]
    steps = [step.capitalize() for step in next(iter(jobs.values())).actions]
    print_table(["Seed", *steps, "All", "Corrections", "Swapped", "Within 5 px"], rows)


def print_real(window: MainWindow, _: Path) -> None:
    rows = []
    for video in videos_in(data_folder("satellite")):
        case, bench = Case.of(video), _open(window, video.read()[0].frames.path)
        truths = list(case.truths.values())
        bench.document.edit("Remove any ground truth", dict.fromkeys(bench.document.tracks))
        bench.document.edit("Track", track(case.clip, case.targets).tracks)
        person = Annotator(window, truths)
        person.targets = dict(zip(bench.document.tracks, range(len(truths)), strict=True))
        before = _precisions(list(bench.document.tracks.values()), truths)
        person.review()
        after = _precisions(list(bench.document.tracks.values()), truths)
        shares = [
            f"{np.concatenate(each).mean():.2%}, {min(map(np.mean, each)):.1%}" for each in (before, after)
        ]
        rows.append(
            [
                video.name,
                str(len(truths)),
                shares[0],
                str(person.actions.total()),
                str(person.corrections),
                shares[1],
            ]
        )
    print_table(
        ["Clip", "Tracks", "Within 5 px at first: all, worst track", "Actions", "Corrections", "After"], rows
    )


def print_detect(_: MainWindow, __: Path) -> None:
    rows = []
    for video in videos_in(data_folder("satellite")):
        truths, began = [each.truth for each in video.read()], time.perf_counter()
        found = list(detect(clip := open_clip(video.read()[0].frames.path)).tracks.values())
        seconds = time.perf_counter() - began
        covered = sum(max(map(np.mean, _precisions(found, [truth] * len(found)))) > 0.8 for truth in truths)
        rows.append(
            [
                video.name,
                f"{covered} of {len(truths)}",
                str(len(found)),
                f"{seconds:.0f} s",
                f"{len(clip) / seconds:.1f}",
            ]
        )
    print_table(["Clip", "Reference tracks covered", "Proposals", "Time", "Frames/s"], rows)


def print_click(_: MainWindow, __: Path) -> None:
    rng, rows = np.random.default_rng(5), []
    for case in map(Case.of, videos_in(data_folder("satellite"))):
        pairs, began = [], time.perf_counter()
        for truth in case.truths.values():
            for frame in rng.choice(np.flatnonzero(truth.visible), 20):
                box = Box(*truth.boxes[frame])
                x, y = rng.normal(box.centre, 0.08 * min(box.w, box.h))
                pairs.append((propose_box(case.clip.frame(frame), (x, y)) or Box(0, 0, 1, 1), box))
        shares, each = overlaps(*np.array(pairs).swapaxes(0, 1)), (time.perf_counter() - began) / len(pairs)
        rows.append(
            [
                case.clip.path.name,
                f"{np.median(shares):.2f}",
                f"{np.mean(shares > 0.5):.0%}",
                f"{1000 * each:.0f} ms",
            ]
        )
    print_table(["Clip", "Median overlap", "Over 0.5", "A click"], rows)


def print_large(window: MainWindow, scratch: Path) -> None:
    """500 tracks of 3,000 frames, each with a run behind it."""
    (scratch / "long").mkdir()
    clip = open_clip(DEMO_CLIP)
    cv2.imwrite(str(scratch / "frame.jpg"), clip.frame(0))
    for frame in range(3000):
        (scratch / "long" / f"{frame}.jpg").hardlink_to(scratch / "frame.jpg")
    model = track(clip, [Target(Box(766, 284, 64, 18), last=299)]).tracks[1].runs[1]
    rng, tracks = np.random.default_rng(0), {}
    for number in range(1, 501):
        steps = np.tile(model.steps, 10)
        steps["frame"], steps["state"][1:], steps["score"][rng.integers(0, 3000, 8)] = range(3000), 1, 0.5
        steps["box"] = *rng.uniform(20, (900, 600)), 9, 6
        steps["box"][:, :2] += np.outer(range(3000), rng.normal(0, 0.01, 2))
        tracks[number] = Track(number, "car").with_run(Run(model.method, steps))
    project: Project = replace(_open(window, scratch / "long").document.project, tracks=tracks)
    save_project(project, path := scratch / "large.h5")

    def timed(act: Callable[[], object], times: int = 15) -> list[str]:
        seconds = []
        for _ in range(times):
            began = time.perf_counter()
            act()
            gaps_until(lambda: window.bench and window.bench.viewer.shown_frame == window.bench.viewer.frame)
            QApplication.processEvents()
            seconds.append(time.perf_counter() - began)
            gaps_until(lambda: time.perf_counter() - began > 0.12)  # noqa: B023
        return [f"{1000 * figure:.0f} ms" for figure in (np.median(seconds), max(seconds))]

    rows = [["Open", *timed(lambda: _open(window, path), 1)]]
    window.commands["repair"].trigger()
    names = (
        "next",
        "move_right",
        "keyframe",
        "undo",
        "next_track",
        "next_doubt",
        "accept",
        "fit",
        "next",
        "lock",
    )
    rows += [[name, *timed(window.commands[name].trigger)] for name in names]
    rows.append(["Save", *timed(window.commands["save"].trigger, 3)])
    print_table(["Action", "Median", "Longest"], rows)


def _precisions(tracks: list[Track], truths: list[Series]) -> list[np.ndarray]:
    return [
        np.linalg.norm(centres(Series.of_track(own, len(truth)).boxes) - centres(truth.boxes), axis=1)[
            truth.visible
        ]
        <= 5
        for own, truth in zip(tracks, truths, strict=True)
    ]


def _open(window: MainWindow, path: Path) -> Workbench:
    if before := window.bench:
        before.document.history.setClean()
    window.open(path)
    gaps_until(lambda: window.bench and window.bench is not before and window.bench.viewer.picture)
    assert window.bench
    return window.bench


def main() -> None:
    parts = {
        "job": print_job,
        "real": print_real,
        "detect": print_detect,
        "click": print_click,
        "large": print_large,
    }
    with tempfile.TemporaryDirectory() as scratch:
        window = show_window(scratch)
        window.resize(1440, 880)
        for name in sys.argv[1:] or parts:
            parts[name](window, Path(scratch))
        if window.bench:
            window.bench.document.history.setClean()
        window.close()


if __name__ == "__main__":
    main()
