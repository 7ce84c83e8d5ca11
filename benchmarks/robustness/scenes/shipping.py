"""Ships on real water: under way with wakes, at anchor and at berth."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.robustness.scenes.stills import SIDE
from benchmarks.robustness.scenes.world import ROUTE_LENGTH, World, glint, turning_route
from tracker_core.geometry import Floats
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.paint import log_uniform, rectangle, rotation, tone
from tracker_core.training.renderer.scene import Mover

_TRIES = 200
_MARGIN = 70
"""Pixels at the ground's edge, which the camera mostly leaves out."""


def harbour(rng: Generator, world: World) -> None:
    """Ships at piers and under way, with towers on the shore."""
    land = cv2.distanceTransform(255 - world.ground.water, cv2.DIST_L2, 3) > 15
    for _ in range(3):
        _add_berthed(rng, world)
    _add_ships(rng, world, 5)
    world.add_towers(rng, int(rng.integers(0, 25)), land)


def open_water(rng: Generator, world: World) -> None:
    _add_ships(rng, world, int(rng.integers(2, 7)))


def _hull(rng: Generator, shortest: float, longest: float) -> sprites.Sprite:
    length = log_uniform(rng, shortest, longest)
    colour = tone(rng, 190, 255) if rng.random() < 0.5 else tone(rng, 110, 200, 35)
    return sprites.ship(rng, length, length / rng.uniform(2.8, 5.5), colour)


def _distance_to_shore(world: World) -> np.ndarray:
    return cv2.distanceTransform(world.ground.water, cv2.DIST_L2, 3)


def _add_if_afloat(world: World, mover: Mover, to_shore: Floats) -> bool:
    columns, rows = world.spine_of(mover).clip(0, SIDE - 1).astype(int).T
    return bool(to_shore[rows, columns].min() > mover.sprite.width / 2) and world.add(mover)


def _add_berthed(rng: Generator, world: World) -> None:
    """A ship alongside a pier, as near the shore as there is room."""
    to_shore = _distance_to_shore(world)
    sprite = _hull(rng, 20, 48)
    spots = rng.uniform(_MARGIN, SIDE - _MARGIN, (_TRIES, 2))
    for place in sorted(spots, key=lambda spot: to_shore[int(spot[1]), int(spot[0])]):
        heading = rng.uniform(0, 2 * math.pi)
        still = np.full(world.ticks.stop, ROUTE_LENGTH / 2)
        mover = Mover("berthed-ship", sprite, turning_route(place, heading), still, glint=glint(rng, 0.1))
        if _add_if_afloat(world, mover, to_shore):
            width = rng.uniform(5, 12)
            beside = place + rotation(heading)[:, 1] * (sprite.width + width + 2) / 2
            pier = rectangle(beside, sprite.length * rng.uniform(1.2, 2.2), width, heading)
            world.ground.building(pier, tone(rng, 110, 230), 1)
            return


def _add_ships(rng: Generator, world: World, count: int) -> None:
    world.waves = log_uniform(rng, 1, 7)
    to_shore = _distance_to_shore(world)
    wanted = len(world.movers) + count
    ticks = np.arange(world.ticks.stop)
    for _ in range(_TRIES):
        sprite = _hull(rng, 8, 60)
        is_anchored = rng.random() < 0.1
        speed = 0 if is_anchored else log_uniform(rng, 0.1, 0.6)
        place = rng.uniform(_MARGIN, SIDE - _MARGIN, 2)
        route = turning_route(place, rng.uniform(0, 2 * math.pi), rng.normal(0, 0.7), 60 + 3 * sprite.length)
        mover = Mover(
            "anchored-ship" if is_anchored else "ship",
            sprite,
            route,
            ROUTE_LENGTH / 2 + speed * (ticks - ticks.mean()),
            wake_length=sprite.length * rng.uniform(1, 4),
            wake_strength=rng.uniform(0.5, 1.6),
            wake_width=rng.uniform(0.8, 1.4),
            glint=glint(rng, 0.15),
        )
        _add_if_afloat(world, mover, to_shore)
        if len(world.movers) == wanted:
            return
