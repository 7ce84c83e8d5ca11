"""What a project's pixels and frames are in metres and seconds, and how that is known."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracker_core.annotations.project import Project
from tracker_core.geometry import Floats, Point
from tracker_core.media.georeference import Georeference

JILIN_1 = 0.92
"""Metres a pixel. It is offered, and never assumed."""
SPEED_UNITS = {"knots": 3600 / 1852, "km/h": 3.6, "m/s": 1.0}


@dataclass(frozen=True)
class Scale:
    georeference: Georeference | None
    gsd: float | None
    """As typed. It overrides the georeference's scale."""
    rate: float | None
    rate_is_typed: bool
    middle: Point

    @classmethod
    def of(cls, project: Project) -> "Scale":
        fitted = Georeference.fitted(project.control_points) if project.control_points else None
        middle = project.clip.width / 2, project.clip.height / 2
        return cls(fitted or project.clip.georeference, project.gsd, project.rate, bool(project.fps), middle)

    @property
    def is_metric(self) -> bool:
        return bool(self.georeference or self.gsd)

    @property
    def has_place(self) -> bool:
        return bool(self.georeference and self.georeference.crs)

    @property
    def error(self) -> float:
        return self.georeference.error if self.georeference else 0

    @property
    def length_unit(self) -> str:
        return "m" if self.is_metric else "px"

    @cached_property
    def usual(self) -> Floats:
        return self.at(self.middle)

    def at(self, point: Point) -> Floats:
        """The matrix that takes a step in pixels to one east and north; or right and up, without a
        georeference."""
        matrix = self.georeference.metres_at(point) if self.georeference else np.diag([1.0, -1.0])
        return matrix * (self.gsd / math.sqrt(abs(np.linalg.det(matrix))) if self.gsd else 1)

    def speed_unit(self, wanted: str) -> tuple[str, float]:
        """The unit that can be had, and what to multiply a speed by for it."""
        if self.is_metric and self.rate:
            return wanted, SPEED_UNITS[wanted]
        return f"{self.length_unit}/{'s' if self.rate else 'frame'}", 1

    def describe_length(self) -> str:
        if not self.is_metric:
            return "No scale is known, so lengths are in pixels."
        source = "as typed" if self.gsd or not self.georeference else f"from {self.georeference.source}"
        return f"A pixel is {math.sqrt(abs(np.linalg.det(self.usual))):.3g} m, {source}."

    def describe_time(self) -> str:
        if not self.rate:
            return "The frames have no times, so speeds are by the frame."
        if self.rate_is_typed:
            return f"Speeds rest on {self.rate:.4g} frames a second, as typed."
        own = f"the clip's own {self.rate:.4g} frames a second"
        return f"Speeds rest on {own}, which may be faster than it was shot."

    def describe_course(self) -> str:
        return f"Courses are clockwise from {'north' if self.georeference else 'the top of the picture'}."


def bearings(steps: Floats) -> Floats:
    """Degrees clockwise from north, of steps east and north."""
    return np.degrees(np.arctan2(steps[..., 0], steps[..., 1])) % 360
