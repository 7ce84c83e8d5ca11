"""The spacing of frames in time, counted in capture intervals."""

import numpy as np
from numpy.typing import ArrayLike

from tracker_core.geometry import Floats
from tracker_core.wording import counted

_JITTER = 0.25
"""Capture intervals by which a timestamp may miss a regular grid and still count as on it."""
_SHORT_STEP_QUANTILE = 0.1
"""The capture interval is the shortest step that is at least this common."""
_SHARE_ON_GRID = 0.9
"""The share of steps that must be whole multiples of the shortest for that to be the capture interval."""
_LARGEST_COUNTER_STEP = 8
"""Numbers that usually rise by more than this are read as a clock, such as milliseconds."""


def intervals_of_times(times: ArrayLike) -> Floats:
    """Capture intervals since the first frame: whole numbers, unless the rate really varies."""
    elapsed = np.asarray(times, float)
    steps = np.diff(elapsed)
    if not len(steps) or not (steps > 0).any() or not (steps >= 0).all():
        return np.arange(len(elapsed), dtype=float)
    elapsed = elapsed - elapsed[0]
    interval = _capture_interval(steps[steps > 0])
    counts = np.rint(steps / interval)
    grid = np.append(0, counts.cumsum())
    misses = np.abs(elapsed * grid[-1] / elapsed[-1] - grid)
    is_regular = counts.min() >= 1 and misses.max() <= _JITTER
    return grid if is_regular else elapsed / interval


def intervals_of_numbers(numbers: ArrayLike) -> Floats:
    """Capture intervals since the first frame, from rising whole numbers. 5, 10, 20 gives 0, 1, 3."""
    values = np.asarray(numbers, float)
    steps = np.diff(values)
    if not len(steps) or np.median(steps) > _LARGEST_COUNTER_STEP:
        return intervals_of_times(values)
    return np.asarray((values - values[0]) / np.gcd.reduce(steps.astype(np.int64)))


def is_even(intervals: Floats) -> bool:
    """Whether each frame is one capture interval after the last."""
    return bool((np.diff(intervals) == 1).all())


def spacing_notes(intervals: Floats, source: str) -> list[str]:
    """What a person should know of uneven spacing. `source` is in the plural, as "the timestamps"."""
    if is_even(intervals):
        return []
    if (intervals % 1).any():
        return [f"{source} are unevenly spaced, and times follow them"]
    missing = counted(int(intervals[-1]) + 1 - len(intervals), "frame")
    return [f"{source} skip {missing}; frames are counted without gaps, and times allow for them"]


def _capture_interval(steps: Floats) -> float:
    """The shortest common step if the others are multiples of it; otherwise the typical step."""
    shortest = _mean_near(steps, _SHORT_STEP_QUANTILE, ratio=1.45)
    multiples = steps / shortest
    if np.mean(np.abs(multiples - np.rint(multiples)) <= _JITTER) >= _SHARE_ON_GRID:
        return shortest
    return _mean_near(steps, 0.5, ratio=1.7)


def _mean_near(steps: Floats, quantile: float, ratio: float) -> float:
    """The mean of the steps within a ratio of a quantile. It cancels the rounding of timestamps."""
    step = np.quantile(steps, quantile, method="lower")
    return float(steps[(steps > step / ratio) & (steps < step * ratio)].mean())
