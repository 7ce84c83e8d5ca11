"""Our own sampling: crops cut exactly as the engine cuts them, by a tracker with a tracker's faults."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Box, Image, Point
from tracker_core.networks.profiles import Profile
from tracker_core.scene.background import Background, SamplingClock, Window
from tracker_core.training.footage import CLEAR, HIDDEN, Footage, Shot, Take
from tracker_core.training.samples import Sample, label_of

_ELSEWHERE_SHARE = 0.1
_STRAY_SHARE = 0.1
"""Of recent templates cut beside the target or on what hides it, so that the network learns to let go."""


@dataclass(frozen=True)
class Following:
    search_size: int
    """Smaller than the profile's to save work. The scale stays the same."""
    shift: float
    """The deviation of the target from the search crop's middle, in crop pixels."""
    shots: int = 16
    samples_a_take: int = 5

    def samples(self, rng: Generator, footage: Footage, profile: Profile) -> Iterator[Sample]:
        gaps = rng.integers(1, rng.integers(5, 16) * 16 // self.shots, self.shots)
        for take in footage.takes(rng, np.cumsum(gaps).tolist()):
            yield from _Follower(rng, profile, self).samples(take)


class _Follower:
    """Follows one target with loose boxes, a wandering centre and imperfect registration."""

    def __init__(self, rng: Generator, profile: Profile, plan: Following) -> None:
        self._rng, self._profile, self._plan = rng, profile, plan
        self._looseness = math.exp(rng.normal(0.03, 0.2))
        self._misregistration = rng.choice([0.05, 0.15, 0.4, 1.0], p=[0.4, 0.35, 0.2, 0.05])
        self._has_cue = rng.random() > 0.08
        self._background = Background()

    def samples(self, take: Take) -> Iterator[Sample]:
        rng = self._rng
        clear = [shot for shot in take if shot.visibility > CLEAR]
        if len(clear) < 3:
            return
        shots = [shot for shot in take if shot.frame >= clear[0].frame]
        # Shots on which it is hidden are few, and are where tracks go wrong.
        urgency = rng.random(len(shots)) + [0.3 * (shot.visibility < HIDDEN) for shot in shots]
        wanted = set(np.argsort(-urgency)[: self._plan.samples_a_take].tolist())
        wanted = {n for n in wanted if shots[n].box.overlaps_frame(*shots[n].image.shape[1::-1])}
        if self._profile.is_compact:
            yield from self._with_two_looks(shots, clear, wanted)
        else:  # A large backbone's templates are dear, so all the samples share one.
            template = self._template(clear[rng.integers(len(clear))], Background())[None]
            yield from (self._sample(shots[number], template) for number in wanted)

    def _with_two_looks(self, shots: Take, clear: Take, wanted: set[int]) -> Iterator[Sample]:
        rng = self._rng
        firsts = [self._template(clear[i], Background()) for i in (0, *rng.integers(len(clear), size=2))]
        clock, recent = SamplingClock(), firsts[0]
        for number, shot in enumerate(shots):
            box = shot.box
            if number in wanted:
                first = firsts[0] if recent is firsts[0] else _aged(rng, firsts[rng.integers(3)])
                yield self._sample(shot, np.stack([first, recent]))
            shows = shot.visibility > 0.5
            if number and shows and rng.random() < 0.5:
                recent = self._template(shot, self._background)
            elif number and rng.random() < (_STRAY_SHARE if shows else 3 * _STRAY_SHARE):
                recent = self._template(shot, self._background, stray=0.45 * box.extent)
            offset = self._offset(shot)
            if self._has_cue and clock.strikes(shot.frame, box, offset):
                believed = Box.around(self._jittered(box.centre, 0.05 * box.extent), *self._loose_size(box))
                self._background = self._background.plus(
                    Window.of(shot.image, offset, believed, self._profile)
                )

    def _offset(self, shot: Shot) -> Point:
        return self._jittered(shot.offset, self._misregistration)

    def _jittered(self, point: Point, deviation: float) -> Point:
        return point[0] + self._rng.normal(0, deviation), point[1] + self._rng.normal(0, deviation)

    def _loose_size(self, box: Box) -> tuple[float, float]:
        w, h = self._looseness * np.exp(self._rng.normal(0, 0.1, 2)) * (box.w, box.h)
        return w, h

    def _template(self, shot: Shot, background: Background, stray: float = 0) -> Image:
        box = shot.box
        centre = self._jittered(
            box.centre, stray + (0.25 + 0.015 * box.extent) * self._rng.choice([1, 1, 1, 2.5])
        )
        side = self._profile.template_side(*self._loose_size(box))
        size = self._profile.template_size
        return background.crop_with(shot.image, self._offset(shot), centre, side, size).cut()

    def _sample(self, shot: Shot, templates: Image) -> Sample:
        rng, size, box = self._rng, self._plan.search_size, shot.box
        scale = self._profile.template_size / self._profile.template_side(*self._loose_size(box))
        near = box.centre
        if rng.random() < _ELSEWHERE_SHARE:
            near = rng.uniform(0, shot.image.shape[1]), rng.uniform(0, shot.image.shape[0])
        centre = self._jittered(near, self._plan.shift / scale)
        search = self._background.crop_with(shot.image, self._offset(shot), centre, size / scale, size).cut()
        shows = 1.0 if shot.visibility > CLEAR else 0.0 if shot.visibility < HIDDEN else 0.5
        return Sample(templates, search, label_of(box, centre, scale, shows))


def _aged(rng: Generator, template: Image) -> Image:
    """Over a long clip a target may have turned any way since its first box."""
    return np.rot90(template, int(rng.integers(1, 4))) if rng.random() < 0.35 else template
