"""The papers' sampling: a template and a search crop from two frames of one target, each with its jitter."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tracker_core.geometry import Floats, Image
from tracker_core.networks.profiles import Profile
from tracker_core.scene.background import Background
from tracker_core.training.footage import CLEAR, Footage, Shot, Take
from tracker_core.training.samples import Sample, label_of

_FURTHEST_APART = 100
_COLOUR_SHIFT = 12
_WIDEST_BLUR = 4.0


class Jitter(NamedTuple):
    shift: float
    """The most, in crop pixels."""
    scale: float
    blurred_share: float = 0


@dataclass(frozen=True)
class Pairing:
    search_size: int
    template: Jitter
    search: Jitter
    recolours: bool = False
    stranger_share: float = 0
    """Of pairs whose search crop shows another object."""

    def samples(self, rng: Generator, footage: Footage, profile: Profile) -> Iterator[Sample]:
        for take in _pairs(rng, footage):
            first, second = (take[n] for n in rng.permutation(2))
            shows = 1.0
            for stranger, _ in _pairs(rng, footage) if rng.random() < self.stranger_share else []:
                if stranger.subject != first.subject:
                    second, shows = stranger, 0.0
            template, _ = self._cut(rng, first, profile, profile.template_size, self.template)
            search, label = self._cut(rng, second, profile, self.search_size, self.search)
            label[-1] = shows
            yield Sample(template[None], search, label)

    def _cut(
        self, rng: Generator, shot: Shot, profile: Profile, size: int, jitter: Jitter
    ) -> tuple[Image, Floats]:
        box = shot.box
        side = profile.template_side(box.w, box.h) * (1 + rng.uniform(-jitter.scale, jitter.scale))
        scale = profile.template_size / side
        x, y = box.centre + rng.uniform(-jitter.shift, jitter.shift, 2) / scale
        crop = Background().crop_with(shot.image, shot.offset, (x, y), size / scale, size).cut()
        if rng.random() < jitter.blurred_share:
            crop = cv2.GaussianBlur(crop, (0, 0), rng.uniform(1, _WIDEST_BLUR))
        if self.recolours:
            crop = (crop + np.tile(rng.normal(0, _COLOUR_SHIFT, 3), 2)).clip(0, 255).astype(np.uint8)
        return crop, label_of(box, (x, y), scale, 1.0)


def _pairs(rng: Generator, footage: Footage) -> list[Take]:
    takes = footage.takes(rng, [0, int(rng.integers(1, _FURTHEST_APART + 1))])
    return [take for take in takes if all(shot.visibility > CLEAR for shot in take)]
