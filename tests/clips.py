"""Clips whose truth is known without asking the code under test."""

import math
from fractions import Fraction

import av
import cv2
import numpy as np

from tracker_core import State
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.rows import new_rows
from tracker_core.annotations.track import Track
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


def write_part(path, numbers, start_seconds, options=None, codec="libx264"):
    """A recording of numbered frames at 25 fps whose clock starts at a given time. Returns its bytes."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=25, options=options or {}, width=160, height=96)
        for index, number in enumerate(numbers):
            frame = av.VideoFrame.from_ndarray(numbered(number), "bgr24")
            frame.pts, frame.time_base = round(25 * start_seconds) + index, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path.read_bytes()


def write_shown(path, images, pixel_aspect=1, matrix=None):
    """A video with a pixel aspect, and with the a, b, c and d of a display matrix."""
    with av.open(path, "w") as container:
        height, width = images[0].shape[:2]
        stream = container.add_stream("libx264", rate=25, width=width, height=height)
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if matrix:
            a, b, c, d = (value << 16 for value in matrix)
            stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 1 << 30])
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    return path


def write_streams(path, streams):
    """A video of several streams, each given as its size, its count of frames and its disposition."""
    with av.open(path, "w") as container:
        added = []
        for (width, height), _, disposition in streams:
            is_cover = disposition == av.stream.Disposition.attached_pic
            stream = container.add_stream("mjpeg" if is_cover else "libx264", 25, width=width, height=height)
            stream.codec_context.pix_fmt = "yuvj420p" if is_cover else "yuv420p"
            stream.disposition = disposition
            added.append(stream)
        for stream, (size, count, _) in zip(added, streams, strict=True):
            for number in range(count):
                frame = av.VideoFrame.from_ndarray(cv2.resize(numbered(number), size), "bgr24")
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    return path


def numbers_of(clip):
    return [number_on(image) for image in clip.frames(range(len(clip)))]


def project_with_path(clip, centres, size=(8, 8), **fields):
    """A project of one track, whose boxes have these centres from frame 0 on."""
    boxes = np.hstack([np.subtract(centres, np.divide(size, 2)), np.tile(size, (len(centres), 1))])
    track = Track(1, rows=new_rows(range(len(boxes)), boxes, State.TRACKED))
    return Project(ClipFacts.of(clip), {1: track}, **fields)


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
