"""What was known of a target on its last few confident frames."""

import math
from collections import deque
from typing import NamedTuple

from tracker_core.geometry import Point
from tracker_core.tracking.matching.queries import Template
from tracker_core.tracking.search.motion import Motion
from tracker_core.tracking.search.outline import Outline

_KEPT = 8
_CLEAR_OF_COVER = 0.7
"""Lengths of the target that it must since have travelled for a checkpoint to predate a cover's edge."""


class Checkpoint(NamedTuple):
    frame: int
    template: Template
    motion: Motion
    outline: Outline


class Memory:
    def __init__(self, first: Checkpoint) -> None:
        self.first = first
        self._checkpoints = deque([first], maxlen=_KEPT)

    @property
    def latest(self) -> Checkpoint:
        return self._checkpoints[-1]

    def add(self, checkpoint: Checkpoint) -> None:
        self._checkpoints.append(checkpoint)

    def back_to_the_open(self, place: Point, length: float) -> list[Checkpoint]:
        """Newest first, back to one from before the target began to slide under a cover at `place`."""
        trail = []
        for checkpoint in reversed(self._checkpoints):
            trail.append(checkpoint)
            if math.dist(checkpoint.motion.place, place) >= _CLEAR_OF_COVER * length:
                break
        return trail

    def forget_after(self, checkpoint: Checkpoint) -> None:
        while self.latest is not checkpoint:
            self._checkpoints.pop()
