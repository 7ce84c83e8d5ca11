"""The scenes that the shipped weights are trained on: towns, seas and airfields."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Floats
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.ground import Ground
from tracker_core.training.renderer.paint import log_uniform, noise, rectangle, tone
from tracker_core.training.renderer.routes import Route, random_progress
from tracker_core.training.renderer.scene import Camera, Cloud, Mover, Scene

_Layout = Callable[[Generator, int], tuple[Ground, list[Mover]]]
_LOOK_ALIKE_SHARE = 0.15


def random_scene(rng: Generator, frames: int) -> Scene:
    layouts: list[_Layout] = [_town, _sea, _airfield]
    ground, movers = layouts[rng.choice(3, p=[0.52, 0.32, 0.16])](rng, frames)
    drift = rng.normal(0, 0.04, 2)
    camera = Camera(
        drift=(drift[0], drift[1]),
        blur=rng.uniform(0.5, 1.35),
        noise=log_uniform(rng, 0.4, 3),
        colour_noise=rng.uniform(0, 2),
        sharpening=max(0, rng.uniform(-0.4, 0.7)),
        flicker=rng.uniform(0, 0.015),
        haze=max(0, rng.uniform(-0.3, 0.5)),
        jpeg_quality=int(rng.integers(65, 98)),
    )
    _roofs(rng, ground, movers, frames)
    weather = rng.random()
    cloud = (
        _overcast(rng, ground)
        if weather < 0.12
        else _puffs(rng, ground, movers, frames)
        if weather < 0.55
        else None
    )
    return Scene(ground, movers, frames, camera, cloud, log_uniform(rng, 0.3, 6), int(rng.integers(2**31)))


def _town(rng: Generator, frames: int) -> tuple[Ground, list[Mover]]:
    zoom = 1.0 if rng.random() < 0.85 else rng.uniform(1.5, 3.5)
    ground = Ground(rng, 256, 256, tone(rng, 55, 170, 8), rng.uniform(3, 22))
    ground.clutter(int(rng.integers(20, 170)))
    movers: list[Mover] = []
    roads = [Route.random(rng, ground.anywhere(0.25), 420, log_uniform(rng, 0.003, 0.06)) for _ in range(4)]
    asphalt = tone(rng, 35, 175, 3)
    for road in roads:
        width, colour = rng.uniform(5, 22) * zoom**0.7, asphalt + rng.normal(0, 8)
        ground.road(road, width, colour)
        speed = log_uniform(rng, 0.25, 2.2) * zoom**0.5
        for _ in range(int(rng.integers(3, 9) / zoom**0.7) + 1):
            side = rng.uniform(-0.42, 0.42) * width
            lane = road.beside(side) if side > 0 else road.beside(side).reversed()
            sprite = _look_alike(rng, movers) or _vehicle(rng, zoom, colour)
            progress = random_progress(rng, frames, speed * rng.uniform(0.7, 1.3), rng.uniform(110, 310))
            movers.append(Mover("vehicle", sprite, lane, progress, glint=_glint(rng, 0.45)))
    for road in roads:
        if rng.random() < 0.8:
            _bridge(rng, ground, road)
    ground.speckle(int(rng.integers(0, 250)), rng.uniform(0.5, 4))
    return ground, movers


def _vehicle(rng: Generator, zoom: float, road: Floats) -> sprites.Sprite:
    lorry = rng.random() < 0.35
    length, width = (
        (rng.uniform(8, 21), rng.uniform(2, 4)) if lorry else (rng.uniform(3, 7), rng.uniform(1.5, 3))
    )
    contrast = log_uniform(rng, 22, 220)
    dark = rng.random() < np.interp(road.mean(), [60, 150], [0.05, 0.5])
    colour = road + (-min(contrast, 0.7 * road.mean()) if dark else contrast)
    colour = colour + rng.normal(0, 25 if rng.random() < 0.15 else 3, 3)
    return sprites.vehicle(rng, length * zoom, width * zoom, colour)


def _sea(rng: Generator, frames: int) -> tuple[Ground, list[Mover]]:
    water = tone(rng, 25, 95, 4) * (rng.uniform(1, 1.4), rng.uniform(1, 1.2), rng.uniform(0.55, 1))
    ground = Ground(rng, 352, 352, water, rng.uniform(0.5, 6))
    ground.water[:] = 255
    for _ in range(int(rng.integers(0, 4))):
        place, angle = ground.anywhere(), rng.uniform(0, math.pi)
        quay = rectangle(place, rng.uniform(40, 250), rng.uniform(5, 30), angle)
        ground.building(quay, tone(rng, 90, 220), rng.uniform(1, 5), overhead=True)
    ground.speckle(int(rng.integers(0, 60)), rng.uniform(0, 1.5))
    movers: list[Mover] = []
    for _ in range(int(rng.integers(7, 13))):
        length = log_uniform(rng, 7, 80)
        hull = tone(rng, 200, 255) if rng.random() < 0.4 else tone(rng, 80, 210, 35)
        sprite = _look_alike(rng, movers) or sprites.ship(rng, length, length / rng.uniform(2.4, 7), hull)
        route = Route.random(rng, ground.anywhere(0.15), 500, log_uniform(rng, 0.001, 0.02))
        progress = random_progress(rng, frames, log_uniform(rng, 0.12, 1.5), 250)
        wake = sprite.length * log_uniform(rng, 1, 6) * (rng.random() < 0.85)
        foam = rng.uniform(0.3, 1.8), rng.uniform(0.7, 1.6)
        movers.append(Mover("ship", sprite, route, progress, wake, *foam, _glint(rng, 0.2)))
    return ground, movers


def _airfield(rng: Generator, frames: int) -> tuple[Ground, list[Mover]]:
    ground = Ground(rng, 352, 352, tone(rng, 60, 170, 8), rng.uniform(3, 14))
    ground.clutter(int(rng.integers(5, 120)))
    concrete = tone(rng, 60, 175, 3)
    movers: list[Mover] = []
    for _ in range(int(rng.integers(6, 10))):
        route = Route.random(rng, ground.anywhere(0.15), 500, log_uniform(rng, 0.002, 0.05))
        if rng.random() < 0.7:
            ground.road(route, rng.uniform(15, 45), concrete + rng.normal(0, 8))
        paint = tone(rng, 205, 255) if rng.random() < 0.8 else tone(rng, 50, 200, 20)
        sprite = _look_alike(rng, movers) or sprites.aircraft(rng, log_uniform(rng, 12, 65), paint)
        progress = random_progress(rng, frames, log_uniform(rng, 0.2, 4), 250)
        movers.append(Mover("aircraft", sprite, route, progress, glint=_glint(rng, 0.2)))
    ground.speckle(int(rng.integers(0, 150)), rng.uniform(0.5, 4))
    return ground, movers


def _look_alike(rng: Generator, movers: list[Mover]) -> sprites.Sprite | None:
    if movers and rng.random() < _LOOK_ALIKE_SHARE:
        return movers[-1].sprite
    return None


def _glint(rng: Generator, deepest: float) -> tuple[float, float, float]:
    return rng.uniform(0, deepest), log_uniform(rng, 0.02, 0.3), rng.uniform(0, 2 * math.pi)


def _bridge(rng: Generator, ground: Ground, road: Route) -> None:
    place, heading = road.pose(rng.uniform(130, 290))
    deck = rectangle(place, rng.uniform(6, 26), rng.uniform(30, 110), heading + rng.normal(0, 0.4))
    ground.building(deck, tone(rng, 50, 230), rng.uniform(0, 6), overhead=True)


def _roofs(rng: Generator, ground: Ground, movers: list[Mover], frames: int) -> None:
    """Small covers in some movers' way, whose edges look like what slides under them."""
    for mover in movers:
        if rng.random() < 0.12:
            place, heading = mover.pose(int(rng.integers(frames // 3, frames)))
            length, width = (
                mover.sprite.length * rng.uniform(1, 2) + rng.uniform(2, 16),
                mover.sprite.width + rng.uniform(2, 14),
            )
            roof = rectangle(place, length, width, heading + rng.normal(0, 0.3))
            ground.building(roof, tone(rng, 50, 250), max(0, rng.uniform(-3, 3)), overhead=True)


def _puffs(rng: Generator, ground: Ground, movers: list[Mover], frames: int) -> Cloud:
    """Small thick clouds that drift over some of the movers."""
    y, x = np.mgrid[: ground.height, : ground.width].astype(np.float32)
    wind, body = rng.normal(0, 0.2, 2), np.zeros_like(x)
    for pick in rng.integers(len(movers), size=4):
        frame = int(rng.integers(frames // 3, frames))
        across, down = (movers[pick].pose(frame)[0] - wind * frame).tolist()
        radius = 0.5 * movers[pick].sprite.length + log_uniform(rng, 3, 25)
        body += rng.uniform(1, 3) * np.exp(-((x - across) ** 2 + (y - down) ** 2) / radius**2)
    body *= 1 + rng.uniform(0, 0.35) * noise(rng, ground.width, ground.height, rng.uniform(12, 40), 4)
    return Cloud(np.tanh(1.5 * body.clip(0) ** 1.5), (wind[0], wind[1]), rng.uniform(190, 255))


def _overcast(rng: Generator, ground: Ground) -> Cloud:
    shape = noise(rng, ground.width, ground.height, rng.uniform(50, 130), 4)
    opacity = np.clip(
        (shape - rng.uniform(-0.3, 0.8)) * rng.uniform(0.4, 1.5), 0, min(1, rng.uniform(0.4, 1.5))
    )
    wind = rng.normal(0, 0.3, 2)
    return Cloud(opacity, (wind[0], wind[1]), rng.uniform(190, 255))
