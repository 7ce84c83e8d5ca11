"""A bounded, slowly renewed store of samples, from which augmented batches are drawn."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from tracker_core.training.samples import Sample


class Batch(NamedTuple):
    """The fields of `Sample`, stacked."""

    templates: Tensor
    search: Tensor
    labels: Tensor

    @classmethod
    def of(cls, samples: list[Sample], device: torch.device) -> "Batch":
        templates, search, labels = (
            torch.from_numpy(np.stack(field)) for field in zip(*samples, strict=True)
        )
        return cls(templates.to(device), search.to(device), labels.float().to(device))


class SamplePool:
    """Rendering a sample costs more than learning from it, so each is used several times."""

    def __init__(self, rng: Generator, source: Iterator[Sample], capacity: int) -> None:
        self._rng, self._source, self._capacity = rng, source, capacity
        self._samples: list[Sample] = []
        self.added = 0

    def renew(self, count: int) -> None:
        for sample in islice(self._source, count):
            if len(self._samples) < self._capacity:
                self._samples.append(sample)
            else:
                self._samples[self.added % self._capacity] = sample
            self.added += 1

    def draw(self, size: int, device: torch.device) -> Batch:
        picks = self._rng.integers(len(self._samples), size=size)
        return self._augmented(Batch.of([self._samples[pick] for pick in picks], device))

    def _augmented(self, batch: Batch) -> Batch:
        templates, search, labels = batch
        for axis, coordinate in ((-2, 0), (-3, 1)):
            if self._rng.random() < 0.5:
                templates, search = templates.flip(axis), search.flip(axis)
                labels[:, coordinate] *= -1
        if self._rng.random() < 0.5:
            templates, search = templates.transpose(-2, -3), search.transpose(-2, -3)
            labels = labels[:, [1, 0, 3, 2, 4]]
        count = len(labels)
        # Now and then a first box is useless, and the recent look and the motion have to do.
        spoilt = torch.from_numpy(np.flatnonzero(self._rng.random(count) < 0.03))
        templates[spoilt, 0] = templates[spoilt - 1, 0]
        # The light differs much between samples, and a little between a sample's three crops.
        gain = np.exp(
            self._spread(count, 0.2, 0.08, channels=1) + self._spread(count, 0.03, 0.02, channels=3)
        )
        gains = labels.new_tensor(np.tile(gain, 2))
        lifts = labels.new_tensor(self._spread(count, 15, 6, channels=1)) + 110 * (1 - gains)
        return Batch(
            (templates * gains[:, :2] + lifts[:, :2]).clamp_(0, 255),
            (search * gains[:, 2] + lifts[:, 2]).clamp_(0, 255),
            labels,
        )

    def _spread(self, count: int, between: float, within: float, channels: int) -> np.ndarray:
        shared = self._rng.normal(0, between, (count, 1, 1, 1, channels))
        return shared + self._rng.normal(0, within, (count, 3, 1, 1, channels))
