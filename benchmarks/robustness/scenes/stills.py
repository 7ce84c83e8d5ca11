"""Windows of real ground and real cloud, cut from overhead photographs."""

from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.data import data_folder
from tracker_core import WakelineError
from tracker_core.geometry import Floats, Image
from tracker_core.training.renderer.ground import Ground
from tracker_core.training.renderer.paint import to_bytes
from tracker_core.training.sealed_ground import is_sealed

SIDE = 416
"""Pixels, of about a metre, along a side of a scene's ground."""
_WATERSIDE_TILES = ("coast", "lake", "town-03")
_ROUGHEST_WATER = 3.0
"""Grey levels of local deviation."""
_BRIGHTEST_WATER = 95
_NARROWEST_WATER = 31
"""Pixels."""
_TRIES = 2000


class PhotoGround(Ground):
    """Ground that begins as a photograph, for roads and roofs to be painted on."""

    def __init__(self, rng: Generator, tile: str, photo: Image, water: Image) -> None:
        super().__init__(rng, SIDE, SIDE, np.zeros(3), 0)
        self.tile = tile
        self.photo = photo
        self.pixels = photo.copy()
        self.water = water


def ground_window(rng: Generator, water_share: tuple[float, float], *, sealed: bool) -> PhotoGround:
    """A random window, turned and toned at random, whose share of water lies in the range given."""
    folder = data_folder("stills") / "ground"
    tiles = [path for path in sorted(folder.glob("mass-*.jpg")) if is_sealed(path) == sealed]
    if water_share[0] > 0:
        tiles = [path for path in tiles if any(name in path.stem for name in _WATERSIDE_TILES)]
    for _ in range(_TRIES if tiles else 0):
        tile = tiles[rng.integers(len(tiles))]
        water = _water_of(tile)
        top, left = rng.integers(np.array(water.shape) - SIDE + 1)
        window = np.s_[top : top + SIDE, left : left + SIDE]
        if water_share[0] <= np.count_nonzero(water[window]) / SIDE**2 <= water_share[1]:
            turns = int(rng.integers(4))
            photo = _toned(rng, np.rot90(_read(tile)[window], turns))
            return PhotoGround(rng, tile.stem, photo, np.rot90(water[window], turns).copy())
    raise WakelineError(f"{folder}: lacks the tiles that this scene needs; see docs/robustness.md")


def cloud_opacity(rng: Generator) -> Floats:
    """Real cloud over a whole ground: about a fifth of it thick, and half of it clear."""
    pictures = sorted((data_folder("stills") / "clouds").glob("*.jpg"))
    grey = _read(pictures[rng.integers(len(pictures))])[..., 2]
    side = int(SIDE / rng.uniform(1.5, 3))
    corners = rng.integers(np.array(grey.shape) - side, size=(8, 2))
    cloudiest = max((grey[y : y + side, x : x + side] for y, x in corners), key=lambda each: each.std())
    enlarged = cv2.GaussianBlur(cv2.resize(cloudiest.astype(np.float32), (SIDE, SIDE)), (0, 0), 3)
    return np.interp(enlarged, np.percentile(enlarged, [50, 80]), [0, 1]).astype(np.float32)


def _toned(rng: Generator, photo: Image) -> Image:
    """With the lower contrast and paler colour that a satellite sees through the air."""
    grey = photo.mean(axis=2, keepdims=True)
    paler = grey + rng.uniform(0.4, 1) * (photo - grey)
    return to_bytes(
        np.ascontiguousarray(rng.uniform(0.7, 1.1) * paler + rng.uniform(5, 45) + rng.normal(0, 3, 3))
    )


@lru_cache(8)
def _read(path: Path) -> Image:
    image = cv2.imread(str(path))
    if image is None:
        raise WakelineError(f"{path}: cannot be read as a picture")
    return image


@cache
def _water_of(tile: Path) -> Image:
    """A mask of the wide areas that are both smooth and dark."""
    grey = cv2.cvtColor(_read(tile), cv2.COLOR_BGR2GRAY).astype(np.float32)
    mean = cv2.blur(grey, (7, 7))
    variance = cv2.blur(grey**2, (7, 7)) - mean**2
    mask = np.where((variance < _ROUGHEST_WATER**2) & (mean < _BRIGHTEST_WATER), 255, 0).astype(np.uint8)
    return cv2.morphologyEx(
        cv2.medianBlur(mask, 15), cv2.MORPH_OPEN, np.ones((_NARROWEST_WATER,) * 2, np.uint8)
    )
