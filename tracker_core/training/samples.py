"""Training samples, cut from rendered scenes exactly as the engine cuts its crops from a clip."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Box, Floats, Image, Point
from tracker_core.networks.profiles import Profile
from tracker_core.scene.background import Background, SamplingClock, Window
from tracker_core.training.renderer.random_scenes import random_scene
from tracker_core.training.renderer.scene import Mover, Scene

_SHOTS_A_SCENE = 16
_CLEAR, _HIDDEN = 0.7, 0.25
_SAMPLES_A_MOVER = {"vehicle": 5, "ship": 5, "aircraft": 5}
_ELSEWHERE_SHARE = 0.1
_STRAY_SHARE = 0.1
"""Of recent templates cut beside the target or on what hides it, so that the network learns to let go."""


class Sample(NamedTuple):
    templates: Image
    """(2, t, t, 6): the target as first boxed, and as lately seen."""
    search: Image
    label: Floats
    """The target's x and y from the search crop's middle, its w and h, all in crop pixels, then whether
    it shows: 1, 0, or 0.5 when it is partly covered and neither answer is wrong."""


@dataclass(frozen=True)
class _Shot:
    frame: int
    image: Image
    visibility: Floats


def rendered_samples(rng: Generator, profile: Profile) -> Iterator[Sample]:
    """An endless stream, scene after scene."""
    while True:
        gaps = rng.integers(1, rng.integers(5, 16), _SHOTS_A_SCENE)
        frames = np.cumsum(gaps).tolist()
        scene = random_scene(rng, frames[-1] + 1)
        shots = [_Shot(frame, scene.render(frame), scene.visibility(frame)) for frame in frames]
        for index in range(len(scene.movers)):
            yield from _Follower(rng, profile, scene, index).samples(shots)


class _Follower:
    """Follows one mover with a tracker's faults: loose boxes, a wandering centre, imperfect registration."""

    def __init__(self, rng: Generator, profile: Profile, scene: Scene, index: int) -> None:
        self._rng, self._profile, self._scene, self._index = rng, profile, scene, index
        self._mover: Mover = scene.movers[index]
        self._looseness = math.exp(rng.normal(0.03, 0.2))
        self._misregistration = rng.choice([0.05, 0.15, 0.4, 1.0], p=[0.4, 0.35, 0.2, 0.05])
        self._has_cue = rng.random() > 0.08
        self._background = Background()

    def samples(self, shots: list[_Shot]) -> Iterator[Sample]:
        rng = self._rng
        clear = [shot for shot in shots if shot.visibility[self._index] > _CLEAR]
        if len(clear) < 3:
            return
        firsts = [self._template(clear[i], Background()) for i in (0, *rng.integers(len(clear), size=2))]
        shots = [shot for shot in shots if shot.frame >= clear[0].frame]
        # Shots on which it is hidden are few, and are where tracks go wrong.
        urgency = rng.random(len(shots)) + [0.3 * (shot.visibility[self._index] < _HIDDEN) for shot in shots]
        wanted = set(np.argsort(-urgency)[: _SAMPLES_A_MOVER[self._mover.label]].tolist())
        clock, recent = SamplingClock(), firsts[0]
        for number, shot in enumerate(shots):
            box = self._scene.box(self._mover, shot.frame)
            if number in wanted and box.overlaps_frame(self._scene.ground.width, self._scene.ground.height):
                first = firsts[0] if recent is firsts[0] else _aged(rng, firsts[rng.integers(3)])
                yield self._sample(shot, box, np.stack([first, recent]))
            shows = shot.visibility[self._index] > 0.5
            if number and shows and rng.random() < 0.5:
                recent = self._template(shot, self._background)
            elif number and rng.random() < (_STRAY_SHARE if shows else 3 * _STRAY_SHARE):
                recent = self._template(shot, self._background, stray=0.45 * box.extent)
            offset = self._offset(shot)
            if self._has_cue and clock.strikes(shot.frame, box, offset):
                believed = Box.around(self._jittered(box.centre, 0.05 * box.extent), *self._loose_size(box))
                self._background.add(Window.of(shot.image, offset, believed, self._profile))

    def _offset(self, shot: _Shot) -> Point:
        return self._jittered(self._scene.camera.offset(shot.frame), self._misregistration)

    def _jittered(self, point: Point, deviation: float) -> Point:
        return point[0] + self._rng.normal(0, deviation), point[1] + self._rng.normal(0, deviation)

    def _loose_size(self, box: Box) -> tuple[float, float]:
        w, h = self._looseness * np.exp(self._rng.normal(0, 0.1, 2)) * (box.w, box.h)
        return w, h

    def _template(self, shot: _Shot, background: Background, stray: float = 0) -> Image:
        box = self._scene.box(self._mover, shot.frame)
        centre = self._jittered(
            box.centre, stray + (0.25 + 0.015 * box.extent) * self._rng.choice([1, 1, 1, 2.5])
        )
        side = self._profile.template_side(*self._loose_size(box))
        return background.crop_with(shot.image, self._offset(shot), centre, side, self._profile.template_size)

    def _sample(self, shot: _Shot, box: Box, templates: Image) -> Sample:
        rng, size = self._rng, self._profile.search_size
        side = self._profile.search_side(*self._loose_size(box))
        near = box.centre
        if rng.random() < _ELSEWHERE_SHARE:
            near = self._scene.ground.anywhere()
        centre = self._jittered(near, 0.1 * side)
        search = self._background.crop_with(shot.image, self._offset(shot), centre, side, size)
        visibility = shot.visibility[self._index]
        shows = 1.0 if visibility > _CLEAR else 0.0 if visibility < _HIDDEN else 0.5
        place = np.subtract(box.centre, centre)
        return Sample(templates, search, np.append(np.array([*place, box.w, box.h]) * size / side, shows))


def _aged(rng: Generator, template: Image) -> Image:
    """Over a long clip a target may have turned any way since its first box."""
    return np.rot90(template, int(rng.integers(1, 4))) if rng.random() < 0.35 else template
