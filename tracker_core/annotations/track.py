"""One target's boxes. A track never changes: an edit makes a new one, which keeps undo simple and exact."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tracker_core.geometry import Box
from tracker_core.tracking.results import State
from tracker_core.tracking.runs import BOX_FIELDS, Run

ROW = np.dtype([*BOX_FIELDS, ("run", "<i4")])
NO_RUN = -1


class Mark(NamedTuple):
    """A track on one frame."""

    frame: int
    box: Box | None
    score: float
    state: State


@dataclass(frozen=True, eq=False)
class Track:
    id: int
    label: str = ""
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, ROW))
    """In order of frame, at most one a frame."""
    runs: Mapping[int, Run] = field(default_factory=dict)
    """The runs that `rows` came from."""

    def __iter__(self) -> Iterator[Mark]:
        """Every frame from the first to the last. One that was never marked is lost."""
        marks = {mark.frame: mark for mark in _marks(self.rows)}
        return (marks.get(frame) or Mark(frame, None, 0.0, State.LOST) for frame in self.span)

    @property
    def name(self) -> str:
        return f"{self.id}  {self.label}" if self.label else f"Track {self.id}"

    @property
    def span(self) -> range:
        frames = self.rows["frame"]
        return range(frames[0], frames[-1] + 1) if len(frames) else range(0)

    @property
    def keyframes(self) -> list[int]:
        return self.rows["frame"][self.rows["state"] == State.MANUAL].tolist()

    @property
    def doubtful(self) -> np.ndarray:
        """For each of `rows`, whether a person should check it."""
        flags = np.isin(self.rows["state"], (State.PREDICTED, State.LOST))
        for number, run in self.runs.items():
            own = (self.rows["run"] == number) & (self.rows["state"] != State.MANUAL)
            flags[own] |= run.doubtful[np.abs(self.rows["frame"][own] - run.steps["frame"][0])]
        return flags

    def between(self, first: int, last: int) -> np.ndarray:
        """The rows of those frames, inclusive."""
        start, stop = self.rows["frame"].searchsorted([first, last + 1])
        return self.rows[start:stop]

    def at(self, frame: int) -> Mark | None:
        return next(_marks(self.between(frame, frame)), None)

    def box_at(self, frame: int) -> Box | None:
        mark = self.at(frame)
        return mark.box if mark else None

    def run_at(self, frame: int) -> Run | None:
        rows = self.between(frame, frame)
        return self.runs.get(int(rows["run"][0])) if len(rows) else None

    def ground_shifts(self, rows: np.ndarray) -> np.ndarray:
        """How far the ground moved from each of some consecutive rows to the last, where the runs know."""
        moves = np.zeros((len(rows), 2))
        for number in self.runs.keys() & set(rows["run"].tolist()):
            steps, own = self.runs[number].steps, np.flatnonzero(rows["run"][1:] == number)
            before, after = (np.abs(rows["frame"][own + lag] - steps["frame"][0]) for lag in (0, 1))
            known = before < len(steps)
            known &= steps["frame"][before.clip(max=len(steps) - 1)] == rows["frame"][own]
            moves[own[known]] = steps["offset"][after[known]] - steps["offset"][before[known]]
        return moves[::-1].cumsum(axis=0)[::-1]

    def with_box(self, frame: int, box: Box) -> "Track":
        """With a box placed by hand, which no run will replace."""
        return self._overlaid(np.array([(frame, box, 1.0, State.MANUAL, NO_RUN)], ROW), self.runs)

    def with_run(self, run: Run) -> "Track":
        """With a run's boxes on every frame that has none placed by hand."""
        if not len(run.steps):
            return self
        number = max(self.runs, default=0) + 1
        rows = np.empty(len(run.steps), ROW)
        for name, *_ in BOX_FIELDS:
            rows[name] = run.steps[name]
        rows["run"] = number
        keep = ~np.isin(rows["frame"], self.keyframes)
        start = self.at(int(rows["frame"][0]))
        if start is not None:
            # Starting from a box does not make it the person's; and they may have moved it meanwhile.
            rows["state"][0], rows["score"][0] = start.state, start.score
            keep[0] = start.state is State.MANUAL and start.box == tuple(rows["box"][0])
        return self._overlaid(rows[keep], {**self.runs, number: run})

    def _overlaid(self, new: np.ndarray, runs: Mapping[int, Run]) -> "Track":
        rows = np.concatenate([self.rows[~np.isin(self.rows["frame"], new["frame"])], new])
        rows = rows[rows["frame"].argsort(kind="stable")]
        used = set(np.unique(rows["run"]).tolist())
        return replace(self, rows=rows, runs={number: run for number, run in runs.items() if number in used})


def _marks(rows: np.ndarray) -> Iterator[Mark]:
    for frame, box, score, state in zip(*(rows[name].tolist() for name, *_ in BOX_FIELDS), strict=True):
        yield Mark(frame, None if state == State.LOST else Box(*box), score, State(state))
