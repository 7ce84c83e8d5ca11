"""One scene from its kind and number, which together are its seed."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from benchmarks.robustness.scenes.camera import SIZE, Camera
from benchmarks.robustness.scenes.kinds import KINDS, Kind
from benchmarks.robustness.scenes.stills import cloud_opacity, ground_window
from benchmarks.robustness.scenes.truth import SceneTruth
from benchmarks.robustness.scenes.world import TICK_RATE, World
from benchmarks.robustness.views import mapped
from tracker_core.geometry import Floats, Image
from tracker_core.training.renderer.paint import rotation
from tracker_core.training.renderer.scene import Cloud

_FRAMES = {1: 120, 2: 100, 3: 100, 5: 60, 8: 50, 12: 40}
"""A scene's length, by the ticks from one frame to the next."""
_BOX_MARGIN = 1.0
"""Pixels on each side by which the blurred image of a mover is larger than the mover."""
_FIRST_BOX_ERROR = 0.3
"""Pixels of deviation."""
_CLEAR_START = 4
_FEWEST_CLEAR = 10
"""Frames on which a target is clear: in a row from its first box, and in all."""


@dataclass(frozen=True)
class GeneratedScene:
    world: World
    camera: Camera
    truth: SceneTruth
    fps: Fraction
    """At which its video plays: the capture rate, or 25 regardless, as published videos often do."""
    noise_seed: int

    def images(self) -> Iterator[Image]:
        rng = np.random.default_rng(self.noise_seed)
        for frame in range(len(self.world.ticks)):
            yield self.camera.film(rng, self.world.render(rng, frame), frame)


def generate(kind_name: str, number: int, *, sealed: bool = False) -> GeneratedScene:
    kind = KINDS[kind_name]
    kind_seed = zlib.crc32(kind_name.encode())
    rng = np.random.default_rng([kind_seed, number, sealed])
    step = _step(kind, kind_seed, number)
    world = World(ground_window(rng, kind.water, sealed=sealed), range(0, _FRAMES[step] * step, step))
    kind.lay_out(rng, world)
    if kind.cloud:
        wind = rotation(rng.uniform(0, 2 * np.pi))[0] * rng.uniform(40, 110) / world.ticks.stop
        world.cloud = Cloud(cloud_opacity(rng), (wind[0], wind[1]), rng.uniform(200, 250))
    camera = Camera.random(rng, len(world.ticks), kind.pointing)
    truth = _with_targets(rng, _truth(world, camera), kind)
    fps = Fraction(TICK_RATE, step if rng.random() < 0.5 else 1)
    return GeneratedScene(world, camera, truth, fps, int(rng.integers(2**31)))


def _step(kind: Kind, kind_seed: int, number: int) -> int:
    """Ticks from one frame to the next: 1 for even numbers, and the lower rates in turn for odd ones."""
    if kind.steps:
        return kind.steps[number % len(kind.steps)]
    slower = list(_FRAMES)[1:]
    return slower[(kind_seed + number // 2) % len(slower)] if number % 2 else 1


def _truth(world: World, camera: Camera) -> SceneTruth:
    places, boxes = [], []
    for mover in world.movers:
        poses = [mover.pose(tick) for tick in world.ticks]
        places.append([place for place, _ in poses])
        outlines = np.array([mover.sprite.outline @ rotation(heading).T + place for place, heading in poses])
        boxes.append(_boxes_round(mapped(outlines, camera.maps)))
    return SceneTruth(
        tile=world.ground.tile,
        size=SIZE,
        capture_rate=TICK_RATE / world.ticks.step,
        cameras=camera.maps,
        names=[f"{mover.label}-{number}" for number, mover in enumerate(world.movers)],
        places=np.array(places),
        boxes=np.array(boxes),
        visibility=world.visibility(),
        boxed=[],
        first_frames=[],
        first_boxes=np.empty((0, 4)),
    )


def _boxes_round(outlines: Floats) -> Floats:
    corners = outlines.min(axis=1) - _BOX_MARGIN
    return np.hstack([corners, outlines.max(axis=1) + _BOX_MARGIN - corners])


def _with_targets(rng: Generator, truth: SceneTruth, kind: Kind) -> SceneTruth:
    """Box some movers at random where they first show clearly, favouring those that come out of a cover."""
    may_start = np.asarray(sliding_window_view(truth.is_clear, _CLEAR_START, axis=1).all(axis=2))
    firsts = may_start.argmax(axis=1)
    has_started = np.arange(len(truth.cameras)) >= firsts[:, None]
    is_clear = truth.is_clear & has_started
    fit = np.flatnonzero(may_start.any(axis=1) & (is_clear.sum(axis=1) >= _FEWEST_CLEAR))
    was_hidden = np.logical_or.accumulate(truth.is_hidden & has_started, axis=1)
    weights = np.where((is_clear & was_hidden).any(axis=1), 10, 1)[fit]
    boxed = np.sort(rng.choice(fit, min(kind.targets, len(fit)), replace=False, p=weights / weights.sum()))
    boxes = truth.boxes[boxed, firsts[boxed]] + rng.normal(0, _FIRST_BOX_ERROR, (len(boxed), 4))
    boxes += kind.looseness * np.array([-1, -1, 2, 2])
    return replace(truth, boxed=boxed.tolist(), first_frames=firsts[boxed].tolist(), first_boxes=boxes)
