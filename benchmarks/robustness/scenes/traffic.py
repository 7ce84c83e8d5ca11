"""Roads, what covers them, and their traffic."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.robustness.scenes.driving import drive, lane_starts
from benchmarks.robustness.scenes.stills import SIDE
from benchmarks.robustness.scenes.world import ROUTE_LENGTH, World, glint, turning_route
from tracker_core.geometry import Floats
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.paint import (
    fill,
    log_uniform,
    noise,
    rectangle,
    rotation,
    stroke,
    to_bytes,
    tone,
)
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.scene import Mover

_LANE_WIDTH = 3.8
"""Pixels."""
_LORRIES = 0.12
_LANE_CHANGERS = 0.15
"""Shares of the vehicles."""
_BRIGHT = (45, 190)
_FAINT = (28, 48)
_DARK = (35, 80)
"""Grey levels between a vehicle's paint and the road. The camera's blur leaves a car about half."""
_CENTRE = np.array([SIDE, SIDE]) / 2


@dataclass(frozen=True)
class Traffic:
    """One kind of road scene. Calling it lays the scene out in a world."""

    roads: int = 2
    lanes: tuple[int, int] = (1, 2)
    """The fewest and the most each way."""
    spacing: tuple[float, float] = (70, 160)
    """The range of a road's mean distance between cars in a lane, in pixels."""
    speed: tuple[float, float] = (0.25, 1.2)
    """The range of a road's speed, in pixels a tick."""
    faint: float = 0.12
    dark: float = 0.12
    halting: float = 0.0
    """Shares of the vehicles."""
    signal: bool = False
    junction: bool = False
    covers: int = 0
    """Bridges, roofs and trees over each road."""
    flyover: bool = False
    towers: int = 0

    def __call__(self, rng: Generator, world: World) -> None:
        asphalt = tone(rng, 100, 165, 3) if self.dark > 0.3 else tone(rng, 55, 140, 3)
        lanes = int(rng.integers(self.lanes[0], self.lanes[1] + 1))
        width = 2 * lanes * _LANE_WIDTH + 2
        roads = _junction(rng) if self.junction else [_road(rng) for _ in range(self.roads)]
        paved = np.zeros_like(world.ground.water)
        for road in roads:
            world.ground.road(road, width, asphalt)
            stroke(paved, road.points[::4], 255, width)
        _wear(rng, world, paved)
        for road in roads:
            self._add_traffic(rng, world, road, lanes, asphalt)
            for _ in range(self.covers):
                _add_cover(rng, world, road, width)
        if self.flyover:
            deck = _add_flyover(rng, world, roads[0], asphalt)
            self._add_traffic(rng, world, deck, 1, asphalt, raised=True)
        world.add_towers(rng, self.towers, cv2.distanceTransform(255 - paved, cv2.DIST_L2, 3) > 20)

    def _add_traffic(
        self, rng: Generator, world: World, road: Route, lanes: int, asphalt: Floats, *, raised: bool = False
    ) -> None:
        ticks = world.ticks.stop
        road_speed = log_uniform(rng, *self.speed)
        spacing = rng.uniform(*self.spacing)
        for way in (road, road.reversed()):
            red_until = rng.uniform(0.1, 1.2) * ticks if self.signal else None
            for number in range(lanes):
                lane = way.beside((number + 0.5) * _LANE_WIDTH + 0.5)
                speed = road_speed * (1 - 0.08 * number)
                starts = lane_starts(rng, speed, spacing, ticks)
                vehicles = [self._vehicle(rng, asphalt) for _ in starts]
                lengths = np.array([sprite.length for _, sprite in vehicles])
                progress = drive(
                    rng, lane, starts, lengths, speed, ticks, halting=self.halting, red_until=red_until
                )
                for (label, sprite), own in zip(vehicles, progress, strict=True):
                    route = lane.beside(rng.normal(0, 0.25))
                    if lanes > 1 and rng.random() < _LANE_CHANGERS:
                        route = _changing_lane(route, rng.choice(own), -1 if number else 1)
                    world.add(Mover(label, sprite, route, own, glint=glint(rng, 0.3)), raised=raised)

    def _vehicle(self, rng: Generator, asphalt: Floats) -> tuple[str, sprites.Sprite]:
        shade = rng.choice(
            ["faint", "dark", "bright"], p=[self.faint, self.dark, 1 - (self.faint + self.dark)]
        )
        contrast = log_uniform(rng, *{"faint": _FAINT, "dark": _DARK, "bright": _BRIGHT}[shade])
        if shade == "dark":
            contrast = -min(contrast, 0.8 * asphalt.mean())
        colour = asphalt + contrast + rng.normal(0, 4, 3)
        if rng.random() < _LORRIES:
            return f"{shade}-lorry", sprites.vehicle(rng, rng.uniform(8, 17), rng.uniform(2.4, 3), colour)
        return f"{shade}-car", sprites.vehicle(rng, rng.uniform(3.2, 5.5), rng.uniform(1.8, 2.5), colour)


