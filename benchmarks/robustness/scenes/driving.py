"""How the cars of one lane move: each keeps a safe distance from the one ahead, after Gipps's model."""

import numpy as np
from numpy.random import Generator

from benchmarks.robustness.scenes.world import ROUTE_LENGTH
from tracker_core.geometry import Floats
from tracker_core.training.renderer.routes import Route

_SETTLING = 200
"""Ticks driven before the scene begins."""
_ACCELERATION = (0.005, 0.014)
_BRAKING = 0.016
_CORNERING = 0.012
"""Pixels a tick squared."""
_STANDING_GAP = 2.0
"""Pixels between bumpers."""
_REACTION = 8
"""Ticks."""
_SURGE = 0.2
"""The share of its cruising speed by which a car speeds up and slows down."""
_SURGE_PERIOD = (50, 180)
"""Ticks."""
_STOP_LINE = ROUTE_LENGTH / 2 + 30
"""Pixels along a lane."""


def lane_starts(rng: Generator, speed: float, spacing: float, ticks: int) -> Floats:
    """Distances along a lane, leader first, of enough cars to fill it throughout."""
    span = ROUTE_LENGTH + speed * (ticks + _SETTLING)
    least = min(12, spacing)
    gaps = least + rng.exponential(spacing - least, int(span / spacing) + 1)
    return ROUTE_LENGTH - 80 - np.cumsum(gaps)


def drive(
    rng: Generator,
    lane: Route,
    starts: Floats,
    lengths: Floats,
    speed: float,
    ticks: int,
    *,
    halting: float = 0,
    red_until: float | None = None,
) -> Floats:
    """(cars, ticks): each car's distance along the lane.

    A share `halting` of the cars stop for a while. A signal near the middle is red until `red_until`.
    """
    count = len(starts)
    cruising = speed * rng.uniform(0.8, 1.2, count)
    acceleration = rng.uniform(*_ACCELERATION, count)
    surge_rates = 2 * np.pi / rng.uniform(*_SURGE_PERIOD, count)
    phases = rng.uniform(0, 2 * np.pi, count)
    halt_from = np.where(rng.random(count) < halting, rng.uniform(-0.4, 0.6, count) * ticks, np.inf)
    halt_until = halt_from + speed / _BRAKING + rng.uniform(0.2, 0.6, count) * ticks
    limits = _speed_limits(lane)
    room = (lengths[1:] + lengths[:-1]) / 2 + _STANDING_GAP
    places = starts.copy()
    speeds = cruising.copy()
    history = []
    for tick in range(-_SETTLING, ticks):
        wanted = np.minimum(
            cruising * (1 + _SURGE * np.sin(surge_rates * tick + phases)),
            limits[places.clip(0, len(limits) - 1).astype(int)],
        )
        wanted[(halt_from <= tick) & (tick < halt_until)] = 0
        wanted = wanted.clip(speeds - _BRAKING, speeds + acceleration)
        wanted[1:] = np.minimum(wanted[1:], _safe_speed(-np.diff(places) - room, speeds[:-1]))
        if red_until is not None and tick < red_until:
            can_stop = _STOP_LINE - places > speeds**2 / (3 * _BRAKING)
            wanted[can_stop] = np.minimum(wanted, _safe_speed(_STOP_LINE - 1 - places, 0))[can_stop]
        speeds = wanted.clip(0)
        places = places + speeds
        history.append(places)
    return np.array(history[_SETTLING:]).T


def _safe_speed(gap: Floats, speed_ahead: Floats | float) -> Floats:
    """The speed from which a car can still stop if the one ahead brakes."""
    lag = _BRAKING * _REACTION
    return np.sqrt((lag**2 + speed_ahead**2 + 2 * _BRAKING * gap).clip(0)) - lag


def _speed_limits(lane: Route) -> Floats:
    """At each pixel of a lane, the speed that leaves room to brake for the bends ahead."""
    in_bends = _CORNERING / np.abs(np.gradient(lane.headings)).clip(1e-4)
    braked = 2 * _BRAKING * np.arange(len(lane))
    return np.sqrt(np.minimum.accumulate((in_bends + braked)[::-1])[::-1] - braked)
