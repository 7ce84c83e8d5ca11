"""Choosing a few frames or blocks to stand for all."""

import numpy as np


def evenly_spaced(length: int, most: int) -> list[int]:
    """Up to `most` indices of a sequence, from its first to its last."""
    return [round(index) for index in np.linspace(0, length - 1, min(length, most)).tolist()]
