"""One target's boxes. A track never changes: an edit makes a new one, which keeps undo simple and exact."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tracker_core.annotations.heading import courses
from tracker_core.annotations.rows import (
    NO_RUN,
    ROW,
    TO_CHECK,
    Mark,
    has,
    has_box,
    is_pinned,
    marks,
    new_rows,
    rows_of_run,
)
from tracker_core.geometry import Box, Floats, RotatedBox, centres
from tracker_core.tracking.results import State
from tracker_core.tracking.runs import Run

_SHADES = "#3ee6cf", "#ffd84d", "#ff7eb6", "#6cb8ff", "#a6f05c", "#ff9a5c", "#c9a7ff", "#f2f5f8"


def shade_of(number: int) -> str:
    return _SHADES[(number - 1) % len(_SHADES)]


@dataclass(frozen=True, eq=False)
class Track:
    id: int
    label: str = ""
    """Its class."""
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, ROW))
    """In order of frame, at most one a frame."""
    runs: Mapping[int, Run] = field(default_factory=dict)
    """The runs that `rows` came from."""
    colour: str = ""
    """As #rrggbb, if one was chosen."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    locked: bool = False
    shown: bool = True
    reviewed: bool = False
    proposed: bool = False
    """Found by detection, and not yet accepted."""

    def __iter__(self) -> Iterator[Mark]:
        """Every frame from the first to the last. One that was never marked is lost."""
        known = {mark.frame: mark for mark in marks(self.rows)}
        return (known.get(frame) or Mark(frame, None, 0.0, State.LOST) for frame in self.span)

    @property
    def name(self) -> str:
        return f"{self.id}  {self.label}" if self.label else f"Track {self.id}"

    @property
    def shade(self) -> str:
        """Its colour: the chosen one, or else that of its number."""
        return self.colour or shade_of(self.id)

    @cached_property
    def span(self) -> range:
        frames = self.rows["frame"]
        return range(frames[0], frames[-1] + 1) if len(frames) else range(0)

    @property
    def keyframes(self) -> list[int]:
        return self.rows["frame"][self.rows["state"] == State.MANUAL].tolist()

    @property
    def doubtful(self) -> np.ndarray:
        """For each of `rows`, whether a person should check it."""
        return has(self.rows, TO_CHECK)

    def positions(self, first: int, last: int) -> slice:
        """Where the rows of those frames, inclusive, stand."""
        span = self.span
        if len(span) == len(self.rows):
            return slice(max(first - span.start, 0), max(last + 1 - span.start, 0))
        return slice(*self.rows["frame"].searchsorted([first, last + 1]).tolist())

    def between(self, first: int, last: int) -> np.ndarray:
        return self.rows[self.positions(first, last)]

    def at(self, frame: int) -> Mark | None:
        return next(marks(self.between(frame, frame)), None)

    def box_at(self, frame: int) -> Box | None:
        mark = self.at(frame)
        return mark.box if mark else None

    def nearest_box(self, frame: int) -> Mark | None:
        boxed = self.rows[has_box(self.rows)]
        return self.at(int(boxed["frame"][np.abs(boxed["frame"] - frame).argmin()])) if len(boxed) else None

    def run_at(self, frame: int) -> Run | None:
        rows = self.between(frame, frame)
        return self.runs.get(int(rows["run"][0])) if len(rows) else None

    def ground_shifts(self, rows: np.ndarray) -> Floats:
        """How far the ground moved from each of some consecutive rows to the last, where the runs know."""
        moves = np.zeros((len(rows), 2))
        for number in self.runs.keys() & set(rows["run"].tolist()):
            steps, own = self.runs[number].steps, np.flatnonzero(rows["run"][1:] == number)
            before, after = (np.abs(rows["frame"][own + lag] - steps["frame"][0]) for lag in (0, 1))
            known = before < len(steps)
            known &= steps["frame"][before.clip(max=len(steps) - 1)] == rows["frame"][own]
            moves[own[known]] = steps["offset"][after[known]] - steps["offset"][before[known]]
        return moves[::-1].cumsum(axis=0)[::-1]

    def with_box(self, frame: int, box: Box | RotatedBox) -> "Track":
        """With a box placed by hand, which no run will replace."""
        shape = box if isinstance(box, RotatedBox) else RotatedBox(box)
        row = new_rows([frame], shape.upright, State.MANUAL)
        if shape.angle:
            row["rotated"] = shape.box.w, shape.box.h, shape.angle
        return self.overlaid(row)

    def with_run(self, run: Run) -> "Track":
        """With a run's boxes on every frame on which a person has said nothing."""
        if not len(run.steps):
            return self
        number = max(self.runs, default=0) + 1
        rows = self.rows_from(run, number)
        keep = ~np.isin(rows["frame"], self.rows["frame"][is_pinned(self.rows)])
        # A target that has left is finished. Its empty rows only replace boxes that were there before.
        keep[run.finish :] &= np.isin(rows["frame"][run.finish :], self.rows["frame"])
        if len(start := self.between(first := int(rows["frame"][0]), first)):
            # Starting from a box does not make it the person's; and they may have moved it meanwhile.
            keep[0] = start["state"][0] == State.MANUAL and (start["box"][0] == rows["box"][0]).all()
            rows[0], rows["run"][0] = start[0], number
        return self.with_tracked_rows(rows[keep], {number: run})

    def with_tracked_rows(self, rows: np.ndarray, runs: Mapping[int, Run]) -> "Track":
        """With the rows of new runs, and so no longer reviewed.

        A run that this leaves mostly unused is cut short, so that tracking again and again piles up nothing.
        """
        track = self.overlaid(rows, runs)
        replaced = self.rows["run"][np.isin(self.rows["frame"], rows["frame"])]
        affected = track.runs.keys() & {*runs, *np.unique(replaced).tolist()}
        shortened = {number: track._used_part(number) for number in affected}
        return replace(track, runs={**track.runs, **shortened}, reviewed=False)

    def rows_from(self, run: Run, number: int) -> np.ndarray:
        """A run's rows. If it began on a rotated box, they have that box, turning with the course."""
        rows = rows_of_run(run, number)
        if (start := self.at(int(rows["frame"][0]))) and start.rotated:
            boxed = has_box(rows)
            places = centres(rows["box"][boxed]) - run.steps["offset"][boxed]
            rows["rotated"][boxed] = *start.rotated.box[2:], start.rotated.angle
            if (course := courses(rows["frame"][boxed], places)) is not None:
                rows["rotated"][boxed, 2] += course - course[0]
        return rows

    def moved(self, dx: float, dy: float) -> "Track":
        if not (dx or dy):
            return self
        rows = self.rows.copy()
        rows["box"][:, :2] += dx, dy
        return replace(self, rows=rows, runs={number: run.moved(dx, dy) for number, run in self.runs.items()})

    def overlaid(self, new: np.ndarray, runs: Mapping[int, Run] | None = None) -> "Track":
        """With `new` in place of the rows of the same frames. `runs` are any more that they refer to."""
        rows = np.concatenate([self.rows[~np.isin(self.rows["frame"], new["frame"])], new])
        return self.with_rows(rows[rows["frame"].argsort(kind="stable")], runs)

    def with_rows(self, rows: np.ndarray, runs: Mapping[int, Run] | None = None) -> "Track":
        known, used = {**self.runs, **(runs or {})}, set(np.unique(rows["run"]).tolist()) - {NO_RUN}
        return replace(self, rows=rows, runs={number: known[number] for number in sorted(used)})

    def _used_part(self, number: int) -> Run:
        """A run without its unused end, if that is over half of it. Its start stays, as the maps need it."""
        run = self.runs[number]
        frames = self.rows["frame"][self.rows["run"] == number]
        last_used = max(run.position(int(frames[0])), run.position(int(frames[-1])))
        length = last_used + 2  # The step after it says how the ground moved on.
        return Run(run.method, run.steps[:length]) if 2 * length < len(run.steps) else run
