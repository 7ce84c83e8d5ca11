"""Which template the network is given: the mean of the first look and a recent one."""

import math
from typing import NamedTuple

from tracker_core.geometry import Point
from tracker_core.tracking.matching.queries import Template
from tracker_core.tracking.search.parameters import SEARCH


class Look(NamedTuple):
    frame: int
    """Where the recent half of the template came from."""
    template: Template
    place: Point
    """Over the ground."""


class Templates:
    """A slow target slides under a cover bit by bit, and a template that is cut meanwhile matches the cover's
    edge. So a new one can be put on probation, until the target has been seen clearly somewhere else."""

    def __init__(self, first: Look) -> None:
        self.first = self.current = first
        self._pending: Look | None = None

    def frame_of(self, template: Template) -> int:
        return self.first.frame if template is self.first.template else self.current.frame

    def is_due(self, frame: int, wait: int) -> bool:
        return self._pending is None and abs(frame - self.current.frame) >= wait

    def add(self, recent: Look, *, on_probation: bool) -> None:
        look = recent._replace(template=self.first.template.refreshed(recent.template))
        self._pending = look if on_probation else None
        if not on_probation:
            self.current = look

    def confirm(self, frame: int, place: Point, extent: float) -> None:
        """Note a clear sighting. It takes effect from the next frame."""
        if self._pending:
            travel, frames = SEARCH.probation
            has_moved_on = math.dist(place, self._pending.place) >= travel * extent
            if has_moved_on or abs(frame - self._pending.frame) >= frames:
                self.current = self._pending
                self._pending = None

    def reject(self) -> None:
        """Note that the target has vanished."""
        self._pending = None
