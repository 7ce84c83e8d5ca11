"""Everything in a scene that stands still."""

import math

import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Floats, Image
from tracker_core.training.renderer.paint import (
    disc,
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


class Ground:
    """A picture of the ground, with masks (0 to 255) of its water and of what things pass under."""

    def __init__(self, rng: Generator, width: int, height: int, colour: Floats, roughness: float) -> None:
        self.rng, self.width, self.height = rng, width, height
        self.sun = rotation(rng.uniform(0, 2 * math.pi))[0]
        self.pixels = self._texture(colour, roughness)
        self.water = np.zeros((height, width), np.uint8)
        self.overhead = np.zeros((height, width), np.uint8)

    def anywhere(self, margin: float = 0) -> tuple[float, float]:
        x, y = self.rng.uniform(margin, 1 - margin, 2)
        return x * self.width, y * self.height

    def surface(self, outline: Floats, colour: Floats, roughness: float, *, wet: bool = False) -> None:
        mask = np.zeros_like(self.water)
        fill(mask, outline, 255)
        np.copyto(self.pixels, self._texture(colour, roughness), where=mask[..., None] > 127)
        fill(self.water, outline, 255 * wet)

    def building(self, outline: Floats, colour: Floats, storeys: float, *, overhead: bool = False) -> None:
        for part in (0.5, 1):
            fill(self.pixels, outline + self.sun * storeys * part, tone(self.rng, 25, 55, 2))
        fill(self.pixels, outline, colour)
        middle = outline.mean(axis=0)
        inset = middle + (outline - middle) * self.rng.uniform(0.3, 0.85)
        fill(self.pixels, inset, colour * self.rng.uniform(0.75, 1.1))
        fill(self.water, outline, 0)
        if overhead:
            fill(self.overhead, outline, 255)

    def rows(self, centre: tuple[float, float], angle: float, item: tuple[float, float], count: int) -> None:
        """A car park or a container yard: standing look-alikes."""
        length, width = item
        for index in range(count):
            if self.rng.random() < 0.75:
                slot = ((index % 3 - 1) * length * 1.4, (index // 3 - count / 6) * (width + 1.5))
                outline = rectangle(rotation(angle) @ slot + centre, length, width, angle)
                fill(self.pixels, outline, tone(self.rng, 40, 255, 16))

    def trees(self, centre: tuple[float, float], spread: float, count: int) -> None:
        colour = tone(self.rng, 25, 65, 2) * (0.85, 1.1, 0.85)
        for place in self.rng.normal(centre, spread, (count, 2)):
            fill(self.pixels, disc(place, self.rng.uniform(1, 3.5)), colour * self.rng.uniform(0.8, 1.3))

    def road(self, route: Route, width: float, colour: Floats) -> None:
        stroke(self.pixels, route.points[::4], colour * self.rng.uniform(0.6, 1.7), width + 3)
        stroke(self.pixels, route.points[::4], colour, width)
        marking = colour + self.rng.uniform(0, 45)
        middle = route.points
        dash = int(self.rng.choice([2, 4, 12]))
        for start in range(0, len(route) - dash, 12):
            stroke(self.pixels, middle[[start, start + dash]], marking, 1)

    def clutter(self, count: int, largest: float = 50) -> None:
        """Fields, buildings, tanks, woods and yards at random."""
        rng = self.rng
        grid = rng.uniform(0, math.pi)
        for kind in np.sort(rng.choice(5, count, p=[0.15, 0.15, 0.12, 0.5, 0.08])):
            place = self.anywhere()
            angle = grid if rng.random() < 0.7 else rng.uniform(0, math.pi)
            length, width = log_uniform(rng, 4, largest), log_uniform(rng, 3, largest / 2)
            if kind == 0:
                fill(self.pixels, rectangle(place, 3 * length, 3 * width, angle), tone(rng, 50, 180, 9))
            elif kind == 1:
                self.trees(place, rng.uniform(3, 14), int(rng.integers(3, 20)))
            elif kind == 2:
                self.rows(
                    place, angle, (log_uniform(rng, 3, 14), rng.uniform(1, 2)), int(rng.integers(4, 24))
                )
            elif kind == 3:
                self.building(
                    rectangle(place, length, width, angle), tone(rng, 70, 255, 12), rng.uniform(0, 5)
                )
            else:
                self.building(disc(place, width / 2), tone(rng, 170, 255), rng.uniform(0, 4))

    def speckle(self, count: int, strength: float) -> None:
        """Stains, poles, buoys and grain: small marks that a tiny target could be mistaken for."""
        rng = self.rng
        for _ in range(count):
            x, y = self.anywhere()
            colour = self.pixels[int(y), int(x)] + rng.normal(10, 40)
            fill(self.pixels, rectangle((x, y), rng.uniform(0.5, 4), rng.uniform(0.2, 1.5), x), colour)
        grain = noise(rng, self.width, self.height, rng.uniform(3, 12), 3)[..., None]
        self.pixels = to_bytes(self.pixels + strength * grain)

    def _texture(self, colour: Floats, roughness: float) -> Image:
        shade = noise(self.rng, self.width, self.height, self.rng.uniform(30, 120), 5)[..., None]
        tint = noise(self.rng, self.width, self.height, 70, 2)[..., None] * self.rng.normal(0, 0.25, 3)
        return to_bytes(colour + roughness * (shade + tint))
