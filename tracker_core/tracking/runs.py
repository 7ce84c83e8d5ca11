"""The record of one target's tracking, as a table."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tracker_core.geometry import Box, boxes_around, centres
from tracker_core.tracking.results import State, Step, Trace
from tracker_core.tracking.settings import Settings

BOX_FIELDS = [("frame", "<i4"), ("box", "<f8", 4), ("score", "<f4"), ("state", "u1")]
STEP = np.dtype(
    [
        *BOX_FIELDS,
        ("offset", "<f8", 2),
        ("prediction", "<f8", 4),
        ("velocity", "<f4", 2),
        ("covariance", "<f4", 3),
        ("looked_at", "<f8", 2),
        ("estimate", "<f8", 4),
        ("template_frame", "<i4"),
        ("rings", "u1"),
        ("swept", "?"),
        ("sampled", "?"),
        ("template_turn", "<f8"),
    ]
)
"""A `Step` with its `Trace` laid flat. A lost target's box is NaN."""
NO_BOX: tuple[float, ...] = (np.nan,) * 4
_SURE_ODDS = 7
"""Times the odds at the threshold."""
_DOUBT_BEFORE, _DOUBT_AFTER = 2, 12
_UNDER_WAY, _STANDING, _LEAST_TRAVEL, _LARGE = 0.25, 0.08, 1.5, 50
"""Pixels a frame, and pixels. They grow with a target that is larger than the last."""
_SETTLING, _SHORTEST_STALL, _BRAKING = 3, 20, 60
"""Frames."""


@dataclass(frozen=True)
class Method:
    """How a run was made."""

    settings: Settings
    threshold: float
    weights_digest: str


@dataclass(frozen=True, eq=False)
class Run:
    method: Method
    steps: np.ndarray
    """One row of `STEP` a frame, in the order of tracking."""

    @cached_property
    def doubtful(self) -> np.ndarray:
        """For each step, whether to check it: a weak or missing sighting, and the frames round it,
        since that is where a tracker takes a neighbour and then grows sure of it."""
        odds = self.method.threshold / (1 - self.method.threshold) * _SURE_ODDS
        weak = (self.steps["state"] > State.TRACKED) | (self.steps["score"] < odds / (1 + odds))
        near = np.convolve(weak, np.ones(_DOUBT_BEFORE + 1 + _DOUBT_AFTER))[_DOUBT_BEFORE:][: len(weak)] > 0
        return near | (np.arange(len(weak)) >= self.stall)

    @cached_property
    def stall(self) -> int:
        """The step on which the box stopped dead for good, or else the run's length. A box that is left
        behind on a roof's edge learns its look, and grows as sure as ever."""
        steps = self.steps
        scale = max(Box(*steps["estimate"][0]).extent / _LARGE, 1) if len(steps) else 1
        speeds = np.hypot(*steps["velocity"].T) / scale
        last = int(np.flatnonzero(speeds > _UNDER_WAY).max(initial=0))
        if not _SETTLING <= last < len(steps) - _SHORTEST_STALL:
            return len(steps)
        first, final = centres(steps["estimate"][[0, last]]) - steps["offset"][[0, last]]
        stands = max(np.median(speeds[last : last + _BRAKING]), np.median(speeds[last:])) < _STANDING
        return last if stands and math.dist(first, final) > _LEAST_TRAVEL * scale else len(steps)

    def moved(self, dx: float, dy: float) -> "Run":
        steps = self.steps.copy()
        for name in ("box", "prediction", "looked_at", "estimate"):
            steps[name][:, :2] += dx, dy
        return Run(self.method, steps)

    def position(self, frame: int) -> int:
        return abs(frame - int(self.steps["frame"][0]))

    def trace(self, frame: int) -> Trace:
        row = self.steps[self.position(frame)]
        values: dict[str, Any] = {
            name: tuple(row[name].tolist()) if row[name].ndim else row[name].item() for name in Trace._fields
        }
        for name in ("prediction", "estimate"):
            values[name] = Box(*values[name])
        return Trace(**values)


class Recording:
    """A run that is still growing."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._steps = np.empty(64, STEP)
        self._count = self._last_seen = 0

    def add(self, step: Step) -> None:
        if self._count == len(self._steps):
            self._steps = np.concatenate([self._steps, np.empty_like(self._steps)])
        self._steps[self._count] = (step.frame, step.box or NO_BOX, step.score, step.state, *step.trace)
        if step.state <= State.TRACKED:
            if self._count - self._last_seen > 1:
                _bridge(self._steps[self._last_seen : self._count + 1])
            self._last_seen = self._count
        self._count += 1

    def run(self) -> Run:
        return Run(self._method, self._steps[: self._count])


def _bridge(gap: np.ndarray) -> None:
    """Bend the predicted boxes between two sightings so that they lead to the second. The traces stay as the
    tracker had them."""
    inner, ends = gap[1:-1], gap[[0, -1]]
    share = np.arange(1, len(gap) - 1)[:, None] / (len(gap) - 1)
    start, end = centres(ends["box"]) - ends["offset"]
    # A filter's smoother would trust the speed going in. A cover's edge has slowed it, so it gets half a say.
    coasted = gap["velocity"][0] * (len(gap) - 1)
    bend = (coasted - (end - start)) * (share - (3 * share**2 - share**3) / 2) / 2
    sizes = ends["box"][0, 2:] + share * (ends["box"][1, 2:] - ends["box"][0, 2:])
    places = start + share * (end - start) + bend + inner["offset"]
    predicted = inner["state"] == State.PREDICTED
    inner["box"][predicted] = boxes_around(places, sizes)[predicted]
