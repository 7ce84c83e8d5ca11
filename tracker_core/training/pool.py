"""From footage to a bounded, slowly renewed store of samples."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.random import Generator

from tracker_core.errors import WakelineError
from tracker_core.networks.profiles import Profile
from tracker_core.training.footage import Footage
from tracker_core.training.samples import Sample, Sampler

_MOST_EMPTY_VISITS = 200


def sample_stream(
    rng: Generator, sources: Sequence[Footage], sampler: Sampler, profile: Profile
) -> Iterator[Sample]:
    """Endless. Each source gives an equal share, however many samples one visit to it yields."""
    given, empty_visits = np.zeros(len(sources), int), 0
    while empty_visits < _MOST_EMPTY_VISITS:
        turn, empty_visits = int(given.argmin()), empty_visits + 1
        for sample in sampler.samples(rng, sources[turn], profile):
            given[turn], empty_visits = given[turn] + 1, 0
            yield sample
    raise WakelineError("the training data has too few visible boxes near each other in time to learn from")


class SamplePool:
    """Making a sample can cost more than learning from it, so each may be used several times."""

    def __init__(self, source: Iterator[Sample], capacity: int) -> None:
        self._source, self._capacity = source, capacity
        self._samples: list[Sample] = []
        self.added = 0

    def renew(self, count: int) -> None:
        for sample in islice(self._source, count):
            if len(self._samples) < self._capacity:
                self._samples.append(sample)
            else:
                self._samples[self.added % self._capacity] = sample
            self.added += 1

    def draw(self, rng: Generator, size: int) -> list[Sample]:
        return [self._samples[pick] for pick in rng.integers(len(self._samples), size=size)]
