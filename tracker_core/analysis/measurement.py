"""One track over the ground: speed, course, distance, size, stops and turns. Each ± is a 95% interval."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracker_core.analysis.scale import Scale, bearings, pixel_size
from tracker_core.analysis.smoothing import smooth
from tracker_core.annotations.heading import length_and_width
from tracker_core.annotations.rows import has_box, is_rotated, is_seen
from tracker_core.annotations.track import Track
from tracker_core.geometry import Floats, true_stretches

_DRIFT_ERRORS = 0.004, 0.0012
"""Pixels a frame: as the clip alone gives the drift, and with a run's help."""
_95 = 1.96
_STANDING, _CRAWL = 3.0, 0.02
"""A speed within so many deviations of nothing, or under so many pixels a frame, is none."""
_SHORTEST_STOP, _SHORTEST_MOVE = 12, 2.0
"""Frames, and pixels."""
_CREEP = 0.25
"""Of its length."""
_TURN, _TURNING = 30, 0.05
"""Degrees in all, and a frame."""
_BLUR, _EDGE_ERROR, _SIZE_ERROR = 1.5, 1.3, 0.07
"""Pixels by which a box is larger than its thing, the deviation of that, and a further share of the
length."""


class Figure(NamedTuple):
    value: float
    """NaN if there is none."""
    margin: float = math.nan

    def times(self, factor: float) -> "Figure":
        return Figure(self.value * factor, self.margin * factor)

    def __str__(self) -> str:
        """To the places that its margin allows."""
        if math.isnan(self.value):
            return "–"
        places = (
            min(max(1 - math.floor(math.log10(self.margin / 3)) - 1, 0), 4)
            if 0 < self.margin < math.inf
            else 1
        )
        return f"{self.value:,.{places}f}" + (f" ± {self.margin:,.{places}f}" if self.margin > 0 else "")


class Event(NamedTuple):
    first: int
    last: int
    amount: Figure
    """A stop's duration, or a turn's degrees clockwise."""


