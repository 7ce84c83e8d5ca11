"""Vehicles, ships and aircraft as seen from above, nose to the right."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Floats
from tracker_core.training.renderer.paint import fill, noise, rectangle, rotation, tone

_OVERSAMPLING = 3


@dataclass(frozen=True)
class Sprite:
    """`pixels` is oversampled, premultiplied BGRA. `outline` is in scene pixels about its middle."""

    pixels: Floats
    outline: Floats
    altitude: float
    """Sets the length of the shadow."""

    @property
    def length(self) -> float:
        return float(np.ptp(self.outline[:, 0]))

    @property
    def width(self) -> float:
        return float(np.ptp(self.outline[:, 1]))

    @cached_property
    def colour(self) -> Floats:
        total = self.pixels.sum(axis=(0, 1))
        return total[:3] / total[3]

    def draw(self, image: Floats, place: Floats, heading: float, sun: Floats, shine: float) -> None:
        shadow = sun * self.altitude
        reach = math.hypot(self.length, self.width) / 2 + float(np.abs(shadow).max()) + 2
        left, top = max(int(place[0] - reach), 0), max(int(place[1] - reach), 0)
        region = image[top : max(int(place[1] + reach) + 1, 0), left : max(int(place[0] + reach) + 1, 0)]
        if region.size == 0:
            return
        linear = rotation(heading) / _OVERSAMPLING
        middle = (np.array(self.pixels.shape[1::-1]) - 1) / 2
        shift = place - (left, top) - 0.5 - linear @ middle
        size = region.shape[1], region.shape[0]
        body = cv2.warpAffine(self.pixels, np.column_stack([linear, shift]), size)
        shade = cv2.warpAffine(self.pixels, np.column_stack([linear, shift + shadow]), size)
        region *= 1 - 0.5 * shade[..., 3:]
        region += shine * (body[..., :3] - region * body[..., 3:])


def vehicle(rng: Generator, length: float, width: float, colour: Floats) -> Sprite:
    parts = []
    if length > 2.8 * width and rng.random() < 0.7:
        cab = rectangle((0.38 * length, 0), 0.24 * length, width)
        gap = rectangle((rng.uniform(0, 0.25) * length, 0), rng.uniform(0.05, 0.3) * length, width)
        cab_colour = tone(rng, 40, 255, 15) if rng.random() < 0.5 else colour
        parts = [(cab, cab_colour), (gap, colour * rng.uniform(0.4, 1))]
    elif length > 7:
        parts = [(rectangle((x * length, 0), 0.12 * length, 0.8 * width), colour * 0.4) for x in (0.18, -0.3)]
    return _build(rng, rectangle((0, 0), length, width), colour, parts, rng.uniform(0, 0.5) * width)


def ship(rng: Generator, length: float, width: float, colour: Floats) -> Sprite:
    bow = rng.uniform(0.1, 0.38)
    side = [(-0.5, 0.38), (-0.42, 0.5), (bow, 0.5), ((bow + 0.55) / 2, 0.32), (0.5, 0.03)]
    parts = []
    bays = int(rng.integers(2, 8))
    cargo, mixed = tone(rng, 60, 240, 25), rng.random() < 0.5
    for x in np.linspace(-0.22, bow - 0.04, bays):
        hatch = rectangle((x * length, 0), 0.75 * (bow + 0.2) * length / bays, 0.65 * width)
        parts.append((hatch, tone(rng, 60, 240, 30) if mixed else cargo))
    house_at = rng.choice([-0.36, -0.36, -0.05, 0.1]) * length
    house = rectangle((house_at, 0), rng.uniform(0.1, 0.25) * length, 0.8 * width)
    parts.append((house, tone(rng, 215, 255)))
    return _build(rng, _mirrored(side) * (length, width), colour, parts, rng.uniform(0.1, 0.35) * width)


def aircraft(rng: Generator, length: float, colour: Floats) -> Sprite:
    body, span, sweep = rng.uniform(0.045, 0.065), rng.uniform(0.4, 0.52), rng.uniform(0.05, 0.25)
    wing = [(-0.08, body), (-sweep, span), (0.045 - sweep, span), (0.13, body)]
    tail = [(-0.5, 0.015), (-0.5, 0.17), (-0.46, 0.17), (-0.35, 0.8 * body)]
    outline = _mirrored([*tail, *wing, (0.41, body), (0.47, 0.6 * body), (0.5, 0.005)]) * length
    parts = [
        (_mirrored(wing) * length, colour * rng.uniform(0.7, 1)),
        (rectangle((0, 0), 0.86 * length, 2 * body * length), colour),
        (rectangle((-0.42 * length, 0), 0.14 * length, body * length), tone(rng, 60, 230, 40)),
    ]
    return _build(rng, outline, colour, parts, rng.uniform(0.03, 0.12) * length)


def _mirrored(side: list[tuple[float, float]]) -> Floats:
    return np.array(side + [(x, -y) for x, y in reversed(side)])


def _build(
    rng: Generator, outline: Floats, colour: Floats, parts: list[tuple[Floats, Floats]], altitude: float
) -> Sprite:
    width, height = (np.ceil(np.ptp(outline, axis=0) + 3) * _OVERSAMPLING).astype(int).tolist()
    middle = np.array([width, height]) / 2
    paint = np.full((height, width, 3), np.clip(colour, 0, 255), np.uint8)
    for shape, part_colour in parts:
        fill(paint, shape * _OVERSAMPLING + middle, part_colour)
    mask = np.zeros((height, width), np.uint8)
    fill(mask, outline * _OVERSAMPLING + middle, 255)
    alpha = mask[..., None] / np.float32(255)
    weathering = 1 + rng.uniform(0, 0.06) * noise(rng, width, height, 6)[..., None]
    pixels = np.concatenate([paint * weathering * alpha, alpha], axis=2, dtype=np.float32)
    return Sprite(cv2.blur(pixels, (_OVERSAMPLING, _OVERSAMPLING)), outline, altitude)  # type: ignore[arg-type]
