"""What the engine reports for a target on a frame."""

from enum import IntEnum
from typing import NamedTuple

from tracker_core.geometry import Box, Point

CLAIM_DELAY = 3
"""Frames after which a target hears what the others held. Processes can then run that far apart, and the
boxes are the same however the targets are shared among them."""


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
    """Where the tracker believed the target to be at the time, even while it was lost."""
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


class Decision(NamedTuple):
    """What the search believes of a target on one frame."""

    frame: int
    box: Box | None
    score: float
    """The network's confidence there."""
    state: State
    doubt: float
    """The weight of the hypotheses that lie elsewhere. With no box, a low one means that it has left."""


class Claim(NamedTuple):
    """The object that a target's best hypothesis holds on a frame."""

    place: Point
    probability: float
    firmness: float
    """The hypothesis's recent scores. Of two claims on one object, the firmer stands."""
    is_first: bool = False


class Step(NamedTuple):
    """A `Decision` as it stood when its frame was reached, with how it came about."""

    frame: int
    box: Box | None
    score: float
    state: State
    trace: Trace
    doubt: float = 0.0
    revisions: tuple[Decision, ...] = ()
    """For earlier frames, in the light of this one. An online search makes none."""
    claim: Claim | None = None
