"""Clips whose truth is known without asking the code under test."""

import math
from fractions import Fraction

import av
import cv2
import numpy as np

from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.ground import Ground
from tracker_core.training.renderer.paint import rectangle
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.scene import Camera, Mover, Scene

BITS = 9


def numbered(number, width=160, height=96):
    """A frame with its number painted in black and white blocks."""
    image = np.full((height, width, 3), 128, np.uint8)
    for bit in range(BITS):
        image[16:48, 16 * bit : 16 * bit + 16] = 255 * (number >> bit & 1)
    return image


def number_on(image):
    return sum(int(image[32, 16 * bit + 8, 0] > 128) << bit for bit in range(BITS))


def write_image(path, image):
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def write_folder(folder, images):
    folder.mkdir(parents=True)
    for index, image in enumerate(images):
        write_image(folder / f"{index + 1:04}.png", image)
    return folder


def write_video(path, count, codec="libx264", milliseconds=None, options=None):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=25, options=options or {})
        encoder = stream.codec_context
        encoder.width, encoder.height = 160, 96
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if milliseconds:
            encoder.time_base = Fraction(1, 1000)
        for index in range(count):
            frame = av.VideoFrame.from_ndarray(numbered(index), "bgr24")
            if milliseconds:
                frame.pts, frame.time_base = milliseconds[index], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def straight(middle, heading=0.0):
    return Route.steered(middle, heading, np.zeros(1000))


def harbour_lane(frames=100):
    """A drifting camera on a ship, a car that goes under a bridge, a ship at anchor, and one that leaves."""
    rng = np.random.default_rng(2024)
    ground = Ground(rng, 320, 240, np.array([110, 120, 120.0]), 8)
    ground.clutter(160, largest=24)
    ground.surface(rectangle((160, 50), 340, 130), np.array([90, 65, 30.0]), 1.5, wet=True)
    ground.road(straight((160, 180)), 10, np.array([70, 70, 70.0]))
    ground.building(rectangle((150, 180), 22, 50), np.array([160, 160, 165.0]), 1, overhead=True)
    time = np.arange(frames) + 0.0
    movers = [
        Mover(
            "ship",
            sprites.ship(rng, 30, 8, np.full(3, 220.0)),
            straight((60, 45), 0.2),
            500 + 0.9 * time,
            60,
            0.6,
        ),
        Mover("car", sprites.vehicle(rng, 5, 2.4, np.full(3, 235.0)), straight((100, 182)), 500 + time),
        Mover(
            "anchored",
            sprites.ship(rng, 22, 6, np.array([70, 80, 190.0])),
            straight((225, 85), 1),
            500 + 0 * time,
        ),
        Mover("leaving", sprites.ship(rng, 16, 5, np.full(3, 240.0)), straight((265, 30)), 500 + 1.3 * time),
    ]
    return Scene(ground, movers, frames, Camera(drift=(0.05, -0.1)), waves=1)


def miss(box, truth):
    return math.inf if box is None else math.dist(box.centre, truth.centre)


def truth_lines(scene, number):
    def line(frame):
        visibility = scene.visibility(frame)[number]
        return (
            scene.box(scene.movers[number], frame) if visibility > 0.7 else "skip" if visibility else "none"
        )

    return "".join(f"{line(frame)}\n" for frame in range(scene.frames))
