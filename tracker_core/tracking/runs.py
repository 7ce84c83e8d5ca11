"""The record of one target's tracking, as a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tracker_core.geometry import Box
from tracker_core.tracking.results import Step, Trace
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
    ]
)
"""A `Step` with its `Trace` laid flat. A lost target's box is NaN."""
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
        self._count = 0

    def add(self, step: Step) -> None:
        if self._count == len(self._steps):
            self._steps = np.concatenate([self._steps, np.empty_like(self._steps)])
        self._steps[self._count] = (step.frame, step.box or NO_BOX, step.score, step.state, *step.trace)
        self._count += 1

    def run(self) -> Run:
        return Run(self._method, self._steps[: self._count])
