"""Aircraft that stand, taxi, turn about and take off."""

import math

import numpy as np
from numpy.random import Generator

from benchmarks.robustness.scenes.stills import SIDE
from benchmarks.robustness.scenes.world import ROUTE_LENGTH, World, glint, turning_route
from tracker_core.geometry import Floats
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.paint import log_uniform, tone
from tracker_core.training.renderer.scene import Mover

_PLANS = ("taking-off", "turning", "taxiing", "leaving", "standing")
_TRIES = 40
_MARGIN = 90
"""Pixels at the ground's edge in which no aircraft is placed."""
_PAVED = 0.5
"""The share of aircraft that get a taxiway. The rest cross the bare photograph, roofs and all."""
_FASTEST = 3.5
"""Pixels a tick."""


def airfield(rng: Generator, world: World) -> None:
    concrete = tone(rng, 80, 165, 3)
    for plan in _PLANS:
        paint = tone(rng, 205, 255) if rng.random() < 0.65 else tone(rng, 45, 190, 10)
        sprite = sprites.aircraft(rng, log_uniform(rng, 16, 60), paint)
        for _ in range(_TRIES):
            turn, progress = _manoeuvre(rng, plan, world.ticks.stop, sprite.length)
            place = rng.uniform(_MARGIN, SIDE - _MARGIN, 2)
            route = turning_route(place, rng.uniform(0, 2 * math.pi), turn, 1.4 * sprite.length)
            if world.add(Mover(f"{plan}-aircraft", sprite, route, progress, glint=glint(rng, 0.15))):
                if rng.random() < _PAVED:
                    world.ground.road(route, 0.7 * sprite.length + 8, concrete + rng.normal(0, 6))
                break


def _manoeuvre(rng: Generator, plan: str, ticks: int, length: float) -> tuple[float, Floats]:
    """The radians by which its route turns, and its distance along that on each tick."""
    since_start = (np.arange(ticks) - rng.uniform(0.1, 0.35) * ticks).clip(0)
    taxiing = rng.uniform(0.25, 0.7)
    side = rng.choice([-1, 1])
    turn, speeds = {
        "taking-off": (0, (since_start * rng.uniform(0.015, 0.045)).clip(max=_FASTEST)),
        "turning": (side * math.pi, np.full(ticks, min(2 * length / ticks, 0.9))),
        "taxiing": (side * rng.uniform(0.3, 1.6), np.full(ticks, taxiing)),
        "leaving": (side * math.pi / 2, (since_start * 0.012).clip(max=taxiing)),
        "standing": (0, np.zeros(ticks)),
    }[plan]
    distance = np.cumsum(speeds)
    return turn, ROUTE_LENGTH / 2 + distance - min(distance[ticks // 2], 40)
