"""The field's two measures of one track. Boxes are rows of x, y, w, h; a result is NaN where it has none."""

import numpy as np

from tracker_core.geometry import Floats


def precision(results: Floats, truth: Floats, pixels: float) -> float:
    """The share of frames whose centre is within so many pixels of the truth's."""
    misses = results[:, :2] + results[:, 2:] / 2 - truth[:, :2] - truth[:, 2:] / 2
    return float(np.mean(np.linalg.norm(misses, axis=1) <= pixels))


def success_auc(results: Floats, truth: Floats) -> float:
    """The share of frames whose overlap is above a threshold, averaged over 0, 0.05, ... 1."""
    far_corner = np.minimum(results[:, :2] + results[:, 2:], truth[:, :2] + truth[:, 2:])
    shared = (far_corner - np.maximum(results[:, :2], truth[:, :2])).clip(0).prod(axis=1)
    overlaps = shared / (results[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - shared)
    return float(np.mean(overlaps[:, None] > np.linspace(0, 1, 21)))
