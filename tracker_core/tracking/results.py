"""What the engine reports for a target on a frame."""

from enum import IntEnum
from typing import NamedTuple

from tracker_core.geometry import Box, Point


class State(IntEnum):
    """Where a box came from. The numbers are stored in project files."""

    MANUAL = 0
    TRACKED = 1
    PREDICTED = 2
    INTERPOLATED = 3
    LOST = 4

    def __str__(self) -> str:
        return self.name.lower()


class Trace(NamedTuple):
    """The few numbers from which a step's crops and maps can be computed again, and its search drawn."""

    offset: Point
    """How far the ground has moved in the picture since the run began."""
    prediction: Box
    velocity: Point
    """The Kalman filter's, over the ground, in pixels a step."""
    covariance: tuple[float, float, float]
    """Of the predicted centre: xx, xy, yy."""
    looked_at: Point
    """The middle of the search crop that gave the score."""
    estimate: Box
    """Where the tracker believes the target is, even while it is lost."""
    template_frame: int
    """Where the recent half of the template came from."""
    rings: int
    """How many rings the partition search had open; 0 if it did not run."""
    swept: bool
    """Whether all the scales were tried."""
    sampled: bool
    """Whether a background window was cut from this frame."""
    template_turn: float = 0.0
    """Radians by which the template had been turned."""


class Step(NamedTuple):
    frame: int
    box: Box | None
    score: float
    state: State
    trace: Trace
