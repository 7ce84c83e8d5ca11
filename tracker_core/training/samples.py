"""A training sample, and a batch of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from tracker_core.geometry import Box, Floats, Image, Point
from tracker_core.networks.profiles import Profile
from tracker_core.training.footage import Footage


class Sample(NamedTuple):
    templates: Image
    """(looks, t, t, 6): the target as first boxed, and perhaps as lately seen."""
    search: Image
    label: Floats
    """The target's x and y from the search crop's middle, its w and h, all in crop pixels, then whether
    it shows: 1, 0, or 0.5 when it is partly covered and neither answer is wrong."""


def label_of(box: Box, centre: Point, scale: float, shows: float) -> Floats:
    """For a crop round `centre` that has `scale` of its pixels to one of the frame's."""
    return np.append(np.array([*np.subtract(box.centre, centre), box.w, box.h]) * scale, shows)


class Sampler(Protocol):
    def samples(self, rng: Generator, footage: Footage, profile: Profile) -> Iterator[Sample]:
        """Those of one visit to the footage. There may be none."""


class Batch(NamedTuple):
    """The fields of `Sample`, stacked."""

    templates: Tensor
    search: Tensor
    labels: Tensor

    @classmethod
    def of(cls, samples: Sequence[Sample], device: torch.device) -> "Batch":
        templates, search, labels = (
            torch.from_numpy(np.stack(field)) for field in zip(*samples, strict=True)
        )
        return cls(templates.to(device), search.to(device), labels.float().to(device))
