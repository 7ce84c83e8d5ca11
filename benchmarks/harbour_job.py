"""A rendered harbour for the annotators' job: 30 ships under way and 6 at anchor, over 300 frames."""

import math

import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Floats
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.ground import Ground
from tracker_core.training.renderer.paint import noise, rectangle, tone
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.scene import Camera, Cloud, Mover, Scene

WIDTH, HEIGHT, FRAMES = 1280, 800, 300
_SHORE = 700
_MIDDLE, _TIME = 600, np.arange(FRAMES) - FRAMES / 2
_CLOUD_X, _CLOUDED_Y, _CLOUDED_FRAMES = 640, (230, 285, 340, 395), 40


def harbour_job(seed: int) -> Scene:
    """Ships of 8 to 60 px. Four pass under a cloud, two cross, and three leave."""
    rng = np.random.default_rng([seed, 30])
    ground = Ground(rng, WIDTH, HEIGHT, np.array([96, 116, 118.0]), 9)
    ground.clutter(1500, largest=26)
    ground.surface(
        rectangle((WIDTH / 2, _SHORE / 2 - 5), WIDTH + 20, _SHORE + 10), np.array([88, 64, 32.0]), 3, wet=True
    )
    lengths = rng.permutation(np.geomspace(8, 60, 27)).tolist()
    ships = [
        _ship(rng, length, (_CLOUD_X, y), math.pi * (number % 2), 1.0, bend=0)
        for number, (length, y) in enumerate(zip((10, 16, 24, 34), _CLOUDED_Y, strict=True))
    ]
    ships += [_ship(rng, 20, (300, 560), heading, 0.8, bend=0) for heading in (0.35, -0.35)]
    ships += [
        _ship(rng, length, place, heading, 0.9, bend=0)
        for length, place, heading in (
            (12, (40, 120), math.pi),
            (28, (WIDTH - 30, 420), 0),
            (44, (900, 50), -1.2),
        )
    ]
    for number, length in enumerate(lengths):
        speed = 0 if number < 6 else rng.uniform(0.25, 0.9)
        while True:
            place = rng.uniform(0, WIDTH), rng.uniform(0, _SHORE)
            ship = _ship(rng, length, place, rng.uniform(0, 2 * math.pi), speed, rng.normal(0, 0.002))
            if _has_room(ship, ships):
                break
        ships.append(ship)
    camera = Camera((0.03, -0.04), blur=0.8, noise=2, colour_noise=0.5, flicker=0.01, jpeg_quality=85)
    return Scene(ground, ships, FRAMES, camera, _cloud(rng), waves=3, seed=seed)


def _ship(
    rng: Generator, length: float, middle: tuple[float, float], heading: float, speed: float, bend: float
) -> Mover:
    hull = tone(rng, 190, 250) if rng.random() < 0.6 else tone(rng, 130, 200, 35)
    sprite = sprites.ship(rng, length, length / rng.uniform(3, 4 + length / 50), hull)
    route = Route.steered(middle, heading, np.full(2 * _MIDDLE, bend, float))
    glint = rng.uniform(0.05, 0.2), rng.uniform(0.05, 0.3), rng.uniform(0, 6)
    return Mover(
        "ship", sprite, route, _MIDDLE + speed * _TIME, 2.5 * length, rng.uniform(0.4, 0.9), 1, glint
    )


def _path(ship: Mover) -> Floats:
    return np.array([ship.pose(frame)[0] for frame in range(0, FRAMES, 10)])


def _has_room(ship: Mover, others: list[Mover]) -> bool:
    path, room = _path(ship), ship.sprite.length / 2 + 16
    is_clear = ((np.abs(path[:, 0] - _CLOUD_X) > 50 + room) | (np.abs(path[:, 1] - 312) > 150 + room)).all()
    is_afloat = ((path > room) & (path < (WIDTH - room, _SHORE - room))).all()
    return bool(is_clear and is_afloat) and all(
        np.linalg.norm(path - _path(other), axis=1).min() > room + other.sprite.length / 2 for other in others
    )


def _cloud(rng: Generator) -> Cloud:
    """A bank that stands across four lanes, as wide as a ship goes in the frames that it hides."""
    y, x = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
    body = 4 * np.exp(-(((x - _CLOUD_X) / (0.62 * _CLOUDED_FRAMES)) ** 2) - ((y - 312) / 135) ** 8)
    return Cloud(
        np.tanh(body * (1 + 0.15 * noise(rng, WIDTH, HEIGHT, 30, 4)).clip(0)).astype(np.float32), (0, 0)
    )
