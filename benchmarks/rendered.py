"""A rendered test set of ships and aircraft. It shares the renderer with training, but not its seeds, its
layouts or its ranges: these targets are larger and faster, and the seas, airfields and cameras differ."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from benchmarks.cases import Case
from tracker_core.annotations.series import Series
from tracker_core.geometry import Floats
from tracker_core.media.in_memory import MemoryClip
from tracker_core.training.footage import CLEAR, HIDDEN
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.ground import Ground
from tracker_core.training.renderer.paint import noise, rectangle, tone
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.scene import Camera, Cloud, Mover, Scene

FRAMES = 150
_TIME = np.arange(FRAMES, dtype=float)
_MIDDLE = 1500
"""Of every route."""
_WEATHERS = ("clear", "thin", "thick")


def rendered_cases(seed: int) -> Iterator[Case]:
    rng = np.random.default_rng([seed, 2027])
    layouts = [(_sea, length) for length in (8, 14, 25, 45, 90, 160, 300)]
    layouts += [(_airfield, length) for length in (16, 24, 36, 50, 70)]
    for number, (layout, length) in enumerate(layouts):
        ground, movers = layout(rng, length)
        weather = _WEATHERS[(number + seed) % 3]
        drift = rng.choice([-1, 1], 2) * rng.uniform(0.05, 0.2, 2)
        camera = Camera(
            (drift[0], drift[1]), rng.uniform(0.6, 1.1), rng.uniform(1, 3.5), 1, flicker=0.02, jpeg_quality=80
        )
        scene = Scene(
            ground, movers, FRAMES, camera, _cloud(rng, weather, ground, movers[1]), rng.uniform(2, 8), seed
        )
        shown = np.array([scene.visibility(frame) for frame in range(FRAMES)])
        truths = {}
        for mover, own in zip(movers, shown.T, strict=True):
            boxes = np.array([scene.box(mover, frame) for frame in range(FRAMES)])
            boxes[own <= CLEAR] = np.nan
            if (own > CLEAR).sum() > 30:
                truths[f"{mover.label} {length} px, {weather}"] = Series(boxes, own < HIDDEN)
        yield Case(MemoryClip(f"rendered-{number}", [scene.render(frame) for frame in range(FRAMES)]), truths)


def _route(middle: Floats, heading: float, turn: float = 0, over: float = 1) -> Route:
    """Straight, but for a turn of so many radians over so many pixels round its middle."""
    within = np.abs(np.arange(2 * _MIDDLE) - _MIDDLE) < over / 2
    return Route.steered((middle[0], middle[1]), heading, within * turn / within.sum())


def _sea(rng: Generator, length: float) -> tuple[Ground, list[Mover]]:
    side = int(260 + 2.2 * length)
    ground = Ground(
        rng, side, side, tone(rng, 30, 110, 3) * (rng.uniform(0.9, 1.3), 1.15, 0.8), rng.uniform(3, 9)
    )
    ground.water[:] = 255
    shore = rectangle((side / 2, 0), side, 0.2 * side)
    ground.surface(shore, tone(rng, 90, 170), 28)
    ground.speckle(int(rng.integers(30, 120)), 1.5)
    speed, heading = 0.35 + length / 150, rng.uniform(0, 2 * math.pi)
    sailing = _MIDDLE + speed * (_TIME - FRAMES / 2)
    meeting = np.array([0.66, 0.62]) * side
    # The crossing pair miss each other by a beam or two.
    plans = {
        "anchored": (_route(np.array([0.2, 0.82]) * side, rng.uniform(0, 6), 1, 60), _MIDDLE + 0 * _TIME),
        "turning": (
            _route(np.array([0.26, 0.36]) * side, heading, rng.choice([-2, 2]), 120 * speed),
            sailing,
        ),
        "crossing": (_route(meeting, heading + 1), sailing),
        "crossed": (_route(meeting, heading + 2.6), sailing - 0.8 * length - 3),
    }
    movers = []
    for name, (route, progress) in plans.items():
        hull = tone(rng, 190, 255) if rng.random() < 0.5 else tone(rng, 110, 200, 40)
        sprite = sprites.ship(rng, length, length / rng.uniform(3, 4 + length / 70), hull)
        glint = rng.uniform(0.1, 0.3), rng.uniform(0.05, 0.4), rng.uniform(0, 6)
        wake = rng.uniform(1.5, 4) * length, rng.uniform(0.4, 1.3), 1.0
        movers.append(Mover(f"ships {name}", sprite, route, progress, *wake, glint))
    return ground, movers


def _airfield(rng: Generator, length: float) -> tuple[Ground, list[Mover]]:
    ground = Ground(rng, 900, 380, tone(rng, 70, 150, 12) * (0.85, 1.05, 0.95), 16)
    ground.clutter(170, largest=35)
    taxiing = 0.5 + length / 60
    # It rolls from frame 40, and reaches 15 px a frame as it nears the far end.
    rolling = np.cumsum(np.clip((_TIME - 40) * 15 / 105, 0, 15))
    plans = {
        "standing": (_route(np.array([140, 110]), rng.uniform(0, 6)), _MIDDLE + 0 * _TIME),
        "taxiing": (
            _route(np.array([420, 130]), rng.uniform(-0.4, 0.4), 0.8, 60),
            _MIDDLE + taxiing * (_TIME - 75),
        ),
        "turning": (
            _route(np.array([780, 130]), math.pi / 2, math.pi, 1.6 * length),
            _MIDDLE + 0.02 * length * (_TIME - 75),
        ),
        "taking off": (_route(np.array([55, 300]), 0.01), _MIDDLE + rolling),
    }
    concrete, movers = tone(rng, 70, 160, 3), []
    for name, (route, progress) in plans.items():
        ground.road(route, 0.7 * length + 8, concrete + rng.normal(0, 8))
        sprite = sprites.aircraft(rng, length, tone(rng, 200, 255))
        movers.append(
            Mover(f"aircraft {name}", sprite, route, progress, glint=(0.15, 0.2, rng.uniform(0, 6)))
        )
    return ground, movers


def _cloud(rng: Generator, weather: str, ground: Ground, mover: Mover) -> Cloud | None:
    """A veil over everything, or a thick cloud that blows over one mover halfway through."""
    if weather == "clear":
        return None
    texture, wind = noise(rng, ground.width, ground.height, 60, 4), rng.normal(0, 0.3, 2)
    if weather == "thin":
        return Cloud((0.25 + 0.14 * texture).clip(0, 0.55), (wind[0], wind[1]))
    radius = 0.6 * mover.sprite.length + 12
    place, heading = mover.pose(FRAMES // 2)
    wind = -min(radius / 25, 1.5) * np.array([math.cos(heading), math.sin(heading)])
    rows, columns = np.mgrid[: ground.height, : ground.width].astype(np.float32)
    x, y = (place - wind * (FRAMES // 2)).tolist()
    body = 2.5 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / radius**2) * (1 + 0.2 * texture)
    return Cloud(np.tanh(body.clip(0) ** 2), (wind[0], wind[1]))
