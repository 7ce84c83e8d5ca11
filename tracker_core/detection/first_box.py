"""From a seed, which may be only a ship's bow or a piece of its wake, to a box round the thing itself."""

import cmath
import math

import cv2
import numpy as np

from tracker_core.detection.seeds import SLOW, Seed
from tracker_core.geometry import Box, Floats, Frame, Image
from tracker_core.scene.patch import Patch, shrink_factor
from tracker_core.scene.proposal import contrast_of, proposals, propose_box, rim_of, strongest_near, thing_at

_WINDOWS, _FINEST = (64, 180, 500), 160
_IN_THE_OPEN = 6
"""Times the contrast of a window's rim: what stands out so far lies on open water or an empty apron."""
_LEVEL, _OVER_WAVES = 0.3, 3.5
_SMALLEST_HULL, _LARGEST_IN_CLUTTER = 8, 26
"""Pixels. A larger change among buildings is a cloud, or its shadow."""
_PART, _OFF_CENTRE, _CLEAR_OUTLINE = 14, 0.6, 6.0
_SLENDER = 1.8
"""Length over width. A stouter thing is an aircraft, and has no wake."""
_SHORTEST, _USUAL, _LONGEST = 1.7, 2.5, 9
"""A hull's length in beams."""
_STERN, _FAINTEST_STERN = 0.4, 0.14
"""The least step in colour at a stern: a share of the hull's greatest, and of its contrast."""


def outline_of(frame: Frame, seed: Seed) -> Box | None:
    """Of a thing that stands out clearly, or is too fast to be parallax and larger than what changed."""
    box = _in_the_open(frame, seed, math.atan2(seed.velocity[1], seed.velocity[0]))
    if box is None and math.hypot(*seed.velocity) > SLOW and (not seed.is_alone or max(seed.box[2:]) > _PART):
        best = max(proposals(frame, seed.box.centre, off_centre=_OFF_CENTRE), default=None)
        box = best.box if best and best.worth > _CLEAR_OUTLINE and best.box.extent > seed.box.extent else None
    return box if box and max(box.w, box.h) >= _SMALLEST_HULL else None


def box_in_clutter(seed: Seed) -> Box | None:
    """None for the edge of something that is part of the ground."""
    return seed.box if seed.is_alone and seed.box.extent < _LARGEST_IN_CLUTTER else None


def _in_the_open(frame: Frame, seed: Seed, heading: float, *, may_turn: bool = True) -> Box | None:
    """It looks along the way the thing goes, so that its bow is on the right."""
    for side in _WINDOWS:
        shrink = shrink_factor(side, _FINEST)
        size = side // shrink
        patch = Patch.of(frame, seed.box.centre, 1.5 * side, shrink)
        view = patch.turned_crop(seed.box.centre, (shrink, shrink), heading, (size, size))
        contrast = contrast_of(view)
        strongest, waves = (
            strongest_near(contrast, (size / 2, size / 2)),
            np.percentile(rim_of(contrast), 60) + 1,
        )
        if contrast[strongest] < _IN_THE_OPEN * waves:
            return None
        thing = thing_at(contrast, strongest, max(_LEVEL, _OVER_WAVES * waves / contrast[strongest]))
        if may_turn and (turn := _slant(thing * contrast**2)):
            return _in_the_open(frame, seed, heading + turn, may_turn=False)
        x, y, w, h = cv2.boundingRect(thing)
        is_slender = w > _SLENDER * h or (x == 0 and h < size / 2)
        if x + w == size or y == 0 or y + h == size:
            continue
        if (kept := _hull(view, contrast, thing) if is_slender else thing) is None:
            continue
        cos, sin = math.cos(heading), math.sin(heading)
        pixels = (np.argwhere(kept)[:, ::-1] + 0.5 - size / 2) @ [
            [cos, sin],
            [-sin, cos],
        ] * shrink + seed.box.centre
        low, high = pixels.min(axis=0) - shrink / 2, pixels.max(axis=0) + shrink / 2
        box = Box(*low.tolist(), *(high - low).tolist())
        return box if is_slender else propose_box(frame, box.centre)
    return None


def _slant(mass: Floats) -> float:
    """Radians from the x axis to a long thing's own, which is truer than a seed's pace. 0 for a stout
    thing."""
    moments = cv2.moments(mass)
    lean, spread = (
        complex(moments["mu20"] - moments["mu02"], 2 * moments["mu11"]),
        moments["mu20"] + moments["mu02"],
    )
    return cmath.phase(lean) / 2 if lean.real > 0.3 * spread else 0


def _hull(view: Image, contrast: Floats, thing: Image) -> np.ndarray | None:
    """The part of a mask that is not wake. None if the window may end before the hull does."""
    bow = int(np.flatnonzero(thing.any(axis=0))[-1])
    # The arms of a wake are faint beside the hull, so the beam is measured on its stronger half.
    strong = contrast * thing > 0.55 * cv2.blur((contrast * thing).max(axis=0, keepdims=True), (9, 1))
    widths = strong.sum(axis=0)[bow::-1]
    reach = np.arange(len(widths))
    beam = max(float(widths[reach <= 1.5 * widths + 1].max(initial=0)), 3)
    if bow < _LONGEST * beam / 2:
        return None
    middle = np.nonzero(strong[:, bow - int(1.5 * beam) : bow + 1])[0].mean()
    away = np.abs(np.arange(len(view)) - middle)
    strip = cv2.GaussianBlur(view.astype(np.float32), (0, 0), 0.6)[away <= beam / 2, bow::-1]
    steps = np.abs(strip[:, 2:] - strip[:, :-2]).mean(axis=(0, 2))[: int(_LONGEST * beam)]
    steps[: int(_SHORTEST * beam) - 1] = 0
    steps[int(np.flatnonzero(widths)[-1]) + 2 :] = 0
    # A deck has edges all along, and a wake only fades: the stern is the last edge.
    least = max(_STERN * steps.max(), _FAINTEST_STERN * np.percentile(contrast[strong], 80))
    edges = np.flatnonzero((steps >= least) & (steps >= cv2.dilate(steps, np.ones((3, 1))).ravel()))
    length = int(edges[-1]) + 1 if len(edges) else int(_USUAL * beam)
    kept = (thing > 0) & (away <= 0.55 * beam + 1)[:, None]
    kept[:, : max(bow - length, 0)] = False
    return kept if kept.any() else None
