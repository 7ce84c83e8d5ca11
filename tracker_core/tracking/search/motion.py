"""A target's motion over the ground: a constant-velocity Kalman filter, one frame a step."""

import copy
import math

import numpy as np
from filterpy.kalman import KalmanFilter

from tracker_core.geometry import Floats, Point

# Deviations in pixels and frames: a constant, then shares of the target's extent and of its speed.
_JITTER = 0.45, 0.03
_FIRST_SPEED = 1.5, 0.2
_ACCELERATION = 0.013, 0.0016, 0.015
_JOLT = 0.8, 0.05
"""More acceleration, under a lively camera."""
_SWERVE = 0.7
"""Acceleration across the course over that along it: things under way brake more readily than they turn."""
_IDENTITY = np.eye(2)
_SURPRISE_RATE, _GREATEST_SURPRISE = 0.08, 10


class Motion:
    """The state is x, y and their velocities. Noises grow with the target's extent and its speed."""

    def __init__(self, place: Point, extent: float) -> None:
        self._filter = KalmanFilter(dim_x=4, dim_z=2)
        self._filter.F = np.eye(4) + np.eye(4, k=2)
        self._filter.H = np.eye(2, 4)
        self._filter.inv = _inverse
        self._filter.x = np.array([*place, 0.0, 0.0])
        self._extent = extent
        self._jitter = _JITTER[0] + _JITTER[1] * extent
        speed = _FIRST_SPEED[0] + _FIRST_SPEED[1] * extent
        self._filter.P = np.diag([self._jitter, self._jitter, speed, speed]) ** 2
        self._surprise = 1.0
        """A running mean of squared innovations over their expected size: it widens both noises for
        footage that jerks, as padded or hand-held video does."""

    @property
    def place(self) -> Point:
        x, y = self._filter.x[:2].tolist()
        return x, y

    @property
    def velocity(self) -> Point:
        x, y = self._filter.x[2:].tolist()
        return x, y

    @property
    def covariance(self) -> tuple[float, float, float]:
        """Of the next measurement: xx, xy, yy."""
        (xx, xy), (_, yy) = self._filter.P[:2, :2].tolist()
        return xx + self._noise, xy, yy + self._noise

    @property
    def spread(self) -> float:
        """The deviation of a circle as large as the uncertainty ellipse."""
        xx, xy, yy = self.covariance
        return (xx * yy - xy * xy) ** 0.25

    @property
    def steady_spread(self) -> float:
        return math.sqrt(self._noise)

    @property
    def _noise(self) -> float:
        return self._jitter**2 * self._surprise

    def copy(self) -> "Motion":
        twin = copy.copy(self)
        # Shallow will do: filterpy replaces its arrays, and never edits them.
        twin._filter = copy.copy(self._filter)
        return twin

    def predict(self, liveliness: float = 0) -> None:
        vx, vy = self.velocity
        speed = math.hypot(vx, vy)
        acceleration = _ACCELERATION[0] + _ACCELERATION[1] * self._extent + _ACCELERATION[2] * speed
        along = (acceleration * self._surprise) ** 2 + (
            liveliness * (_JOLT[0] + _JOLT[1] * self._extent)
        ) ** 2
        across = along * _SWERVE**2
        lean = (along - across) / (speed**2 + 0.01)
        noise = np.zeros((4, 4))
        noise[2:, 2:] = [[across + lean * vx * vx, lean * vx * vy], [lean * vx * vy, across + lean * vy * vy]]
        self._filter.predict(Q=noise)

    def squared_distance(self, place: Point) -> float:
        """Mahalanobis, from the prediction."""
        (x, y), (xx, xy, yy) = self.place, self.covariance
        dx, dy = place[0] - x, place[1] - y
        return (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / (xx * yy - xy * xy)

    def correct(self, place: Point) -> None:
        surprise = min(self.squared_distance(place) / 2, _GREATEST_SURPRISE)
        self._filter.update(
            np.array(place), _IDENTITY * self._noise, self._filter.H
        )  # H spares it a reshape.
        self._surprise = max(1.0, self._surprise * (1 + _SURPRISE_RATE * (surprise - 1)))


def _inverse(matrix: Floats) -> Floats:
    """Of a 2×2 matrix: LAPACK's call costs more than the rest of the update."""
    (a, b), (c, d) = matrix.tolist()
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c)
