"""Real tracks with a roof or a cloud painted over a part of their way."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.cases import Case, LazyFrames
from tracker_core.annotations.series import Series
from tracker_core.geometry import Floats, Image
from tracker_core.media.in_memory import MemoryClip
from tracker_core.training.renderer.paint import noise, tone

_SIDE = 320
_HIDDEN, _CLEAR = 0.9, 0.05
"""The share of a box that is covered."""


@dataclass(frozen=True)
class Timing:
    """How long a cover and its case last, in frames."""

    hidden: tuple[int, ...] = (10, 20, 30)
    leads: tuple[int, ...] = (45, 90, 135)
    """Before and after. A slow target needs more, to begin and end clear of its cover."""
    clear_ends: int = 10


_FULL_RATE = Timing()


def covered_cases(case: Case, seed: int, timing: Timing = _FULL_RATE) -> Iterator[Case]:
    """A roof stays where it is, so the target slides under it and out again. A cloud comes and goes."""
    rng = np.random.default_rng(seed)
    for (name, truth), kind in product(case.truths.items(), ("roof", "cloud")):
        hidden = int(rng.choice(timing.hidden))
        for lead in timing.leads:
            frames = 2 * lead + hidden
            starts = np.flatnonzero(np.convolve(truth.visible, np.ones(frames), "valid") == frames)
            if len(starts) and frames <= len(truth):
                first = int(rng.choice(starts))
                made = _covered(
                    rng,
                    case,
                    f"{kind} {name} {hidden} {seed}",
                    truth.part(first, first + frames),
                    first,
                    lead,
                )
                (painted,) = made.truths.values()
                if (
                    painted.hidden.any()
                    and painted.visible[: timing.clear_ends].all()
                    and painted.visible[-timing.clear_ends :].all()
                ):
                    yield made
                    break


def _covered(rng: Generator, case: Case, name: str, truth: Series, first: int, lead: int) -> Case:
    boxes = truth.boxes.copy()
    left, top = (boxes[len(boxes) // 2, :2] - _SIDE / 2).clip(0).astype(int).tolist()
    boxes[:, :2] -= left, top
    width = min(_SIDE, case.clip.width - left)
    height = min(_SIDE, case.clip.height - top)
    is_roof = name.startswith("roof")
    shape = _outline(boxes[lead:-lead], width, height, rim=1 if is_roof else 6)
    shape = cv2.GaussianBlur(shape, (0, 0), 0.7 if is_roof else 2.5)
    colour = tone(rng, 70, 200) if is_roof else tone(rng, 215, 245, 2)
    paint = colour + 4 * noise(rng, width, height, 6 if is_roof else 25, 2)[..., None]

    def opacity(frame: int) -> np.ndarray:
        return shape if is_roof or lead <= frame < len(boxes) - lead else np.zeros_like(shape)

    def painted(frame: int) -> Image:
        image = case.clip.images[first + frame][top : top + height, left : left + width]
        return (image + opacity(frame)[..., None] * (paint - image)).clip(0, 255).astype(np.uint8)

    shares = []
    for frame, (x, y, w, h) in enumerate(boxes.tolist()):
        under = opacity(frame)[
            max(round(y), 0) : max(round(y + h), 0), max(round(x), 0) : max(round(x + w), 0)
        ]
        shares.append(under.mean() if under.size else 0.5)
    covered = np.array(shares)
    boxes[covered > _CLEAR] = np.nan
    return Case(MemoryClip(name, LazyFrames(len(boxes), painted)), {name: Series(boxes, covered > _HIDDEN)})


def _outline(boxes: Floats, width: int, height: int, rim: int) -> np.ndarray:
    near, far = boxes[:, :2] - rim, boxes[:, :2] + boxes[:, 2:] + rim - 1
    corners = np.concatenate([near, far, np.c_[near[:, 0], far[:, 1]], np.c_[far[:, 0], near[:, 1]]])
    return cv2.fillConvexPoly(
        np.zeros((height, width), np.float32), cv2.convexHull(corners.round().astype(np.int32)), 1
    )
