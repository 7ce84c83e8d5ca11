"""A tight box round the thing under a click."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Box, Frame, Image, Point
from tracker_core.scene.patch import Patch, shrink_factor

_WINDOWS = 16, 26, 44, 76, 130, 230, 420
_FINEST = 80
"""The most pixels across that a window is looked at with."""
_LEVELS = 0.25, 0.4, 0.55, 0.7
"""Shares of the thing's contrast at which its outline is tried."""
_WAKE = 0.5
"""Of its contrast: a thing's ends are cut back to this, since a wake fades and a hull does not."""
_FAINTEST, _LEAST_CLARITY = 6, 1.0
_MARGIN = 0.8
_CUT_SHORT = 0.35
"""What an outline is worth that had to be cut out of a larger one."""
_FOR_SIZE = 0.2
"""A whole ship is to win over a bright hatch on its deck."""
_AIM = 0.16
"""How far from a thing's middle people click, as a share of its length."""
_RING = np.ones((7, 7), np.uint8)
_GAP = np.ones((3, 3), np.uint8)


class Proposal(NamedTuple):
    worth: float
    box: Box


def propose_box(frame: Frame, point: Point) -> Box | None:
    best = max(proposals(frame, point), default=None)
    return best.box if best else None


def proposals(frame: Frame, point: Point, off_centre: float = _AIM) -> Iterator[Proposal]:
    """Outlines at several scales and contrasts, each worth how far it stands out from what lies round it."""
    for side in _WINDOWS:
        patch = Patch.of(frame, point, side, shrink_factor(side, _FINEST))
        (left, top), shrink = patch.origin, patch.shrink
        for clarity, (x, y, w, h) in _outlines(patch, patch.within(point)):
            centre = left + (x + w / 2) * shrink, top + (y + h / 2) * shrink
            box = Box.around(centre, w * shrink + 2 * _MARGIN, h * shrink + 2 * _MARGIN)
            miss = math.dist(centre, point) / (max(box.w, box.h) + 4)
            yield Proposal(clarity * box.extent**_FOR_SIZE * math.exp(-((miss / off_centre) ** 2)), box)


def contrast_of(window: Image) -> Image:
    """Grey levels between each pixel and the usual colour of the window's rim."""
    colours = cv2.GaussianBlur(window.astype(np.float32), (0, 0), 0.6)
    return np.linalg.norm(colours - np.median(rim_of(colours), axis=0), axis=2) / math.sqrt(3)


def rim_of(image: Image) -> np.ndarray:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def strongest_near(contrast: Image, point: Point) -> tuple[int, int]:
    """Its row and column."""
    rows, columns = np.indices(contrast.shape)
    away = np.hypot(columns + 0.5 - point[0], rows + 0.5 - point[1])
    near = contrast * np.exp(-np.square(away / (2.5 + len(contrast) / 25)))
    return divmod(int(near.argmax()), near.shape[1])


def thing_at(contrast: Image, seed: tuple[int, int], level: float) -> Image:
    """A mask of all that hangs together with a pixel, and has that share of its contrast."""
    mask = cv2.morphologyEx((contrast >= level * contrast[seed]).astype(np.uint8), cv2.MORPH_CLOSE, _GAP)
    labels = cv2.connectedComponents(mask)[1]
    return (labels == labels[seed]).astype(np.uint8)


def _outlines(patch: Patch, point: Point) -> Iterator[Proposal]:
    """In the patch's own pixels."""
    contrast = contrast_of(patch.pixels)
    seed = strongest_near(contrast, point)
    if contrast[seed] < _FAINTEST:
        return
    mirror = np.array([[-1, 0, 2 * point[0] - 1], [0, -1, 2 * point[1] - 1]], float)
    for level in _LEVELS:
        whole = thing_at(contrast, seed, level)
        # A wake may be as bright as its ship. Then only the click says where the stern is: opposite the bow.
        balanced = whole & cv2.warpAffine(cv2.dilate(whole, _GAP), mirror, whole.shape[::-1])
        for thing, share in ((whole, 1), (balanced, _CUT_SHORT)):
            if found := _judged(contrast, thing, cv2.dilate(whole, _GAP)):
                yield found._replace(worth=share * found.worth)


def _judged(contrast: Image, thing: Image, itself: Image) -> Proposal | None:
    (x, y, w, h), (height, width) = cv2.boundingRect(thing), thing.shape
    inside, ring = contrast[thing > 0], contrast[cv2.dilate(thing, _RING) > itself]
    if min(x, y, width - x - w, height - y - h) == 0 or not ring.size:
        return None
    clarity = float((inside.mean() - ring.mean()) / (ring.std() + 2))
    if clarity < _LEAST_CLARITY:
        return None
    own, level = contrast * thing, _WAKE * np.percentile(inside, 80)
    (left, right), (top, bottom) = (
        _extent(own.max(axis=axis), (contrast * itself).max(axis=axis), level) for axis in (0, 1)
    )
    return Proposal(clarity, Box(left, top, right - left, bottom - top))


def _extent(own: np.ndarray, everything: np.ndarray, level: float) -> tuple[float, float]:
    """Where a profile crosses a level, to a fraction of a pixel."""
    first, last = np.flatnonzero(own >= level)[[0, -1]].tolist()
    before, after = (
        (own[edge] - level) / (own[edge] - min(everything[beyond], 0.99 * level))
        for edge, beyond in ((first, first - 1), (last, last + 1))
    )
    return first + 0.5 - float(before), last + 0.5 + float(after)
