"""What samples are cut from: a few frames of a target, whether rendered or filmed."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol

from numpy.random import Generator

from tracker_core.geometry import Box, Image, Point
from tracker_core.training.renderer.random_scenes import random_scene

CLEAR, HIDDEN = 0.7, 0.25
"""Visibilities above which a target must be found, and below which it must not."""


class Shot(NamedTuple):
    frame: int
    image: Image
    offset: Point
    """How far the ground has moved in the picture."""
    box: Box
    visibility: float
    subject: Hashable
    """The same for all shots of one target."""


Take = list[Shot]
"""Of one target, in order of time."""


class Footage(Protocol):
    def takes(self, rng: Generator, frames: Sequence[int]) -> list[Take]:
        """One or more, with shots spaced about as `frames` are."""


class RenderedFootage:
    """A new scene each time."""

    def takes(self, rng: Generator, frames: Sequence[int]) -> list[Take]:
        scene = random_scene(rng, frames[-1] + 1)
        moments = [(frame, scene.render(frame), scene.visibility(frame)) for frame in frames]
        return [
            [
                Shot(
                    frame,
                    image,
                    scene.camera.offset(frame),
                    scene.box(mover, frame),
                    shown[n],
                    (scene.seed, n),
                )
                for frame, image, shown in moments
            ]
            for n, mover in enumerate(scene.movers)
        ]
