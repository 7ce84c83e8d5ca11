"""A scene in motion, and the camera that films it."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Image, Point
from tracker_core.training.renderer.ground import Ground
from tracker_core.training.renderer.paint import blend, noise, rotation, stroke, to_bytes
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.sprites import Sprite

_BLUR_MARGIN = 2.0
"""People draw round the blurred image of a thing, which is this many pixels larger than the thing."""


@dataclass(frozen=True)
class Mover:
    label: str
    sprite: Sprite
    route: Route
    progress: Floats
    """Distance along the route on each frame."""
    wake_length: float = 0
    wake_strength: float = 1
    wake_width: float = 1
    glint: tuple[float, float, float] = (0, 0, 0)
    """Depth, radians a frame and phase of the swing in its contrast as the sun catches it."""

    def shine(self, frame: int) -> float:
        depth, rate, phase = self.glint
        return math.exp(depth * math.sin(rate * frame + phase))

    def pose(self, frame: int) -> tuple[Floats, float]:
        return self.route.pose(self.progress[frame])

    def draw_wake(self, foam: Image, frame: int) -> None:
        now = max(frame, 1)
        vigour = min(1.0, (self.progress[now] - self.progress[now - 1]) / 0.25) * self.wake_strength
        if self.wake_length * vigour <= 0:
            return
        length, beam = self.sprite.length, self.sprite.width * self.wake_width
        ages = np.linspace(1, 0, 12)
        poses = [self.route.pose(self.progress[frame] + 0.35 * length - a * self.wake_length) for a in ages]
        track = np.array([place for place, _ in poses])
        spread = np.array([rotation(heading)[:, 1] for _, heading in poses])
        spread *= (0.55 * beam + 0.13 * self.wake_length * ages)[:, None]
        for index, age in enumerate(ages[1:]):
            part = slice(index, index + 2)
            for side in (-1, 1):
                stroke(foam, (track + side * spread)[part], 130 * vigour * (1 - age) ** 3, beam / 6)
            stroke(foam, track[part], 255 * vigour * (1 - age) ** 1.3, beam * (0.55 + 0.4 * age))


@dataclass(frozen=True)
class Cloud:
    opacity: Floats
    """Over the whole ground, on frame 0."""
    velocity: Point
    brightness: float = 235

    def on(self, frame: int) -> Floats:
        return _shifted(self.opacity, (self.velocity[0] * frame, self.velocity[1] * frame))


@dataclass(frozen=True)
class Camera:
    drift: Point = (0.0, 0.0)
    """Pixels a frame by which the ground moves in the picture."""
    blur: float = 0.8
    noise: float = 1.5
    colour_noise: float = 0.0
    sharpening: float = 0.0
    flicker: float = 0.0
    haze: float = 0.0
    jpeg_quality: int | None = None

    def offset(self, frame: int) -> Point:
        return self.drift[0] * frame, self.drift[1] * frame


@dataclass
class Scene:
    """Any frame can be rendered on its own, and always comes out the same."""

    ground: Ground
    movers: list[Mover]
    frames: int
    camera: Camera = field(default_factory=Camera)
    cloud: Cloud | None = None
    waves: float = 0.0
    seed: int = 0

    def box(self, mover: Mover, frame: int) -> Box:
        place, heading = mover.pose(frame)
        outline = mover.sprite.outline @ rotation(heading).T + place + self.camera.offset(frame)
        low, high = outline.min(axis=0) - _BLUR_MARGIN / 2, outline.max(axis=0) + _BLUR_MARGIN / 2
        return Box(*low.tolist(), *(high - low).tolist())

    def visibility(self, frame: int) -> Floats:
        """For each mover, how much of it shows: 0 under cover, outside the picture or without contrast."""
        uncovered = 1 - self.ground.overhead / np.float32(255)
        air = np.ones_like(uncovered) if self.cloud is None else 1 - self.cloud.on(frame)
        size = self.ground.width, self.ground.height
        shares = []
        for mover in self.movers:
            place, heading = mover.pose(frame)
            spine = place + np.outer(np.linspace(-0.4, 0.4, 5), rotation(heading)[:, 0] * mover.sprite.length)
            filmed = spine + self.camera.offset(frame)
            inside = ((spine >= 0) & (spine < size) & (filmed >= 0) & (filmed < size)).all(axis=1)
            columns, rows = spine[inside].astype(int).T
            signal = air[rows, columns] * self._contrast(mover.sprite, self.ground.pixels[rows, columns])
            signal *= mover.shine(frame)
            plain = np.minimum(signal / (5 + 2 * self.camera.noise), 2.4 * air[rows, columns]).clip(max=1)
            shares.append((uncovered[rows, columns] * plain).sum() / len(spine))
        return np.array(shares)

    def _contrast(self, sprite: Sprite, beneath: Image) -> Floats:
        """Grey levels by which a sprite stands out from each of some ground pixels, once filmed."""
        spread = 2 * math.sqrt(2) * math.hypot(self.camera.blur, 0.6)
        kept = math.erf(sprite.length / spread) * math.erf(sprite.width / spread) * (1 - self.camera.haze)
        markings = 2.0 * max(sprite.width - 3, 0)  # Large things have decks and shadows to be seen by.
        return kept * (np.abs(sprite.colour - beneath).mean(axis=1) + markings)

    def render(self, frame: int) -> Image:
        rng = np.random.default_rng([self.seed, frame])
        ground = self.ground
        image: Floats = ground.pixels.astype(np.float32)
        if ground.water.any():
            image += self._sea(rng, frame)[..., None]
        for mover in self.movers:
            mover.sprite.draw(image, *mover.pose(frame), ground.sun, mover.shine(frame))
        if ground.overhead.any():
            image = blend(image, ground.pixels.astype(np.float32), ground.overhead / np.float32(255))
        if self.cloud is not None:
            image = blend(image, np.full_like(image, self.cloud.brightness), self.cloud.on(frame))
        return self._film(rng, _shifted(image, self.camera.offset(frame)))

    def _sea(self, rng: np.random.Generator, frame: int) -> Floats:
        """The light that waves and wakes add to the water."""
        foam = np.zeros_like(self.ground.water)
        for mover in self.movers:
            mover.draw_wake(foam, frame)
        ripple = noise(rng, self.ground.width, self.ground.height, 2.5)
        light = cv2.GaussianBlur(foam, (0, 0), 1) * (0.8 + 0.1 * ripple) + self.waves * ripple
        return light * (self.ground.water / np.float32(255))

    def _film(self, rng: np.random.Generator, image: Floats) -> Image:
        camera = self.camera
        gain = (1 - camera.haze) * (1 + rng.normal(0, camera.flicker))
        soft = cv2.GaussianBlur(image, (0, 0), camera.blur * rng.uniform(0.94, 1.06))
        soft = cv2.addWeighted(soft, 1 + camera.sharpening, cv2.blur(soft, (5, 5)), -camera.sharpening, 0)
        size = self.ground.width, self.ground.height
        soft = soft + camera.colour_noise * cv2.merge([noise(rng, *size, 7) for _ in range(3)])
        grain = camera.noise * noise(rng, *size, 1 + camera.blur)
        picture = to_bytes(soft * gain + (grain + 130 * camera.haze)[..., None])
        if camera.jpeg_quality is None:
            return picture
        _, packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, camera.jpeg_quality])
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))


def _shifted(image: Floats, by: Point) -> Floats:
    matrix = np.array([[1, 0, by[0]], [0, 1, by[1]]], float)
    return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)  # type: ignore[return-value]
