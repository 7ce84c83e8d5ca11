"""A smooth path and its velocity, with their uncertainties, from noisy places.

At each frame a line is fitted to the places within a window. The window is the widest whose velocity agrees
with those of all narrower ones, so it is long on a steady leg and short in a manoeuvre.
"""

from typing import NamedTuple

import numpy as np

from tracker_core.geometry import Floats

_HALF_WINDOWS = 5, 8, 12, 18, 27, 40, 60
_AGREEMENT = 2.5
"""Deviations within which two windows' velocities count as the same."""
_GUESSED = 0.01
"""The weight of a place at which the target was not seen."""
_LEAST_NOISE, _UNKNOWN_NOISE = 0.03, 0.7
_WANDER_LAG, _MEMORY = 10, 3.0
"""Frames. A tracker's error is not new on every frame, so a window holds fewer measurements than frames."""
_SHAPE_ERROR = 0.002
"""A share of the speed, as a box creeps along its target."""
_MANOEUVRE = 0.002
"""The share of its speed by which an unseen target may have changed it, for each frame since it was seen."""


class Smooth(NamedTuple):
    places: Floats
    velocities: Floats
    place_errors: Floats
    velocity_errors: Floats
    """Standard deviations along either axis."""


def smooth(frames: np.ndarray, times: Floats, places: Floats, seen: np.ndarray, drift_error: float) -> Smooth:
    """In pixels and the units of `times`, but `drift_error` is in pixels a frame. The velocity of a lone
    place is NaN."""
    if len(frames) < 2 or times[-1] <= times[0]:
        return Smooth(places, places * np.nan, np.full(len(frames), _UNKNOWN_NOISE), frames * np.nan)
    a_frame = (times[-1] - times[0]) / (frames[-1] - frames[0])
    noise = _noise(frames[seen], times[seen], places[seen])
    fits = [_lines(frames, times, places, np.where(seen, 1, _GUESSED), half) for half in _HALF_WINDOWS]
    fitted, velocities, place_errors, errors = (np.array(part) for part in zip(*fits, strict=True))
    errors *= noise
    slack = _AGREEMENT * errors[..., None]
    agrees = (np.fmax.accumulate(velocities - slack) <= np.fmin.accumulate(velocities + slack)).all(axis=2)
    best = (
        np.maximum(np.logical_and.accumulate(agrees | np.isnan(errors)).sum(axis=0) - 1, 0),
        np.arange(len(frames)),
    )
    # The window was widened until its bias began to show, so some is in it: about what it changed last.
    bias = np.nan_to_num(
        np.abs(velocities[best] - velocities[np.maximum(best[0] - 1, 0), best[1]]).max(axis=1)
    )
    speeds, unseen_for = np.hypot(*velocities[best].T), _frames_to_a_sighting(frames, seen)
    guessing = _MANOEUVRE * unseen_for * speeds
    parts = errors[best], bias, np.full(len(frames), drift_error / a_frame), _SHAPE_ERROR * speeds, guessing
    # A place follows the narrowest window, which cuts no corner.
    astray = np.hypot(
        np.nan_to_num(place_errors[0], nan=1) * noise, np.nan_to_num(guessing) * unseen_for * a_frame
    )
    return Smooth(
        np.where(np.isnan(fitted[0]), places, fitted[0]),
        velocities[best],
        astray,
        np.linalg.norm(parts, axis=0),
    )


def _lines(
    frames: np.ndarray, times: Floats, places: Floats, weights: Floats, half: int
) -> tuple[Floats, ...]:
    """Places, velocities, and the errors of each for a noise of 1."""
    starts, stops = frames.searchsorted(frames - half), frames.searchsorted(frames + half + 1)
    # Extended precision, since these are small differences of large sums.
    lags, offsets = (times - times.mean()).astype(np.longdouble)[:, None], places - places.mean(axis=0)

    def summed(values: Floats) -> Floats:
        sums = np.cumsum(np.vstack([values[:1] * 0, weights[:, None] * values]), axis=0, dtype=np.longdouble)
        return sums[stops] - sums[starts]

    count = summed(lags * 0 + 1)
    when, where = summed(lags) / count, summed(offsets) / count
    spread = summed(lags**2) - count * when**2
    spread = np.where((stops - starts)[:, None] > 1, np.maximum(spread, 1e-12), np.nan)
    velocities = (summed(lags * offsets) - count * when * where) / spread
    fitted = where + velocities * (lags - when) + places.mean(axis=0)
    errors = np.sqrt(1 / count + (lags - when) ** 2 / spread).clip(max=1), 1 / np.sqrt(spread)
    return fitted.astype(float), velocities.astype(float), *(each[:, 0].astype(float) for each in errors)


def _noise(frames: np.ndarray, times: Floats, places: Floats) -> float:
    """The white noise that would disturb a line as much as the places' own does."""

    def scatter(lag: int) -> float | None:
        whole = frames[2 * lag :] - frames[: -2 * lag] == 2 * lag
        before, middle, after = slice(None, -2 * lag), slice(lag, -lag), slice(2 * lag, None)
        # Twice the miss from a straight line in time: the second difference, if frames are evenly spaced.
        share = (times[middle] - times[before]) / np.maximum(times[after] - times[before], 1e-12)
        expected = places[before] + share[:, None] * (places[after] - places[before])
        bends = 2 * (expected - places[middle])[whole]
        return (
            max(float(np.percentile(np.abs(bends), 68, axis=0).max()) / 6**0.5, _LEAST_NOISE)
            if len(bends) > 4
            else None
        )

    quick = scatter(1) or _UNKNOWN_NOISE
    # More than three times as much over the longer lag is the target's own turning.
    slow = min(max(scatter(_WANDER_LAG) or quick, quick), 3 * quick)
    return slow * (_MEMORY * slow / quick) ** 0.5


def _frames_to_a_sighting(frames: np.ndarray, seen: np.ndarray) -> Floats:
    if not seen.any():
        return np.full(len(frames), float(len(frames)))
    sightings = frames[seen]
    after = sightings.searchsorted(frames)
    return (
        np.abs(sightings[np.clip([after - 1, after], 0, len(sightings) - 1)] - frames)
        .min(axis=0)
        .astype(float)
    )
