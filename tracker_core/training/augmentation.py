"""Making a sample that was seen before look new."""

import numpy as np
import torch
from numpy.random import Generator

from tracker_core.training.samples import Batch


def augmented(rng: Generator, batch: Batch) -> Batch:
    templates, search, labels = batch
    for axis, coordinate in ((-2, 0), (-3, 1)):
        if rng.random() < 0.5:
            templates, search = templates.flip(axis), search.flip(axis)
            labels[:, coordinate] *= -1
    if rng.random() < 0.5:
        templates, search = templates.transpose(-2, -3), search.transpose(-2, -3)
        labels = labels[:, [1, 0, 3, 2, 4]]
    count, looks = templates.shape[:2]
    if looks > 1:  # Now and then a first box is useless, and the recent look and the motion have to do.
        spoilt = torch.from_numpy(np.flatnonzero(rng.random(count) < 0.03))
        templates[spoilt, 0] = templates[spoilt - 1, 0]

    def spread(between: float, within: float, channels: int) -> np.ndarray:
        """The light differs much between samples, and a little between a sample's crops."""
        shared = rng.normal(0, between, (count, 1, 1, 1, channels))
        return shared + rng.normal(0, within, (count, looks + 1, 1, 1, channels))

    gains = labels.new_tensor(np.tile(np.exp(spread(0.2, 0.08, 1) + spread(0.03, 0.02, 3)), 2))
    lifts = labels.new_tensor(spread(15, 6, 1)) + 110 * (1 - gains)
    return Batch(
        (templates * gains[:, :looks] + lifts[:, :looks]).clamp_(0, 255),
        (search * gains[:, looks] + lifts[:, looks]).clamp_(0, 255),
        labels,
    )
