"""One pass over a clip for places to start a tracker from."""

import itertools
import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.cores import on_threads
from tracker_core.detection.chains import Chain, Chains
from tracker_core.detection.changes import blobs, softened
from tracker_core.geometry import Box, Floats, Image, Point
from tracker_core.media.clip import Clip
from tracker_core.media.read_ahead import read_ahead
from tracker_core.progress import Progress
from tracker_core.scene.registration import flow_at, grey, ground_flow, laid_back

_STRIDE, _FEWEST_PROBES = 4, 16
_SWEEPS = (2, 1), (8, 2)
"""In probes: how far before and after a frame is compared, and how often. Slow things need the long one."""
SLOW = 0.4
"""Pixels a frame. The top of a tower drifts as fast."""
_STRETCH = 20
"""Frames."""
_LEAST_TRAVEL = 2.4
"""Pixels over a chain."""
_TELLING_SHIFT, _SURROUNDINGS, _RING = 3, 12, 7
"""Pixels."""
_ALONE, _NOISE = 1.4, 0.8
"""How much worse the surroundings must match when taken along than when left; and grey levels of slack."""
_Sweep = tuple[int, int]


class Seed(NamedTuple):
    frame: int
    box: Box
    """Round what changed, which for a large or slow thing is only a part of it."""
    velocity: Point
    strength: float
    is_alone: bool
    """Whether what lies round it stays behind. Round the edge of a tall building or a large ship it does
    not."""


class _Probe(NamedTuple):
    frame: int
    image: Image
    flow: Floats
    """The sum of the ground's flows since the first probe."""


def find_seeds(clip: Clip, region: Box, progress: Progress) -> list[Seed]:
    """In order of frame. A thing that moves gives one every few frames."""
    seeds, chains = [], {sweep: Chains() for sweep in _SWEEPS}
    with closing(on_threads(_blobs_of, _comparisons(clip, region, progress), region.w * region.h)) as results:
        for (lag, every), recent, found in results:
            now, previous = recent[-1 - lag], recent[-1 - lag - every]
            grown = chains[lag, every].advance(
                now.frame, found, now.flow - previous.flow, now.image.shape[::-1]
            )
            seeds += [seed for chain in grown if (seed := _seed(chain, region, recent))]
    return sorted(seeds)


def best_of_each_stretch(seeds: list[Seed]) -> list[Seed]:
    """Without those that have a better one on the same path a little earlier or later."""
    frames = np.array([seed.frame for seed in seeds])
    places = np.array([seed.box.centre for seed in seeds])
    worth = np.array([seed.strength * seed.box.extent * (1 + 9 * seed.is_alone) for seed in seeds])
    best = []
    for own, seed in zip(worth, seeds, strict=True):
        near = slice(*frames.searchsorted([seed.frame - _STRETCH, seed.frame + _STRETCH + 1]))
        path = seed.box.centre + np.outer(frames[near] - seed.frame, seed.velocity)
        on_it = (np.abs(places[near] - path) < np.divide(seed.box[2:], 2) + 1.5).all(axis=1)
        if own >= worth[near][on_it].max():
            best.append(seed)
    return best


def _comparisons(clip: Clip, region: Box, progress: Progress) -> Iterator[tuple[_Sweep, list[_Probe]]]:
    recent: deque[_Probe] = deque(maxlen=2 * max(lag for lag, _ in _SWEEPS) + 1)
    frames = range(0, len(clip), min(max(len(clip) // _FEWEST_PROBES, 1), _STRIDE))
    with closing(read_ahead(clip, frames)) as images:
        pairs = zip(frames, images, strict=True)
        greys = ((frame, grey(image[region.slices])) for frame, image in pairs if image is not None)
        for count, probe in enumerate(
            on_threads(_probe, itertools.pairwise(itertools.chain([None], greys)), region.w * region.h)
        ):
            progress(probe.frame, len(clip))
            recent.append(probe._replace(flow=probe.flow + (recent[-1].flow if recent else 0)))
            for lag, every in _SWEEPS:
                if count >= 2 * lag and count % every == 0:
                    yield (lag, every), list(recent)


def _probe(pair: tuple[tuple[int, Image] | None, tuple[int, Image] | None]) -> _Probe:
    """With the flow from the one before alone."""
    before, now = pair
    assert now
    return _Probe(now[0], softened(now[1]), ground_flow((before or now)[1], now[1]) * bool(before))


def _blobs_of(comparison: tuple[_Sweep, list[_Probe]]) -> tuple[_Sweep, list[_Probe], np.ndarray]:
    (lag, _), recent = comparison
    now, others = recent[-1 - lag], (recent[-1 - 2 * lag], recent[-1])
    return *comparison, blobs(now.image, *(laid_back(each.image, each.flow - now.flow) for each in others))


def _seed(chain: Chain, region: Box, recent: Sequence[_Probe]) -> Seed | None:
    places, velocity = chain.places, chain.velocity
    travel = math.dist(places[0], places[-1])
    if travel < _LEAST_TRAVEL or travel < 0.8 * np.linalg.norm(np.diff(places, axis=0), axis=1).sum():
        return None
    w, h = (np.median(chain.blobs["size"], axis=0) + 1).tolist()
    x, y = chain.blobs[-1]["place"].tolist()
    box, pace = Box.around((x, y), w, h), (float(velocity[0]), float(velocity[1]))
    now = next(probe for probe in recent if probe.frame == chain.frames[-1])
    later = next(
        (p for p in recent if (p.frame - now.frame) * math.hypot(*pace) >= _TELLING_SHIFT), recent[-1]
    )
    return Seed(
        now.frame, box.moved(region.x, region.y), pace, chain.strength, _is_alone(box, pace, now, later)
    )


def _is_alone(box: Box, velocity: Point, now: _Probe, later: _Probe) -> bool:
    size = round(box.w) + 2 * _SURROUNDINGS, round(box.h) + 2 * _SURROUNDINGS
    place = np.array(box.centre) - 0.5
    ground = place + flow_at(later.flow - now.flow, place, now.image.shape[::-1])
    seen = cv2.getRectSubPix(now.image, size, place.tolist(), None, cv2.CV_32F)
    ring = np.ones(seen.shape, bool)
    ring[_RING:-_RING, _RING:-_RING] = False
    standing, moving = (
        np.abs(seen - cv2.getRectSubPix(later.image, size, to.tolist(), None, cv2.CV_32F))[ring].mean()
        for to in (ground, ground + np.multiply(velocity, later.frame - now.frame))
    )
    return bool(moving + _NOISE > _ALONE * standing)
