"""Measurements against the truth of rendered clips, and the speed of rendering: `python -m
benchmarks.measuring`."""

import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.harbour_job import harbour_job
from benchmarks.table import print_table
from tracker_core import Look, Survey, Target, open_clip, render, track
from tracker_core.analysis.measurement import Figure, Measurement
from tracker_core.analysis.scale import bearings
from tracker_core.media.in_memory import MemoryClip
from tracker_core.training.renderer.scene import Mover, Scene

_FRESH_SEEDS = 4, 5, 6
_SLOWEST = 0.3
Errors = dict[str, list[tuple[float, float]]]
"""By kind of figure: errors, each with its margin."""


def add_errors(errors: Errors, mover: Mover, measured: Measurement) -> None:
    def add(name: str, figure: Figure, truth: float) -> None:
        error, unit = figure.value - truth, truth if "Speed" in name or "Distance" in name else 1
        error = (error + 180) % 360 - 180 if "Course" in name else error
        errors.setdefault(name, []).append((abs(error) / unit, figure.margin / unit))

    speeds, frames = np.gradient(mover.progress)[measured.frames], measured.frames.tolist()
    if not speeds.any():
        errors.setdefault("Standing", []).append((float((measured.speeds > 0).mean()), 0))
    elif speeds.min() >= _SLOWEST:
        start, end = mover.pose(frames[0])[0], mover.pose(frames[-1])[0]
        add("Speed of a track", measured.speed, speeds.mean())
        add("Course of a track", measured.course, float(bearings((end - start) * (1, -1))))
        add("Distance", measured.distance, mover.progress[frames[-1]] - mover.progress[frames[0]])
        for row, frame in enumerate(frames):
            add("Speed on a frame", Figure(measured.speeds[row], measured.speed_margins[row]), speeds[row])
            add(
                "Course on a frame",
                Figure(measured.courses[row], measured.course_margins[row]),
                np.degrees(mover.pose(frame)[1]) + 90,
            )
    add("Length", measured.size[0], mover.sprite.length)
    add("Width", measured.size[1], mover.sprite.width)


def print_errors(errors: Errors) -> None:
    rows = []
    for name, pairs in errors.items():
        own, margins = np.nan_to_num(np.array(pairs), nan=180).T
        form = "{:.1f}°" if "Course" in name else "{:.1f} px" if name in ("Length", "Width") else "{:.1%}"
        figures = [form.format(each) for each in (np.median(own), np.percentile(own, 95), own.max())]
        rows.append(
            [name, f"{len(own):,}", *figures, "" if name == "Standing" else f"{np.mean(own <= margins):.1%}"]
        )
    print_table(["Error in", "Cases", "Median", "95%", "Worst", "Within the 95% interval"], rows)


def _rendering_speed(scene: Scene, clip: MemoryClip, folder: Path) -> None:
    with av.open(folder / "clip.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast"}, width=1920, height=1080)
        for image in clip.images:
            wide = cv2.copyMakeBorder(image, 0, 1080 - clip.height, 0, 1920 - clip.width, cv2.BORDER_REFLECT)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(wide, np.uint8), "bgr24")))
        container.mux(stream.encode())
    full = open_clip(folder / "clip.mp4")
    project = track(full, [Target(scene.box(mover, 0)) for mover in scene.movers])
    for look in (Look(inset=1), Look(inset=1, maps=True)):
        began = time.perf_counter()
        render(project, full, folder / "out.mp4", look)
        print(
            f"1080p, 36 tracks, maps {look.maps}: {len(full) / (time.perf_counter() - began):.0f} "
            f"frames a second"
        )


def main() -> None:
    errors: Errors = {}
    for seed in _FRESH_SEEDS:
        scene = harbour_job(seed)
        clip = MemoryClip("harbour", [scene.render(frame) for frame in range(scene.frames)])
        project = track(clip, [Target(scene.box(mover, 0)) for mover in scene.movers])
        for mover, measured in zip(scene.movers, Survey(project, clip).all(), strict=True):
            add_errors(errors, mover, measured)
    print_errors(errors)
    with tempfile.TemporaryDirectory() as folder:
        _rendering_speed(scene, clip, Path(folder))


if __name__ == "__main__":
    main()
