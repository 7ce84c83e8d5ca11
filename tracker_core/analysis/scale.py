"""What a project's pixels and frames are in metres and seconds, and how that is known."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracker_core.annotations.project import Project
from tracker_core.geometry import Floats, Point
from tracker_core.media.georeference import Georeference
from tracker_core.media.timing import is_even

JILIN_1 = 0.92
"""Metres a pixel. It is offered, and never assumed."""
SPEED_UNITS = {"knots": 3600 / 1852, "km/h": 3.6, "m/s": 1.0}
_SQUARE_WITHIN = 0.02
"""The share by which a pixel's sides may differ and still be given as one number."""


@dataclass(frozen=True)
class Scale:
    georeference: Georeference | None
    gsd: float | None
    """As typed. It overrides the georeference's scale. Of a pixel that is not square, it is the height."""
    rate: float | None
    rate_is_typed: bool
    middle: Point
    pixel_aspect: float = 1.0
    is_evenly_spaced: bool = True
    """Whether each frame is one capture interval after the last."""

    @classmethod
    def of(cls, project: Project) -> "Scale":
        clip, points = project.clip, project.control_points
        fitted = Georeference.fitted(points, clip.pixel_aspect) if points else None
        return cls(
            fitted or clip.georeference,
            project.gsd,
            project.rate,
            bool(project.fps),
            (clip.width / 2, clip.height / 2),
            clip.pixel_aspect,
            is_even(clip.intervals()),
        )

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
        if not self.georeference:
            return np.diag([self.pixel_aspect, -1.0]) * (self.gsd or 1)
        matrix = self.georeference.metres_at(point)
        if not self.gsd:
            return matrix
        return matrix * self.gsd * math.sqrt(self.pixel_aspect) / pixel_size(matrix)

    def speed_unit(self, wanted: str) -> tuple[str, float]:
        """The unit that can be had, and what to multiply a speed by for it."""
        if self.is_metric and self.rate:
            return wanted, SPEED_UNITS[wanted]
        return f"{self.length_unit}/{'s' if self.rate else 'frame'}", 1

    @property
    def notes(self) -> list[str]:
        """Which rate and scale speeds use, worded as notes are: no capital and no full stop."""
        sentences = self.describe_time(), self.describe_length()
        return [sentence[0].lower() + sentence[1:-1] for sentence in sentences]

    def describe_pixel(self) -> str:
        """The ground sample distance in metres: one number, or a pixel's width and height if they differ."""
        width, height = np.linalg.norm(self.usual, axis=0).tolist()
        if math.isclose(width, height, rel_tol=_SQUARE_WITHIN):
            return f"{pixel_size(self.usual):.3g}"
        return f"{width:.3g} × {height:.3g}"

    def describe_length(self) -> str:
        if not self.is_metric:
            return "No scale is known, so lengths are in pixels."
        source = "as typed" if self.gsd or not self.georeference else f"from {self.georeference.source}"
        return f"The ground sample distance is {self.describe_pixel()} m/px, {source}."

    def describe_time(self) -> str:
        if not self.rate:
            return "The frames have no times, so speeds are per frame."
        if self.rate_is_typed:
            rate = f"a capture rate of {self.rate:.4g} fps, as typed"
        else:
            rate = f"the video's frame rate of {self.rate:.4g} fps, which may be faster than it was captured"
        spacing = "" if self.is_evenly_spaced else ", and allow for the uneven spacing of the frames"
        return f"Speeds use {rate}{spacing}."

    def describe_course(self) -> str:
        return f"Courses are clockwise from {'north' if self.georeference else 'the top of the picture'}."


def pixel_size(matrix: Floats) -> float:
    """The side of a square with the area of one pixel, for a matrix from `Scale.at`."""
    return math.sqrt(abs(np.linalg.det(matrix)))


def bearings(steps: Floats) -> Floats:
    """Degrees clockwise from north, of steps east and north."""
    return np.degrees(np.arctan2(steps[..., 0], steps[..., 1])) % 360
