"""A rendered 12000×5000 clip of 300 frames, as H.264 and as tiled TIFF: `python -m benchmarks.whole_scene
DIR`.

The clips are made in DIR if they are not there. They take 3 GB. Each is measured in a process of its own.
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import numpy as np
import rasterio
from PySide6.QtCore import QPointF
from rasterio.errors import NotGeoreferencedWarning
from rasterio.windows import Window

from benchmarks.driving import gaps_until, show_window
from benchmarks.harbour_job import FRAMES, HEIGHT, WIDTH, harbour_job
from tracker_core import Box, Target, open_clip, track
from tracker_core.geometry import Image

_WIDTH, _HEIGHT = 12000, 5000
_LIVE = Box(5120, 2048, WIDTH, HEIGHT)
"""Where the harbour moves. Round it the same harbour stands still, over and over."""
_AREA = Box(4800, 1800, 1920, 1280)


def _frames() -> Iterator[Image]:
    scene = harbour_job(7)
    whole = np.ascontiguousarray(np.tile(scene.render(0), (7, 10, 1))[:_HEIGHT, :_WIDTH])
    for frame in range(FRAMES):
        whole[_LIVE.slices] = scene.render(frame)
        yield whole


def make(folder: Path) -> None:
    warnings.simplefilter("ignore", NotGeoreferencedWarning)
    (folder / "tiff").mkdir(parents=True)
    layout = {"width": _WIDTH, "height": _HEIGHT, "count": 3, "dtype": "uint8", "tiled": True}
    with av.open(folder / "scene.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=25, options={"preset": "veryfast", "crf": "23"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = _WIDTH, _HEIGHT, "yuv420p"
        for index, image in enumerate(_frames()):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
            path, bands = folder / "tiff" / f"{index:04}.tif", image.transpose(2, 0, 1)[::-1]
            if index == 0:
                with rasterio.open(
                    path, "w", compress="jpeg", photometric="ycbcr", jpeg_quality=90, **layout
                ) as file:
                    file.write(bands)
                continue
            with rasterio.open(shutil.copy(path.with_stem("0000"), path), "r+") as file:
                file.write(bands[:, *_LIVE.slices], window=Window(*_LIVE))
        container.mux(stream.encode())


def _seconds(work: Callable[[], object], until: Callable[[], object] | None = None) -> float:
    began = time.perf_counter()
    work()
    if until:
        gaps_until(until)
    return time.perf_counter() - began


def measure(path: Path, scratch: str) -> None:
    def say(name: str, figure: str) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"| {path.name} | {name} | {figure} | {peak:.2f} GiB |", flush=True)

    def rate(step: Callable[[int], object], times: int = 90) -> str:
        def drawn(number: int) -> float:
            return _seconds(lambda: (step(number), canvas.repaint()))

        seconds = [drawn(number) for number in range(times)]
        return f"{1 / np.mean(seconds):.0f} a second, the slowest {1000 * max(seconds):.0f} ms"

    window, scene = show_window(scratch), harbour_job(7)
    window.resize(1600, 1000)
    opening = _seconds(lambda: window.open(path), lambda: window.bench and window.bench.viewer.picture)
    say("First picture", f"{opening:.2f} s")
    bench = window.bench
    assert bench
    canvas, camera, viewer = bench.canvas, bench.canvas.camera, bench.viewer
    say("Zoom", rate(lambda _: camera.zoom(1.05)))
    camera.zoom(0.51 / canvas.viewport.zoom)
    say("Pan, at the costliest zoom", rate(lambda _: camera.look(canvas.viewport.panned(QPointF(9, 3)))))
    moving = [ship for ship in scene.movers if np.ptp(ship.progress)]
    boxes = [scene.box(ship, 0).moved(_LIVE.x, _LIVE.y) for ship in moving]
    for box in boxes:
        bench.document.add_track(0, box)
    bench.roster.select(1)
    in_window = _seconds(lambda: bench.tracking.start(), lambda: not bench.is_busy)
    say(f"{len(boxes)} targets in the window", f"{in_window:.0f} s")
    bench.tabs.setCurrentWidget(bench.review)
    viewer.seek(40)
    gaps_until(lambda: viewer.shown_frame == 40 and viewer.match and len(bench.review.sheet.crops.images) > 5)
    bench.tabs.setCurrentWidget(bench.inspector)
    say(
        "Caching an area of 1920×1280",
        f"{_seconds(lambda: bench.mark_area(_AREA), lambda: not bench.areas.task):.0f} s",
    )
    shown: set[int] = set()
    viewer.changed.connect(lambda: shown.add(viewer.shown_frame))
    for number in (1, 2, 3):
        shown.clear()
        viewer.seek(0)
        gaps_until(lambda: viewer.shown_frame == 0 and viewer.match)
        playing = _seconds(lambda: viewer.play(), lambda: not viewer.is_playing)
        say(f"Playing it, pass {number}", f"{len(shown)} frames in {playing:.1f} s")
    bench.document.history.setClean()
    window.close()
    with open_clip(path) as clip:
        frames = range(len(clip)) if clip.kind == "video" else range(0, len(clip), 10)
        unconverted = _seconds(lambda: sum(1 for _ in clip.views(frames)))
        whole = _seconds(lambda: sum(1 for _ in clip.frames(frames))) * frames.step
    tracking = _seconds(lambda: track(clip, [Target(box) for box in boxes]))
    against = f", {tracking / unconverted:.2f}× the decoder alone" if clip.kind == "video" else ""
    say(
        f"{len(boxes)} targets in the library",
        f"{tracking:.0f} s: {tracking / whole:.2f}× reading whole frames{against}",
    )


def main(folder: Path) -> None:
    if not folder.exists():
        make(folder)
    print("| Clip | What | Measured | Peak memory so far |\n|---|---|---|---|", flush=True)
    for name in ("scene.mp4", "tiff"):
        subprocess.run([sys.executable, "-m", __spec__.name, folder, name], check=True)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        main(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as own:
            measure(Path(*sys.argv[1:]), own)
