"""The ground without what moves on it, and each pixel's noise. It is worked out by tile, on request."""

import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Floats, Frame, Image
from tracker_core.ground.affine import Affine, between, for_opencv, map_points, translation
from tracker_core.ground.frames import RegisteredFrame
from tracker_core.ground.parameters import GROUND
from tracker_core.networks.crops import SAMPLING, median

_RIM = GROUND.surround // 2 + 1
"""Pixels round a region that its band-pass reads."""
_FEWEST_SAMPLES = 3
_RENEW_EVERY = 4
"""Samples."""
_DEVIATIONS_A_MAD = 1.4826
_MISREGISTRATION_PRIOR = 50.0
"""The ridge on a region's own gain and shift, in squared deviations."""


class Difference(NamedTuple):
    """A region of a frame against the background. Its maps are band-passed grey levels."""

    region: Box
    """Whole pixels."""
    seen: Floats
    residual: Floats
    """What is seen, less the background."""
    noise: Floats
    """The deviation of the residual where nothing moves."""


class Background:
    """The median of some registered frames, in the pixels of the middle one."""

    def __init__(self, samples: Sequence[RegisteredFrame]) -> None:
        self.samples = tuple(samples)
        self._camera = samples[len(samples) // 2].camera
        self._tiles: dict[tuple[int, int], Floats] = {}

    def difference(self, frame: RegisteredFrame, region: Box) -> Difference | None:
        """None if the region is outside the frame. The background's gain and a shift of a fraction of a pixel
        are fitted within the region, which allows for exposure, haze and relief."""
        assert frame.image is not None
        height, width = frame.image.shape[:2]
        region = region.pixels_within(width, height)
        if min(region.w, region.h) < 3:
            return None
        padded = _padded(region).pixels_within(width, height)
        grey = cv2.cvtColor(frame.image[padded.slices], cv2.COLOR_BGR2GRAY)
        seen = _band_passed(grey)[region.moved(-padded.x, -padded.y).slices]
        to_tiles = between(frame.camera, self._camera) @ translation(region.x, region.y)
        layers = self._resampled(to_tiles, int(region.w), int(region.h))
        noise = layers[..., 3]
        basis = layers[..., :3].reshape(-1, 3)
        residual = (seen - layers[..., 0]).ravel()
        # Cauchy weights, so that what moves does not bend the fit.
        weighted = basis.T / (np.square(noise).ravel() + np.square(residual) / 4)
        normal = weighted @ basis + _MISREGISTRATION_PRIOR * np.eye(3, dtype=np.float32)
        residual -= basis @ cv2.solve(normal, (weighted @ residual)[:, None])[1][:, 0]
        return Difference(region, seen, residual.reshape(seen.shape), noise)

    def _resampled(self, to_tiles: Affine, width: int, height: int) -> Floats:
        corners = map_points(to_tiles, np.array([[0, 0], [width, 0], [0, height], [width, height]]))
        left, top = (corners.min(axis=0) // GROUND.tile).astype(int).tolist()
        right, bottom = (corners.max(axis=0) // GROUND.tile).astype(int).tolist()
        side = GROUND.tile
        mosaic = np.empty(((bottom - top + 1) * side, (right - left + 1) * side, 4), np.float32)
        for column, row in product(range(left, right + 1), range(top, bottom + 1)):
            if (column, row) not in self._tiles:
                self._tiles[column, row] = self._tile(column, row)
            x, y = (column - left) * side, (row - top) * side
            mosaic[y : y + side, x : x + side] = self._tiles[column, row]
        matrix = for_opencv(translation(-left * side, -top * side) @ to_tiles)
        return np.asarray(
            cv2.warpAffine(mosaic, matrix, (width, height), None, SAMPLING, cv2.BORDER_REPLICATE), np.float32
        )

    def _tile(self, column: int, row: int) -> Floats:
        """Four layers: the background, its slopes across and down, and the noise."""
        side = GROUND.tile + 2 * _RIM
        corner = translation(column * GROUND.tile - _RIM, row * GROUND.tile - _RIM)
        cuts = [
            _warped(sample.image, between(self._camera, sample.camera) @ corner, side)
            for sample in self.samples
            if sample.image is not None
        ]
        cuts += cuts[: 1 - len(cuts) % 2]
        inner = slice(_RIM, -_RIM)
        stack = _band_passed(np.concatenate(cuts)).reshape(-1, side, side)[:, inner, inner].copy()
        ground = median(list(stack), np.minimum, np.maximum)
        spread = _DEVIATIONS_A_MAD * median(list(np.abs(stack - ground)), np.minimum, np.maximum)
        # A few samples give a rough spread, so it is pooled with its neighbours' and the tile's.
        usual = max(float(spread.mean()), GROUND.least_noise)
        noise = np.maximum(cv2.blur(spread, (5, 5)), usual)
        slopes = [cv2.Sobel(ground, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0)]
        return cv2.merge([ground, *slopes, noise])


def with_background(
    frames: Iterator[RegisteredFrame], count: int, pixels: int, *, look_ahead: bool
) -> Generator[tuple[RegisteredFrame, Background | None], None, None]:
    """Pair each of `count` frames, of so many `pixels`, with the background of the frames round it. Without
    `look_ahead` it is that of earlier frames, and the first has none."""
    affordable = GROUND.memory // (3 * pixels)
    most = min(max(affordable, _FEWEST_SAMPLES), GROUND.samples)
    stride = GROUND.sample_stride
    lead = 0
    if look_ahead:
        stride = min(max(count // most, 1), stride)
        lead = min(stride * (most + _RENEW_EVERY) // 2, affordable)
    samples: deque[RegisteredFrame] = deque(maxlen=most)
    waiting: deque[RegisteredFrame] = deque()
    background: Background | None = None
    fresh = 0
    since = math.inf
    error: WakelineError | None = None
    for _ in range(count):
        try:
            for frame in islice(frames, lead + 1 - len(waiting)):
                waiting.append(frame)
                since += 1
                # Without look-ahead the first samples come sooner, as there is no background until they do.
                gap = stride if lead else min(len(samples), stride)
                if frame.image is not None and not frame.is_repeat and since >= gap:
                    samples.append(frame)
                    fresh += 1
                    since = 0
        except WakelineError as raised:
            error = raised
        if not waiting:
            break
        frame = waiting.popleft()
        known = samples if lead else [each for each in samples if each is not frame]
        is_young = background is None or len(background.samples) < min(len(known), most // 2 + 1)
        if known and (is_young or fresh >= _RENEW_EVERY):
            background = Background(known)
            fresh = 0
        yield frame, background
    if error:
        raise error


def as_grey(image: Image) -> Image:
    """A sample may be grey already, as it is when it comes from another process."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def _padded(region: Box) -> Box:
    return Box(region.x - _RIM, region.y - _RIM, region.w + 2 * _RIM, region.h + 2 * _RIM)


def _band_passed(grey: np.ndarray) -> Floats:
    pixels = grey.astype(np.float32)
    return cv2.GaussianBlur(pixels, (5, 5), GROUND.blur) - cv2.blur(pixels, (GROUND.surround,) * 2)


def _warped(image: Frame, to_image: Affine, side: int) -> np.ndarray:
    """A grey square, of which `to_image` gives each place in a frame. Past the frame its edge repeats."""
    height, width = image.shape[:2]
    (a, b, x), (c, d, y), _ = to_image.tolist()
    x += (a + b) * side / 2
    y += (c + d) * side / 2
    reach = max(abs(a) + abs(b), abs(c) + abs(d)) * side + 4
    centre = min(max(x, 0), width), min(max(y, 0), height)
    source = Box.around(centre, reach, reach).pixels_within(width, height)
    grey = as_grey(image[source.slices])
    matrix = for_opencv(translation(-source.x, -source.y) @ to_image)
    return cv2.warpAffine(grey, matrix, (side, side), None, SAMPLING, cv2.BORDER_REPLICATE)
