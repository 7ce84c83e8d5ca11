"""The direction of travel as the angle of a box."""

import numpy as np

from tracker_core.geometry import Floats

_HALF_WINDOW = 12
_LEAST_TRAVEL = 2.0
"""Pixels within the window. Less may be a box's jitter."""
_USUAL_ELONGATION, _ITS_WEIGHT = 0.75, 0.05
"""(L² - W²) / (L² + W²) of a box round a hull, which an upright box on the diagonal cannot show."""


def courses(frames: np.ndarray, places: Floats) -> Floats | None:
    """Degrees clockwise from the picture's x axis, without jumps. A target that stands keeps its course.
    None if it never moves."""
    order = np.argsort(frames)
    ahead, behind = (
        np.column_stack([np.interp(frames + lag, frames[order], axis[order]) for axis in places.T])
        for lag in (_HALF_WINDOW, -_HALF_WINDOW)
    )
    dx, dy = (ahead - behind)[order].T
    moving = np.hypot(dx, dy) >= _LEAST_TRAVEL
    if not moving.any():
        return None
    return np.interp(frames, frames[order][moving], np.degrees(np.unwrap(np.arctan2(dy, dx)[moving])))


def length_and_width(sizes: Floats, angles: Floats) -> tuple[float, float]:
    """Of the ellipse that, lying at each angle, best fills each upright box."""
    across, down = np.square(sizes).T
    slant = np.cos(2 * np.radians(angles))
    shown = np.mean(slant * (across - down) / (across + down))
    elongation = (shown + _ITS_WEIGHT * (1 - np.mean(slant**2)) * _USUAL_ELONGATION) / (
        np.mean(slant**2) + _ITS_WEIGHT * (1 - np.mean(slant**2))
    )
    squares = np.median(across + down) * (1 + np.array([1, -1]) * np.clip(elongation, -0.96, 0.96)) / 2
    length, width = np.sqrt(squares).tolist()
    return length, width
