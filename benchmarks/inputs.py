"""Rendered clips of any size, with first boxes and truth, for timing."""

from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from tracker_core import Box, State, Target, export, open_project
from tracker_core.annotations.rows import new_rows
from tracker_core.annotations.track import Track
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.ground import Ground
from tracker_core.training.renderer.paint import rectangle, tone
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.scene import Camera, Mover, Scene

_TILE = 512, 384


class Input(NamedTuple):
    folder: Path
    """It holds only the video and its first boxes, as a batch wants them."""
    video: Path
    truth: Path
    """A project."""
    targets: list[Target]


def make_input(folder: Path, tiles: int, frames: int, seed: int = 9) -> Input:
    """A bay in which two ships circle, repeated `tiles` times each way. What exists already is kept."""
    scene, video, truth = _bay(frames, seed), folder / "clips" / "bay.mp4", folder / "truth.h5"
    boxes = [
        np.array([scene.box(ship, frame).moved(*np.multiply(tile, _TILE)) for frame in range(frames)])
        for tile in np.ndindex(tiles, tiles)
        for ship in scene.movers
    ]
    if not truth.exists():
        video.parent.mkdir(parents=True, exist_ok=True)
        with av.open(video, "w") as container:
            stream = container.add_stream("libx264", 25, {"preset": "ultrafast", "crf": "22", "g": "50"})
            stream.codec_context.width, stream.codec_context.height = (side * tiles for side in _TILE)
            for frame in range(frames):
                image = np.tile(scene.render(frame), (tiles, tiles, 1))
                container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
            container.mux(stream.encode())
        project, clip = open_project(video)
        project.tracks = {n: Track(n, "ship").with_box(0, Box(*own[0])) for n, own in enumerate(boxes, 1)}
        export(project, clip, video.with_suffix(".h5"))
        project.tracks = {
            n: Track(n, "ship", new_rows(np.arange(frames), own, State.TRACKED))
            for n, own in enumerate(boxes, 1)
        }
        export(project, clip, truth)
    return Input(video.parent, video, truth, [Target(Box(*own[0].tolist())) for own in boxes])


def _bay(frames: int, seed: int) -> Scene:
    rng = np.random.default_rng(seed)
    ground = Ground(rng, *_TILE, np.array([100, 118, 116.0]), 9)
    ground.clutter(500, largest=24)
    ground.surface(rectangle((256, 192), 440, 250), np.array([90, 66, 34.0]), 3, wet=True)
    ships = []
    for x, length in ((150, 11), (362, 26)):
        route = Route.steered((x, 122), 0, np.full(2 * frames + 400, 1 / 70))
        sprite = sprites.ship(rng, length, length / 3.5, tone(rng, 190, 250))
        ships.append(Mover("ship", sprite, route, frames + 200 + 0.7 * np.arange(frames), 2 * length, 0.5))
    return Scene(ground, ships, frames, Camera((0.004, -0.006), noise=1.5), waves=2, seed=seed)
