"""A target's own pixels, and finding them again when it has moved, turned and grown."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Frame, Point
from tracker_core.scene.patch import Patch, shrink_factor
from tracker_core.tracking.search.shape import turned_size

_LONGER_SIDE, _RIM = 28, 3
"""Pixels. Few enough that a start which is off by a tenth of the target still converges."""
_FALL_OFF = 0.7
_MOST_ROUNDS, _SETTLED = 3, 0.1
_FLATTEST = 2.0
_STIFFNESS = 0.3, 1.0, 1.0
"""Against a change of size, of shape and of heading, for a poor match. A perfect one is believed outright."""
_RESTLESS = 4.0
"""How much less a pixel counts that keeps changing: it is a wake, or the ground going by."""
_LOYALTY = 4.0
"""The first look's pull against a new one's, under a calm camera. With less, the look creeps down a wake."""


class Pose(NamedTuple):
    centre: Point
    stretch: tuple[float, float] = (1.0, 1.0)
    """Along the aligner's own axes."""
    turn: float = 0.0
    ncc: float = 1.0
    """The normalised correlation with the aligner."""


class Look(NamedTuple):
    first: Floats
    usual: Floats
    unrest: Floats
    """How much each pixel has been changing."""


class TemplateAligner:
    """The network finds a thing's middle as it was taught to, and may count a wake in. Aligning the target's
    own pixels puts the box back where it was meant, to a fraction of a pixel. An aligner never changes."""

    def __init__(self, box: Box, source: Frame | Look) -> None:
        """From the frame that the box is on, or from a look that was learned since."""
        self._box, self._step = box, max(max(box.w, box.h) / _LONGER_SIDE, 1.0)
        self._size = columns, rows = tuple(max(round(side / self._step), 2) + 2 * _RIM for side in box[2:])
        if not isinstance(source, Look):
            first = self._cut(self._patch(source, Pose(box.centre)), Pose(box.centre))
            source = Look(first, first, np.zeros((rows, columns, 1), np.float32))
        self._look = _, pixels, unrest = source
        self._radius = radius = max(columns, rows) / 2
        x = (np.arange(columns, dtype=np.float32)[:, None] - (columns - 1) / 2) / radius
        y = (np.arange(rows, dtype=np.float32)[:, None, None] - (rows - 1) / 2) / radius
        weights = np.exp(-2 * _FALL_OFF * ((x * radius / columns) ** 2 + (y * radius / rows) ** 2))
        weights /= 1 + _RESTLESS * unrest / (unrest.mean() + 4)
        self._mass = (weights / weights.sum()).ravel()
        across, down = (cv2.Sobel(pixels, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
        wider, taller = across * x, down * y
        basis = np.array(
            [pixels, across, down, wider + taller, wider - taller, down * x - across * y]
        ).reshape(6, -1, 3)
        basis -= (self._mass @ basis)[:, None]  # So that a change of light explains nothing.
        self._projection = (basis * self._mass[:, None]).reshape(6, -1)
        self._normal = normal = (self._projection @ basis.reshape(6, -1).T).astype(float) + 1e-6 * np.eye(6)
        self.is_usable = normal[0, 0] > 3 * _FLATTEST**2
        self._stiffness = np.diag([0, 0, 0, *_STIFFNESS]) * (normal[1, 1] + normal[2, 2])
        self._damped = normal + np.diag([0, 1, 1, 1, 1, 1]) * 0.002 * (normal[1, 1] + normal[2, 2])
        self._rigidity = np.diag([0, 0, 0, 1, 1, 0]) * (normal[1, 1] + normal[2, 2])
        # Edges run along an oblong thing, so they tell which diagonal of its box it lies on.
        self._slant = -1.3 * normal[1, 2] / math.sqrt(normal[1, 1] * normal[2, 2])

    def align(self, frame: Frame, start: Pose, liveliness: float) -> Pose:
        """Gauss-Newton from a pose that is near. Under a calm camera a thing may turn, but not stretch."""
        patch, (x, y), (wider, taller), turn, _ = self._patch(frame, start), *start
        moved, normal = np.zeros(6), self._damped + self._rigidity * (1 / (liveliness + 1e-6) - 1)
        for _ in range(_MOST_ROUNDS):
            pixels = self._cut(patch, Pose((x, y), (wider, taller), turn)).reshape(-1, 3)
            pixels -= self._mass @ pixels
            shares = self._projection @ pixels.ravel()
            variance = sum((self._mass @ np.square(pixels)).tolist())
            shared, own = shares.item(0), self._normal.item(0)
            ncc, gain = shared / math.sqrt(own * variance + 1e-6), shared / own
            if gain < 0.1:
                return start._replace(ncc=0.0)
            prior = self._stiffness * (1 - ncc**2)
            # OpenCV's solver costs a fifth of NumPy's on a matrix this small.
            errors = cv2.solve(normal + prior, (shares / gain + prior @ moved)[:, None])[1].ravel().tolist()
            _, dx, dy, grow, flatten, spin = change = [min(max(-error, -2), 2) for error in errors]
            moved += change
            cos, sin = math.cos(turn), math.sin(turn)
            along, abreast = dx * wider * self._step, dy * taller * self._step
            x, y = x + cos * along - sin * abreast, y + sin * along + cos * abreast
            wider *= math.exp((grow + flatten) / self._radius)
            taller *= math.exp((grow - flatten) / self._radius)
            turn += spin / self._radius
            if max(abs(dx), abs(dy), abs(grow), abs(flatten), abs(spin)) < _SETTLED:
                break
        return Pose((x, y), (wider, taller), turn, ncc)

    def having_seen(self, frame: Frame, pose: Pose, share: float, liveliness: float) -> "TemplateAligner":
        """Its look moves by `share` to what the pose shows."""
        first, pixels, unrest = self._look
        change = self._cut(self._patch(frame, pose), pose) - pixels
        squares = np.square(change - change.mean(axis=(0, 1))).mean(axis=2, keepdims=True)
        pixels = pixels + share * (change + _LOYALTY * (1 - liveliness) * (first - pixels))
        unrest = unrest + share * (cv2.blur(squares, (3, 3))[..., None] - unrest)
        return TemplateAligner(self._box, Look(first, pixels, unrest))

    def size(self, pose: Pose) -> tuple[float, float]:
        return turned_size(
            self._box.w * pose.stretch[0], self._box.h * pose.stretch[1], self._slant, pose.turn
        )

    def _patch(self, frame: Frame, pose: Pose) -> Patch:
        step = self._step * max(pose.stretch)
        return Patch.of(frame, pose.centre, step * (math.hypot(*self._size) + 8), shrink_factor(step, 1))

    def _cut(self, patch: Patch, pose: Pose) -> Floats:
        across, down = (self._step * each for each in pose.stretch)
        return patch.turned_crop(pose.centre, (across, down), pose.turn, self._size).astype(np.float32)
