"""Where things go, and how fast."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Floats


@dataclass(frozen=True)
class Route:
    """A curve sampled once a pixel: `points` (n, 2) and their `headings` (n) in radians."""

    points: Floats
    headings: Floats

    @classmethod
    def steered(cls, middle: tuple[float, float], heading: float, curvature: Floats) -> "Route":
        """A route whose middle passes `middle` on `heading`, turning by `curvature` radians a pixel."""
        half = len(curvature) // 2
        headings = np.cumsum(curvature)
        headings += heading - headings[half]
        points = np.cumsum(np.stack([np.cos(headings), np.sin(headings)], axis=1), axis=0)
        return cls(points - points[half] + middle, headings)

    @classmethod
    def random(cls, rng: Generator, middle: tuple[float, float], length: int, bend: float) -> "Route":
        knots = np.linspace(0, length, length // 30 + 2)
        turning = rng.normal(0, bend, len(knots)) * (rng.random(len(knots)) < 0.5)
        return cls.steered(middle, rng.uniform(0, 2 * math.pi), np.interp(np.arange(length), knots, turning))

    def __len__(self) -> int:
        return len(self.points)

    def beside(self, offset: float) -> "Route":
        normals = np.stack([-np.sin(self.headings), np.cos(self.headings)], axis=1)
        return Route(self.points + normals * offset, self.headings)

    def reversed(self) -> "Route":
        return Route(self.points[::-1], self.headings[::-1] + math.pi)

    def pose(self, distance: float) -> tuple[Floats, float]:
        """Place and heading after `distance` pixels. Past either end the route runs straight on."""
        index = min(max(int(distance), 0), len(self) - 2)
        rest = distance - index
        place = self.points[index] + rest * (self.points[index + 1] - self.points[index])
        turn = self.headings[index + 1] - self.headings[index]
        return place, float(self.headings[index] + min(max(rest, 0), 1) * turn)


def random_progress(rng: Generator, frames: int, speed: float, middle: float) -> Floats:
    """Distance along a route on each frame, for something that cruises, stops, starts or stands."""
    pace = rng.choice(
        np.array([[1, 1, 1, 1], [1, 0.6, 1.2, 1], [1, 0.7, 0, 0], [0, 0, 0.7, 1.3], [0, 0, 0, 0]]),
        p=[0.45, 0.22, 0.1, 0.08, 0.15],
    )
    distance = np.cumsum(speed * np.interp(np.arange(frames), np.linspace(0, frames, len(pace)), pace))
    return distance - distance[frames // 2] + middle
