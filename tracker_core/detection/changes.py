"""Blobs that a frame has, and the frames before and after it have not."""

import cv2
import numpy as np

from tracker_core.geometry import Floats, Image

BLOB = np.dtype([("place", "f4", 2), ("size", "f4", 2), ("strength", "f4"), ("sign", "i1")])
_SLIP = np.ones((3, 3), np.uint8)
_SLIP_SHARE = 0.45
"""Of a pixel: how far an edge may slip, from parallax or poor registration, and be no change."""
_FAINTEST, _OVER_NOISE = 2.0, 2.0
_NOISE_WINDOW = 41
_SMALLEST_AREA = 3
_CORE = 0.35
"""Of a blob's peak: where its box ends."""
_MOST_BLOBS_A_MEGAPIXEL = 1500


def softened(grey: Image) -> Image:
    return cv2.GaussianBlur(grey, (0, 0), 0.8)


def change(now: Image, before: Image, after: Image) -> tuple[Floats, Floats]:
    """Grey levels by which a frame is brighter (above 0) or darker than both others, and its usual unrest."""
    seen = now.astype(np.float32)
    brighter, darker, unrest = [], [], []
    for other in (before, after):
        difference = seen - other
        # The light changes over whole neighbourhoods.
        difference -= _neighbourhood_mean(difference.clip(-8, 8))
        brighter.append(
            difference - _SLIP_SHARE * cv2.subtract(cv2.dilate(other, _SLIP), other).astype(np.float32)
        )
        darker.append(
            -difference - _SLIP_SHARE * cv2.subtract(other, cv2.erode(other, _SLIP)).astype(np.float32)
        )
        unrest.append(np.abs(difference).clip(max=12))
    signed = np.minimum(*brighter).clip(0) - np.minimum(*darker).clip(0)
    return signed, _neighbourhood_mean((unrest[0] + unrest[1]) / 2)


def blobs(now: Image, before: Image, after: Image) -> np.ndarray:
    """A blob's strength is in units of the unrest round it, so waves and glint raise the bar."""
    signed, unrest = change(now, before, after)
    bar = np.maximum(_FAINTEST, _OVER_NOISE * unrest)
    table = np.concatenate([_measured(signed * sign, bar, sign) for sign in (1, -1)])
    return table[np.argsort(-table["strength"])[: 200 + _MOST_BLOBS_A_MEGAPIXEL * now.size // 10**6]]


def _measured(height: Floats, bar: Floats, sign: int) -> np.ndarray:
    above = height > bar
    count, labels = cv2.connectedComponents(above.view(np.uint8))
    if count == 1:
        return np.empty(0, BLOB)
    pixels = np.flatnonzero(above)
    pixels = pixels[labels.flat[pixels].argsort(kind="stable")]
    areas = np.bincount(labels.flat[pixels])[1:]
    starts, heights = np.cumsum(areas) - areas, height.flat[pixels]
    places = np.column_stack(np.divmod(pixels, height.shape[1])[::-1]) + 0.5
    in_core = (heights >= _CORE * np.maximum.reduceat(heights, starts).repeat(areas))[:, None]
    core = np.where(in_core, places, np.nan)
    table = np.empty(len(areas), BLOB)
    table["place"] = (
        np.add.reduceat(places * heights[:, None], starts) / np.add.reduceat(heights, starts)[:, None]
    )
    table["size"] = np.fmax.reduceat(core, starts) - np.fmin.reduceat(core, starts) + 1
    table["strength"], table["sign"] = np.maximum.reduceat(heights / bar.flat[pixels], starts), sign
    return table[areas >= _SMALLEST_AREA]


def _neighbourhood_mean(image: Floats) -> Image:
    return cv2.blur(image, (_NOISE_WINDOW, _NOISE_WINDOW))