def _road(rng: Generator) -> Route:
    """A winding road whose ends are both beyond the ground."""
    while True:
        x, y = _CENTRE + rng.uniform(-60, 60, 2)
        road = Route.random(rng, (x, y), ROUTE_LENGTH, log_uniform(rng, 0.002, 0.015))
        if np.abs(road.points[[0, -1]] - _CENTRE).max(axis=1).min() > SIDE / 2:
            return road


def _junction(rng: Generator) -> list[Route]:
    """Two roads that cross at a right angle, and two ways that turn from one into the other."""
    middle = _CENTRE + rng.uniform(-40, 40, 2)
    heading = rng.uniform(0, 2 * math.pi)
    routes = [turning_route(middle, heading), turning_route(middle, heading + math.pi / 2)]
    for halfway in (heading + math.pi / 4, heading + 5 * math.pi / 4):
        radius = rng.uniform(12, 25)
        apex = middle + (math.sqrt(2) - 1) * radius * rotation(halfway)[:, 1]
        routes.insert(0, turning_route(apex, halfway, math.pi / 2, radius * math.pi / 2))
    return routes


def _changing_lane(lane: Route, at: float, lanes: int) -> Route:
    share = (1 + np.tanh((np.arange(len(lane)) - at) / 15)) / 2
    across = lane.beside(lanes * _LANE_WIDTH).points - lane.points
    return Route(lane.points + share[:, None] * across, lane.headings)


def _wear(rng: Generator, world: World, paved: np.ndarray) -> None:
    """Stain the roads, and let a little of the photograph show through them."""
    ground = world.ground
    stains = rng.uniform(1, 4) * noise(rng, SIDE, SIDE, 30, 4)[..., None]
    stains = stains + rng.uniform(0.04, 0.14) * (ground.photo - ground.photo.mean(axis=(0, 1)))
    ground.pixels = to_bytes(ground.pixels + stains * (paved[..., None] / 255))


def _add_cover(rng: Generator, world: World, road: Route, width: float) -> None:
    """A bridge or a roof with its shadow, or a patch of the photograph itself, as trees would be."""
    ground = world.ground
    place, heading = road.pose(ROUTE_LENGTH / 2 + rng.uniform(-120, 120))
    outline = rectangle(place, rng.uniform(9, 24), width + rng.uniform(8, 50), heading + rng.normal(0, 0.25))
    if rng.random() < 0.65:
        ground.building(outline, tone(rng, 60, 230), rng.uniform(0, 4), overhead=True)
        return
    patch = np.zeros_like(ground.overhead)
    fill(patch, outline, 255)
    np.copyto(ground.pixels, ground.photo, where=patch[..., None] > 127)
    ground.overhead |= patch


def _add_flyover(rng: Generator, world: World, road: Route, asphalt: Floats) -> Route:
    ground = world.ground
    place, heading = road.pose(ROUTE_LENGTH / 2)
    deck = turning_route(place, heading + rng.uniform(1, 2.1), rng.normal(0, 0.6), 150)
    width = rng.uniform(12, 24)
    stroke(ground.pixels, deck.points[::4] + 4 * ground.sun, 0.5 * asphalt, width)
    ground.road(deck, width - 3, asphalt + rng.normal(0, 6))
    stroke(ground.overhead, deck.points[::4], 255, width)
    return deck
