"""The guided demo's commentary. It tells what the first tracker is doing, so it cannot tell a lie."""

from tracker_core.tracking.results import State
from wakeline.workspace.show import Moment

LAST_FRAME, FPS = 269, 9.0
"""Twice through makes a minute."""
_OPENING_FRAMES = 45, 90
_SETTLED = 6


class Guide:
    def __init__(self) -> None:
        self._unseen = self._longest_gap = 0

    def caption(self, moment: Moment) -> str:
        step, frame = moment.steps[0], moment.picture.index
        self._unseen = self._unseen + 1 if step.state > State.TRACKED else 0
        self._longest_gap = max(self._longest_gap, self._unseen) if frame else 0
        was_hidden = self._longest_gap > _SETTLED
        if not moment.switches.kalman:
            if self._unseen:
                return "With no prediction, the tracker can only wait where it last saw the ship."
            return (
                "It has found the ship again."
                if was_hidden
                else "Once more, with the Kalman filter switched off."
            )
        if self._unseen and step.trace.rings:
            return "As the doubt grows, the partition search looks in rings round the prediction."
        if self._unseen:
            return (
                "The cloud hides the ship. The dashed box is the Kalman filter's prediction, not a sighting."
            )
        if was_hidden:
            return f"Found again after {self._longest_gap} hidden frames."
        if frame < _OPENING_FRAMES[0]:
            return "Two Siamese trackers were given one box. The scene is rendered; the tracking is live."
        if frame < _OPENING_FRAMES[1]:
            return "Each compares the ship's look with a crop of every frame. The bright peak is its answer."
        return "The amber arrow is where the Kalman filter expects the ship to go: into that cloud."
