"""Brushes that the ground, the sprites and the weather share."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Floats, Image

_SUBPIXEL_BITS = 4


def noise(rng: Generator, width: int, height: int, grain: float, octaves: int = 1) -> Floats:
    """Smooth noise of about unit deviation whose largest features are `grain` pixels across."""
    total = np.zeros((height, width), np.float32)
    for octave in range(octaves):
        cell = max(grain / 2**octave, 1)
        grid = rng.standard_normal((int(height / cell) + 2, int(width / cell) + 2), dtype=np.float32)
        total += 0.6**octave * cv2.resize(grid, (width, height), interpolation=cv2.INTER_CUBIC)
    return total


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def tone(rng: Generator, low: float, high: float, colourfulness: float = 5) -> Floats:
    """A BGR colour near a grey between `low` and `high`."""
    return np.clip(rng.uniform(low, high) + rng.normal(0, colourfulness, 3), 0, 255)


def rotation(angle: float) -> Floats:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def rectangle(centre: Floats | tuple[float, float], length: float, width: float, angle: float = 0) -> Floats:
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (length / 2, width / 2)
    return corners @ rotation(angle).T + centre


def disc(centre: Floats | tuple[float, float], radius: float) -> Floats:
    angles = np.linspace(0, 2 * math.pi, 16, endpoint=False)
    return np.stack([np.cos(angles), np.sin(angles)], axis=1) * radius + centre


def fill(image: Image, outline: Floats, colour: Floats | float) -> None:
    cv2.fillPoly(image, [_fixed(outline)], _scalar(colour), cv2.LINE_AA, _SUBPIXEL_BITS)


def stroke(image: Image, points: Floats, colour: Floats | float, width: float) -> None:
    thickness = max(1, round(width))
    cv2.polylines(image, [_fixed(points)], False, _scalar(colour), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def blend(image: Floats, colour: Floats, alpha: Floats) -> Floats:
    """Lay `colour`, an image like `image`, over it with a one-channel opacity."""
    return cv2.blendLinear(image, colour, 1 - alpha, alpha)  # type: ignore[return-value]


def to_bytes(image: Floats) -> Image:
    return cv2.convertScaleAbs(np.maximum(image, 0))


def _fixed(points: Floats) -> np.ndarray:
    return np.round((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)


def _scalar(colour: Floats | float) -> list[float]:
    return np.atleast_1d(colour).astype(float).tolist()
