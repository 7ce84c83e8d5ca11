"""The record of one target's tracking, as a table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tracker_core.geometry import Box
from tracker_core.tracking.doubt import DOUBT, probability_wrong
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
        ("doubt", "<f4"),
    ]
)
"""A `Step` with its `Trace` laid flat. A lost target's box is NaN."""
STEP_OF_FORMAT_3 = np.dtype(STEP.descr[:-1])
_DECIDED = ["box", "score", "state", "doubt"]
NO_BOX: tuple[float, ...] = (np.nan,) * 4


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
        """For each step, whether to check it: the target was not seen, or its box may well be wrong."""
        is_doubtful = (self.steps["state"] > State.TRACKED) | (probability_wrong(self.steps) >= DOUBT.flagged)
        is_doubtful[self.finish :] = False
        return is_doubtful

    @cached_property
    def finish(self) -> int:
        """The number of steps before the target left the picture for good."""
        has_left = (self.steps["state"] == State.LOST) & (self.steps["doubt"] < 0.5)
        return int(np.flatnonzero(~has_left).max(initial=-1)) + 1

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


def upgraded(stored: np.ndarray) -> np.ndarray:
    """The steps of project formats 1 to 3, with the columns that they lack. Their doubt is by their score."""
    steps = np.zeros(len(stored), STEP)
    for name in stored.dtype.names or ():
        steps[name] = stored[name]
    steps["doubt"] = np.where(steps["state"] > State.TRACKED, 1, 1 - steps["score"])
    return steps


class Recording:
    """A run that is still growing."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._steps = np.empty(64, STEP)
        self._count = 0

    def add(self, step: Step) -> None:
        if self._count == len(self._steps):
            self._steps = np.concatenate([self._steps, np.empty_like(self._steps)])
        row = step.frame, step.box or NO_BOX, step.score, step.state, *step.trace, step.doubt
        self._steps[self._count] = row
        for frame, box, *rest in step.revisions:
            self._steps[_DECIDED][self._count - abs(step.frame - frame)] = box or NO_BOX, *rest
        self._count += 1

    def run(self) -> Run:
        return Run(self._method, self._steps[: self._count])