@dataclass(frozen=True, eq=False)
class Measurement:
    """An array has a row for each of the track's boxes. Lengths are in metres and times in seconds, where the
    scale knows them; else in pixels and frames."""

    track: Track
    frames: np.ndarray
    times: Floats
    seen: np.ndarray
    places: Floats
    """Smoothed, in pixels of frame 0."""
    place_margins: Floats
    speeds: Floats
    speed_margins: Floats
    courses: Floats
    """NaN while it stands."""
    course_margins: Floats
    warps: Floats
    """The 2×2 matrices by which the view has turned and zoomed since frame 0."""
    to_metres: Floats
    scale: Scale

    @classmethod
    def of(cls, track: Track, places: Floats, warps: Floats, times: Floats, scale: Scale) -> "Measurement":
        """`places` has each box's centre in the pixels of frame 0. `times` has a row for each frame."""
        rows = track.rows[has_box(track.rows)]
        frames, seen = rows["frame"], is_seen(rows)
        path = smooth(frames, times[frames], places, seen, _DRIFT_ERRORS[bool(track.runs)])
        to_metres = scale.at(tuple(path.places[len(rows) // 2].tolist()))
        pixel = pixel_size(to_metres)
        velocities = path.velocities @ to_metres.T
        speeds, errors = np.hypot(*velocities.T), path.velocity_errors * pixel
        a_frame = 1 / (scale.rate or 1)
        moves = speeds > np.maximum(_STANDING * errors, _CRAWL * pixel / a_frame)
        durations = np.gradient(times[frames], frames) if len(frames) > 1 else np.array([a_frame])
        for start, stop in true_stretches(moves):
            # A box that settles onto a standing target creeps a little, for a short while.
            is_brief = stop - start < len(rows) / 2
            least = max(_SHORTEST_MOVE, _CREEP * rows["box"][start, 2:].max()) if is_brief else 0
            moves[start:stop] = speeds[start:stop] @ durations[start:stop] > least * pixel
        margins = _95 * np.hypot(errors, scale.error * speeds)
        turn_margins = np.degrees(margins / np.where(moves, speeds, np.nan))
        courses = np.where(moves, bearings(velocities), np.nan)
        speeds, margins = speeds * moves, margins + speeds * ~moves
        place_margins = _95 * path.place_errors * pixel
        return cls(
            track,
            frames,
            times[frames],
            seen,
            path.places,
            place_margins,
            speeds,
            margins,
            courses,
            turn_margins,
            warps,
            to_metres,
            scale,
        )

    @cached_property
    def durations(self) -> Floats:
        """The time that each box stands for. Gaps without boxes count for nothing."""
        steps = np.diff(self.times) * (np.diff(self.frames) == 1)
        return (np.append(steps, 0) + np.append(0, steps)) / 2

    @cached_property
    def distance(self) -> Figure:
        value, margin = (
            float(np.nansum(each * self.durations))
            for each in (self.speeds, self.speed_margins * (self.speeds > 0))
        )
        # The errors of successive windows partly cancel, but a wrong scale does not.
        windows = max(len(self.frames) / 100, 1)
        return Figure(
            value,
            math.hypot(
                margin / math.sqrt(windows),
                self.place_margins[[0, -1]].mean(),
                _95 * self.scale.error * value,
            ),
        )

    @property
    def speed(self) -> Figure:
        """The mean while it moves; 0 if it never does."""
        if under_way := float(self.durations[self.speeds > 0].sum()):
            return self.distance.times(1 / under_way)
        return (
            Figure(0, float(np.median(self.speed_margins)))
            if np.isfinite(self.speeds).any()
            else Figure(math.nan)
        )

    @property
    def course(self) -> Figure:
        """Made good, from its first place to its last."""
        step = self.to_metres @ (self.places[-1] - self.places[0])
        if not self.distance.value or (length := math.hypot(*step)) < self.distance.margin:
            return Figure(math.nan)
        return Figure(float(bearings(step)), math.degrees(self.distance.margin / length))

    @cached_property
    def size(self) -> tuple[Figure, Figure]:
        """Length and width: of its rotated boxes, or else of the hull that fills its boxes along its
        course."""
        rows, unknown = self.track.rows[has_box(self.track.rows)], 0.0
        moves = self.seen & np.isfinite(self.courses)
        # Sizes are first worked out in square pixels of the same area as the frame's own.
        pixel = pixel_size(self.to_metres)
        squaring = np.linalg.norm(self.to_metres, axis=0) / pixel
        zooms = np.sqrt(np.abs(np.linalg.det(self.warps)))[:, None]
        sizes = (rows["box"][:, 2:] - _BLUR).clip(0.5) * squaring / zooms
        if is_rotated(rows).any():
            rotated = rows["rotated"][is_rotated(rows)]
            angles = np.radians(rotated[:, 2:] + (0, 90))
            stretches = np.hypot(np.cos(angles) * squaring[0], np.sin(angles) * squaring[1])
            sides = (rotated[:, :2] - _BLUR) * stretches / zooms[is_rotated(rows)]
            width, length = sorted(np.median(sides, axis=0).tolist())
        elif moves.any():
            east, north = np.sin(np.radians(self.courses[moves])), np.cos(np.radians(self.courses[moves]))
            on_first = np.linalg.solve(self.to_metres, [east, north])
            right, down = np.einsum("nij,jn->in", self.warps[moves], on_first) * squaring[:, None]
            length, width = length_and_width(sizes[moves], np.degrees(np.arctan2(down, right)))
        else:
            # Which way a standing thing points is not known: along its box, or across the diagonal.
            width, length = sorted(np.median(sizes, axis=0).tolist())
            unknown = math.hypot(length, width) - length
            length, width = length + unknown / 2, width - unknown
        error = math.hypot(_EDGE_ERROR, _SIZE_ERROR * length)
        return (
            Figure(max(length, 0.5), _95 * error + unknown / 2).times(pixel),
            Figure(max(width, 0.5), _95 * error + unknown).times(pixel),
        )

    @property
    def stops(self) -> list[Event]:
        if not self.distance.value:
            return []
        margin = _SHORTEST_STOP / (self.scale.rate or 1)
        stretches = [(a, b) for a, b in true_stretches(self.speeds == 0) if b - a >= _SHORTEST_STOP]
        return [
            self._event(a, b, Figure(float(self.times[b - 1] - self.times[a]), margin)) for a, b in stretches
        ]

    @property
    def turns(self) -> list[Event]:
        from scipy.ndimage import uniform_filter1d

        events = []
        for start, stop in true_stretches(np.isfinite(self.courses)):
            courses, margins = (
                np.unwrap(self.courses[start:stop], period=360),
                self.course_margins[start:stop],
            )
            rates = uniform_filter1d(np.diff(courses, prepend=courses[0]), 15)
            for a, b in true_stretches(rates > _TURNING) + true_stretches(rates < -_TURNING):
                turn = Figure(float(courses[b - 1] - courses[a]), math.hypot(margins[a], margins[b - 1]))
                if abs(turn.value) > max(_TURN, turn.margin):
                    events.append(self._event(start + a, start + b, turn))
        return sorted(events)

    @property
    def unwrapped_courses(self) -> Floats:
        """Without a jump as it passes north."""
        courses, moves = self.courses.copy(), np.isfinite(self.courses)
        courses[moves] = np.unwrap(courses[moves], period=360)
        return courses

    @property
    def share_seen(self) -> float:
        return float(self.seen.mean())

    def _event(self, start: int, stop: int, amount: Figure) -> Event:
        return Event(int(self.frames[start]), int(self.frames[stop - 1]), amount)
