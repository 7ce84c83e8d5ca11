"""All that a scene holds, before a camera films it."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.robustness.scenes.stills import SIDE, PhotoGround
from tracker_core.geometry import Floats, Image
from tracker_core.training.renderer.paint import blend, fill, noise, rectangle, rotation, tone
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.scene import Cloud, Mover

TICK_RATE = 25
"""Ticks a second. Motion is worked out on every tick, and a slow camera films only some of them."""
ROUTE_LENGTH = 600
"""Pixels."""
_CLOUD_COVER = (0.35, 0.9)
"""The opacities at which cloud begins to cover a mover, and covers it wholly."""
_SPINE = np.linspace(-0.5, 0.5, 5)
"""Points along a mover, as shares of its length."""


def turning_route(middle: Floats, heading: float, turn: float = 0, over: float = 2) -> Route:
    """A straight route, but for a turn of so many radians over so many pixels round its middle."""
    within = np.abs(np.arange(ROUTE_LENGTH) - ROUTE_LENGTH / 2) < over / 2
    return Route.steered((middle[0], middle[1]), heading, np.where(within, turn / within.sum(), 0))


def glint(rng: Generator, deepest: float) -> tuple[float, float, float]:
    """A random `Mover.glint`."""
    return rng.uniform(0, deepest), rng.uniform(0.02, 0.2), rng.uniform(0, 2 * math.pi)


@dataclass(frozen=True)
class Tower:
    """A tall building, whose top moves over the ground as the satellite passes."""

    base: Floats
    lean: Floats
    """The top's offset on the first tick, in pixels."""
    velocity: Floats
    """Pixels a tick."""
    wall: Floats
    roof: list[tuple[Floats, Floats]]
    """Outlines, as if they lay on the base, with their colours."""

    def draw(self, pixels: Image, overhead: Image, tick: int) -> None:
        offset = self.lean + self.velocity * tick
        corners = np.concatenate([self.base, self.base + offset]).astype(np.float32)
        outline = cv2.convexHull(corners)[:, 0].astype(float)
        fill(pixels, outline, self.wall)
        fill(overhead, outline, 255)
        for shape, colour in self.roof:
            fill(pixels, shape + offset, colour)


@dataclass
class World:
    ground: PhotoGround
    ticks: range
    """The tick of each frame."""
    movers: list[Mover] = field(default_factory=list)
    raised: list[bool] = field(default_factory=list)
    """For each mover, whether it is on top of the bridges."""
    towers: list[Tower] = field(default_factory=list)
    cloud: Cloud | None = None
    waves: float = 0
    """Grey levels."""
    spines: list[Floats] = field(default_factory=list)
    """For each mover, (frames, points, 2): points along it from tail to nose."""

    def add(self, mover: Mover, *, raised: bool = False) -> bool:
        """Add a mover, unless it is never over the ground or would collide. Say whether it was added."""
        spine = self.spine_of(mover)
        is_near = ((spine >= 0) & (spine < SIDE)).all(axis=(1, 2))
        if not is_near.any():
            return False
        for other, level, theirs in zip(self.movers, self.raised, self.spines, strict=True):
            gaps = np.abs(_complex(spine[is_near, :, None]) - _complex(theirs[is_near, None]))
            if level == raised and gaps.min() < (mover.sprite.width + other.sprite.width) / 2:
                return False
        self.movers.append(mover)
        self.raised.append(raised)
        self.spines.append(spine)
        return True

    def spine_of(self, mover: Mover) -> Floats:
        poses = [mover.pose(tick) for tick in self.ticks]
        places = np.array([place for place, _ in poses])
        headings = np.array([heading for _, heading in poses])
        along = np.column_stack([np.cos(headings), np.sin(headings)]) * mover.sprite.length
        return places[:, None] + _SPINE[:, None] * along[:, None]

    def add_towers(self, rng: Generator, count: int, allowed: np.ndarray) -> None:
        """Towers whose middles are where a mask allows. The tallest top moves 8 to 20 px in the scene."""
        spots = np.argwhere(allowed)[:, ::-1]
        direction = rotation(rng.uniform(0, 2 * math.pi))[0]
        lean = rng.normal(0, 7, 2)
        speed = rng.uniform(8, 20) / self.ticks.stop
        grid = rng.uniform(0, math.pi)
        for place in rng.choice(spots, min(count, len(spots))):
            height = rng.uniform(0.3, 1)
            length, width = rng.uniform(16, 40, 2)
            base = rectangle(place, length, width, grid)
            roof = [(base, tone(rng, 130, 245, 8))]
            for offset in rng.uniform(-0.28, 0.28, (6, 2)) * min(length, width):
                detail = rectangle(place + offset, rng.uniform(2, 8), rng.uniform(2, 6), grid)
                roof.append((detail, tone(rng, 50, 255)))
            wall = tone(rng, 45, 130)
            self.towers.append(Tower(base, height * lean, height * speed * direction, wall, roof))

    def visibility(self) -> Floats:
        """(movers, frames): the share of each mover that nothing covers."""
        columns, rows = np.moveaxis(np.array(self.spines).clip(0, SIDE - 1).astype(int), -1, 0)
        shares = []
        for frame, tick in enumerate(self.ticks):
            under = rows[:, frame], columns[:, frame]
            shown = 1 - self._standing(tick)[1][under] / 255
            shown[self.raised] = 1
            if self.cloud:
                shown *= np.interp(self.cloud.on(tick)[under], _CLOUD_COVER, (1, 0))
            shares.append(shown.mean(axis=1))
        return np.array(shares).T

    def render(self, rng: Generator, frame: int) -> Floats:
        """The light that leaves the ground on a frame."""
        tick = self.ticks[frame]
        pixels, overhead = self._standing(tick)
        standing = pixels.astype(np.float32)
        image: Floats = standing.copy()
        if self.waves:
            image += self._sea(rng, tick)[..., None]
        self._draw_movers(image, tick, raised=False)
        if overhead.any():
            image = blend(image, standing, overhead / np.float32(255))
        self._draw_movers(image, tick, raised=True)
        if self.cloud:
            image = blend(image, np.full_like(image, self.cloud.brightness), self.cloud.on(tick))
        return image

    def _standing(self, tick: int) -> tuple[Image, Image]:
        """The ground with its towers, and the mask of what covers movers."""
        pixels = self.ground.pixels.copy()
        overhead = self.ground.overhead.copy()
        for tower in self.towers:
            tower.draw(pixels, overhead, tick)
        return pixels, overhead

    def _draw_movers(self, image: Floats, tick: int, *, raised: bool) -> None:
        for mover, level in zip(self.movers, self.raised, strict=True):
            if level == raised:
                mover.sprite.draw(image, *mover.pose(tick), self.ground.sun, mover.shine(tick))

    def _sea(self, rng: Generator, tick: int) -> Floats:
        """The light of wakes, of a swell that travels and of ripples that do not last."""
        foam = np.zeros_like(self.ground.water)
        for mover in self.movers:
            mover.draw_wake(foam, tick)
        swell = np.roll(noise(np.random.default_rng(0), SIDE, SIDE, 6), tick // 6, axis=1)
        ripple = noise(rng, SIDE, SIDE, 2.5)
        light = cv2.GaussianBlur(foam, (0, 0), 1) * (0.7 + 0.1 * ripple) + self.waves * (ripple + swell) / 2
        return light * (self.ground.water / np.float32(255))


def _complex(points: Floats) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]
