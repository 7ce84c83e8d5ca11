"""A track's boxes as a table, a row a frame."""

from collections.abc import Iterator
from enum import IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tracker_core.geometry import Box, RotatedBox, boxes_around, centres, enclosing_sizes
from tracker_core.tracking.results import State
from tracker_core.tracking.runs import BOX_FIELDS, Run

ROW = np.dtype([*BOX_FIELDS, ("run", "<i4"), ("flags", "u1"), ("rotated", "<f4", 3)])
"""`box` is always upright. `rotated` is the width, height and angle of a box with the same centre, or NaN."""
NO_RUN = -1


class Flag(IntFlag):
    """The numbers are stored in project files."""

    DOUBTFUL = 1
    HIDDEN = 2
    """A person says that the target is there, but covered."""
    OUTSIDE = 4
    """A person says that it is not in the picture."""
    CROWDED = 8
    """Another track's box is on top of this one, so the two may have changed places."""


TO_CHECK = Flag.DOUBTFUL | Flag.CROWDED


class Mark(NamedTuple):
    """A track on one frame."""

    frame: int
    box: Box | None
    score: float
    state: State
    rotated: RotatedBox | None = None
    flags: int = 0

    @property
    def shape(self) -> RotatedBox | None:
        """The box as it is drawn."""
        return self.rotated or (RotatedBox(self.box) if self.box else None)

    @property
    def condition(self) -> str:
        """The state, or what a person has said in its place."""
        if self.flags & Flag.OUTSIDE:
            return "outside"
        return "hidden" if self.flags & Flag.HIDDEN else str(self.state)


def new_rows(frames: ArrayLike, boxes: ArrayLike = np.nan, state: ArrayLike = State.LOST) -> np.ndarray:
    rows = np.zeros(np.size(frames), ROW)
    rows["frame"], rows["box"], rows["state"] = frames, boxes, state
    rows["run"], rows["rotated"], rows["score"] = NO_RUN, np.nan, rows["state"] != State.LOST
    return rows


def rows_of_run(run: Run, number: int) -> np.ndarray:
    """In the order of tracking."""
    rows = new_rows(run.steps["frame"], run.steps["box"], run.steps["state"])
    rows["score"], rows["run"], rows["flags"] = run.steps["score"], number, run.doubtful * Flag.DOUBTFUL
    clear(rows, Flag.DOUBTFUL, rows["state"] == State.MANUAL)
    return rows


def marks(rows: np.ndarray) -> Iterator[Mark]:
    columns = (rows[name].tolist() for name in ("frame", "box", "score", "state", "rotated", "flags"))
    for frame, values, score, state, (w, h, angle), flags in zip(*columns, strict=True):
        box = None if state == State.LOST else Box(*values)
        rotated = RotatedBox(Box.around(box.centre, w, h), angle) if box and w > 0 else None
        yield Mark(frame, box, score, State(state), rotated, flags)


def has(rows: np.ndarray, flags: Flag) -> np.ndarray:
    return rows["flags"] & flags.value != 0


def clear(rows: np.ndarray, flags: Flag, where: np.ndarray | slice = slice(None)) -> None:
    rows["flags"][where] &= 0xFF ^ flags.value


def has_box(rows: np.ndarray) -> np.ndarray:
    return rows["state"] != State.LOST


def is_seen(rows: np.ndarray) -> np.ndarray:
    return (rows["state"] <= State.TRACKED) & ~has(rows, Flag.HIDDEN)


def is_pinned(rows: np.ndarray) -> np.ndarray:
    """Whether a row is a person's word, which no run replaces."""
    return (rows["state"] == State.MANUAL) | has(rows, Flag.HIDDEN | Flag.OUTSIDE)


def is_rotated(rows: np.ndarray) -> np.ndarray:
    return (rows["rotated"][:, 0] > 0) & has_box(rows)


def shapes(rows: np.ndarray) -> np.ndarray:
    """x, y, w, h and angle of each row's box as it is drawn."""
    result = np.column_stack([rows["box"], np.zeros(len(rows))])
    own = is_rotated(rows)
    result[own, :4] = boxes_around(centres(rows["box"][own]), rows["rotated"][own, :2])
    result[own, 4] = rows["rotated"][own, 2]
    return result


def rotate(rows: np.ndarray, angles: np.ndarray) -> None:
    """Take each row's box as the one before rotation, and turn it by so many degrees."""
    own = np.isfinite(angles) & (np.nan_to_num(angles) % 360 != 0)
    rotated = np.column_stack([rows["box"][own, 2:], angles[own] % 360])
    rows["rotated"][own] = rotated
    rows["box"][own] = boxes_around(centres(rows["box"][own]), enclosing_sizes(rotated))
