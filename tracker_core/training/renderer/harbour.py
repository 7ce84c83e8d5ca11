"""The demo's scene: a harbour and an airfield, with a cloud that hides one ship for a while."""

import math

import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Floats
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.ground import Ground
from tracker_core.training.renderer.paint import disc, fill, noise, rectangle, stroke, tone
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.scene import Camera, Cloud, Mover, Scene

WIDTH, HEIGHT, FRAMES = 960, 640, 360
_CONCRETE, _ASPHALT, _WHITE = (
    np.array([152, 156, 158.0]),
    np.array([84, 84, 82.0]),
    np.array([238, 238, 236.0]),
)


def harbour() -> Scene:
    """The first four movers are the ones that the demo opens with."""
    rng = np.random.default_rng(7)
    ground = Ground(rng, WIDTH, HEIGHT, np.array([88, 116, 112.0]), 7)
    ground.sun = np.array([0.6, 0.8])
    road = Route.steered((480, 456), 0.02, np.full(1100, 0.00008))
    _town(ground)
    _sea_and_quays(ground)
    _airfield(ground)
    ground.road(road, 9, _ASPHALT)
    ground.building(rectangle((392, 453), 13, 44), _CONCRETE + 25, 3, overhead=True)
    ground.speckle(0, 1.2)
    ships = [
        _ship(rng, 46, (225, 222, 218), (350, 170), 0.12, 0.0002, 1.15),
        _ship(rng, 62, (70, 75, 170), (690, 285), math.pi + 0.1, 0.0006, 0.6),
        _ship(rng, 20, (240, 240, 240), (740, 120), 2.2, -0.004, 0.9),
        _ship(rng, 34, (150, 120, 70), (110, 290), -0.5, 0, 0),
        _ship(rng, 27, (225, 230, 230), (190, 315), -0.4, 0, 0),
        _ship(rng, 15, (235, 235, 235), (420, 325), 0.1, -0.002, 0.7),
    ]
    take_off = np.cumsum(np.interp(np.arange(FRAMES), [0, 170, FRAMES], [0.5, 0.8, 3.4]))
    turn = np.concatenate([np.zeros(640), np.full(63, math.pi / 2 / 63), np.zeros(597)])
    airliner = sprites.aircraft(rng, 40, _WHITE)
    taxi = Route.steered((341, 560), math.pi / 2 - 10 * math.pi / 2 / 63, -turn)
    aircraft = Mover("aircraft", airliner, taxi, take_off + 600)
    parked = [
        Mover(
            "aircraft",
            sprites.aircraft(rng, length, _WHITE),
            Route.steered((x, 520), -math.pi / 2, np.zeros(9)),
            np.full(FRAMES, 4.0),
        )
        for x, length in ((130, 34), (180, 38), (232, 32))
    ]
    cars = [_car(rng, road, start) for start in range(60, 900, 95)]
    movers = [ships[0], ships[1], aircraft, ships[2], *ships[3:], *parked, *cars]
    camera = Camera(drift=(-0.012, 0.016), blur=0.6, noise=0.6)
    return Scene(ground, movers, FRAMES, camera, _cloud(rng), waves=0.8, seed=7)


def _ship(
    rng: Generator,
    length: float,
    hull: tuple[int, int, int],
    middle: tuple[float, float],
    heading: float,
    bend: float,
    speed: float,
) -> Mover:
    route = Route.steered(middle, heading, np.full(1000, bend, float))
    progress = 500 + speed * (np.arange(FRAMES) - FRAMES / 2)
    sprite = sprites.ship(rng, length, length / 4.3, np.array(hull, float))
    return Mover("ship", sprite, route, progress, wake_length=50 + 2 * length, wake_strength=0.6)


def _car(rng: Generator, road: Route, start: float) -> Mover:
    lane = road.beside(2.2) if rng.random() < 0.5 else road.beside(-2.2).reversed()
    sprite = sprites.vehicle(rng, rng.choice([5, 5, 6, 13]), 2.4, tone(rng, 190, 250, 12))
    return Mover("vehicle", sprite, lane, start + 0.6 * np.arange(FRAMES))


def _town(ground: Ground) -> None:
    rng = ground.rng
    ground.surface(rectangle((480, 405), 1000, 130), _CONCRETE - 22, 5)
    for x in range(8, WIDTH, 17):
        for y in (422, 436, 482, 496, 510):
            if (y < 450 or x > 470) and rng.random() < 0.85:
                roof = tone(rng, 130, 225, 4) if rng.random() < 0.7 else np.array([95, 115, 175.0])
                outline = rectangle(
                    rng.normal((x, y + x * 0.02 - 8), 1), rng.uniform(8, 14), rng.uniform(6, 10), 0.02
                )
                ground.building(outline, roof, rng.uniform(1, 3))
    for _ in range(46):
        ground.trees(
            (rng.uniform(0, WIDTH), rng.choice([rng.uniform(622, 640), rng.uniform(528, 545)])), 6, 9
        )


def _sea_and_quays(ground: Ground) -> None:
    rng = ground.rng
    shore = [(-9, 384), (250, 384), (290, 372), (560, 378), (600, 392), (969, 400)]
    ground.surface(np.array([(969, -9), (-9, -9), *shore], float), np.array([92, 68, 30.0]), 2.2, wet=True)
    stroke(ground.pixels, np.array(shore, float), _CONCRETE + 20, 2)
    for x in (660, 760, 860):
        ground.building(rectangle((x, 368), 34, 66), _CONCRETE, 1.5)
        for row, column in np.ndindex(9, 2):
            fill(
                ground.pixels, rectangle((x - 7 + 14 * column, 343 + 6 * row), 10, 3), tone(rng, 90, 190, 30)
            )
    for x in range(310, 550, 21):
        ground.building(disc((x, 395 + x * 0.015), 7), tone(rng, 205, 240, 2), 3)
    for x in range(30, 240, 52):
        ground.building(rectangle((x, 397), 42, 13), tone(rng, 150, 215, 10), 3)


def _airfield(ground: Ground) -> None:
    ground.surface(rectangle((230, 520), 290, 76), _CONCRETE - 30, 3)
    ground.building(rectangle((185, 482), 170, 20), _WHITE - 25, 4)
    fill(ground.pixels, rectangle((340, 570), 24, 50), _CONCRETE - 45)
    ground.surface(rectangle((560, 590), 760, 34), _ASPHALT, 2)
    for x in range(230, 900, 30):
        fill(ground.pixels, rectangle((x, 590), 14, 0.4), _WHITE - 50)
    for x, stripe in np.ndindex(2, 7):
        fill(ground.pixels, rectangle((196 + 728 * x, 578 + 4 * stripe), 18, 0.8), _WHITE - 30)


def _cloud(rng: Generator) -> Cloud:
    y, x = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
    body: Floats = 1.9 * np.exp(-(((x - 345) / 48) ** 2) - ((y - 135) / 52) ** 2)
    body += 0.6 * np.exp(-(((x - 400) / 70) ** 2) - ((y - 85) / 30) ** 2)
    opacity = np.tanh(1.7 * (body * (1 + 0.22 * noise(rng, WIDTH, HEIGHT, 36, 5))).clip(0) ** 1.5)
    return Cloud(opacity.astype(np.float32), (-0.15, 0.17), 242)
