"""A target's motion over the ground: a constant-velocity Kalman filter, one frame a step."""

import copy
import math

import numpy as np
from filterpy.kalman import KalmanFilter

from tracker_core.geometry import Floats, Point

P = dict(r0=0.45, r1=0.03, q0=0.02, q1=0.002, qs=0.015, across=0.7, adapt=0.08, v0=1.5)


class Motion:
    """The state is x, y and their velocities. Noises grow with the target's extent and its speed."""

    def __init__(self, place: Point, extent: float) -> None:
        self._filter = KalmanFilter(dim_x=4, dim_z=2)
        self._filter.F = np.eye(4) + np.eye(4, k=2)
        self._filter.H = np.eye(2, 4)
        self._filter.inv = _inverse
        self._filter.x = np.array([*place, 0.0, 0.0])
        self._extent = extent
        self._jitter = P["r0"] + P["r1"] * extent
        self._filter.P = np.diag([self._jitter, self._jitter, *[P["v0"] + 0.2 * extent] * 2]) ** 2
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
        twin._filter = copy.copy(
            self._filter
        )  # Shallow will do: filterpy replaces its arrays, never edits them.
        return twin

    def predict(self) -> None:
        vx, vy = self.velocity
        speed = math.hypot(vx, vy)
        along = (P["q0"] + P["q1"] * self._extent + P["qs"] * speed) ** 2 * self._surprise**2
        across = along * P["across"] ** 2
        # Things under way brake more readily than they swerve.
        lean = (along - across) / (speed**2 + 0.01)
        noise = np.zeros((4, 4))
        noise[2:, 2:] = [[across + lean * vx * vx, lean * vx * vy], [lean * vx * vy, across + lean * vy * vy]]
        self._filter.predict(Q=noise)

    def squared_distance(self, place: Point) -> float:
        """Mahalanobis, from the prediction."""
        (x, y), (xx, xy, yy) = self.place, self.covariance
        dx, dy = place[0] - x, place[1] - y
        return (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / (xx * yy - xy * xy)

    def correct(self, place: Point, doubt: float = 1) -> None:
        surprise = min(self.squared_distance(place) / 2, 10)
        self._filter.update(np.array(place), R=np.eye(2) * (self._noise * doubt))
        self._surprise = max(1.0, self._surprise * (1 + P["adapt"] * (surprise - 1)))


def _inverse(matrix: Floats) -> Floats:
    """Of a 2×2 matrix: LAPACK's call costs more than the rest of the update."""
    (a, b), (c, d) = matrix.tolist()
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c)
