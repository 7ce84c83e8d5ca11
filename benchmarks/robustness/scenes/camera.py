"""The satellite's camera: where it points, and its blur and noise."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from benchmarks.robustness.scenes.stills import SIDE
from benchmarks.robustness.views import TURN_DEGREES, ZOOM, camera_maps, warped
from tracker_core.geometry import Floats, Image
from tracker_core.training.renderer.paint import log_uniform, noise, to_bytes

SIZE = 320, 320
"""The picture's width and height."""
Pointing = Literal["steady", "shaking", "turning"]


@dataclass(frozen=True)
class Camera:
    maps: Floats
    """(frames, 2, 3), from the ground to the picture."""
    blur: float
    """Pixels of deviation."""
    noise: float
    """Grey levels of deviation."""
    gains: Floats
    """For each frame."""
    crf: int

    @classmethod
    def random(cls, rng: Generator, frames: int, pointing: Pointing) -> "Camera":
        flicker = rng.normal(0, rng.uniform(0, 0.008), frames)
        return cls(
            maps=_maps(rng, frames, pointing),
            blur=rng.uniform(0.8, 1.3),
            noise=log_uniform(rng, 1, 3.2),
            gains=np.linspace(1, rng.uniform(0.93, 1.07), frames) + flicker,
            crf=int(rng.integers(15, 25)),
        )

    def film(self, rng: Generator, light: Floats, frame: int) -> Image:
        soft = cv2.GaussianBlur(light, (0, 0), self.blur * rng.uniform(0.95, 1.05))
        grain = self.noise * noise(rng, *SIZE, 1.6)
        return to_bytes(warped(soft, self.maps[frame], SIZE) * float(self.gains[frame]) + grain[..., None])


def _maps(rng: Generator, frames: int, pointing: Pointing) -> Floats:
    """Every camera drifts, trembles and turns a little. A shaking one also sways, and jumps twice."""
    elapsed = np.linspace(0, 1, frames)
    shifts = np.outer(elapsed - 0.5, rng.normal(0, 8, 2))
    shifts += rng.normal(0, log_uniform(rng, 0.03, 0.25), (frames, 2))
    degrees = rng.normal(0, 0.4)
    zoom = rng.normal(1, 0.004)
    if pointing == "shaking":
        shifts += gaussian_filter1d(rng.normal(0, rng.uniform(2, 6), (frames, 2)), 1.5, axis=0)
        away, back = np.sort(rng.choice(np.arange(5, frames - 5), 2, replace=False))
        shifts[away:back] += rng.choice([-1, 1], 2) * rng.uniform(8, 24, 2)
    elif pointing == "turning":
        degrees = rng.choice([-1, 1]) * TURN_DEGREES
        zoom = ZOOM
    centre = SIDE / 2, SIDE / 2
    return camera_maps(centre, shifts + np.array(SIZE) / 2, degrees * elapsed, 1 + (zoom - 1) * elapsed)
