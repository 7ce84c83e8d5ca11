"""All tracks' boxes as one table, and lines of text made from its columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tracker_core.annotations.rows import ROW, Flag, has, has_box, shapes
from tracker_core.annotations.track import Track
from tracker_core.geometry import Floats, centres
from tracker_core.tracking.results import State

UNLABELLED = "object"
"""The class of a track that has none, where a format needs one."""
_BLOCK = 20_000


class Flat(NamedTuple):
    tracks: Sequence[Track]
    owners: np.ndarray
    """For each row, its track's position."""
    rows: np.ndarray

    @classmethod
    def of(cls, tracks: Sequence[Track], *, by_frame: bool = False) -> "Flat":
        """The rows that have a box."""
        rows = np.concatenate([np.empty(0, ROW), *(track.rows for track in tracks)])
        owners = np.arange(len(tracks)).repeat([len(track.rows) for track in tracks])
        order = np.flatnonzero(has_box(rows))
        order = order[rows["frame"][order].argsort(kind="stable")] if by_frame else order
        return cls(tracks, owners[order], rows[order])

    @property
    def ids(self) -> np.ndarray:
        return self.each([track.id for track in self.tracks])

    def each(self, values: Sequence[object]) -> np.ndarray:
        """From a value for each track, one for each row."""
        return np.array(values, object)[self.owners]

    def by_frame(self) -> Iterator[tuple[int, slice]]:
        frames, starts = np.unique(self.rows["frame"], return_index=True)
        return zip(
            frames.tolist(), map(slice, starts.tolist(), [*starts[1:].tolist(), len(self.rows)]), strict=False
        )


def is_covered(rows: np.ndarray) -> np.ndarray:
    return (rows["state"] == State.PREDICTED) | has(rows, Flag.HIDDEN)


def state_names(rows: np.ndarray) -> np.ndarray:
    return np.array([str(state) for state in State], object)[rows["state"]]


def edges(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:4]])


def corners(rows: np.ndarray) -> Floats:
    """x and y of each, clockwise from the one that is top left before rotation."""
    shape = shapes(rows)
    offsets = shape[:, 2, None] * [-1, 1, 1, -1] + 1j * shape[:, 3, None] * [-1, -1, 1, 1]
    points = offsets / 2 * np.exp(1j * np.radians(shape[:, 4:])) + centres(shape[:, :4]) @ [[1], [1j]]
    return np.stack([points.real, points.imag], axis=2).reshape(-1, 8)


def lines(template: str, *columns: np.ndarray, places: int = 3) -> Iterator[str]:
    """Blocks of text. `%n` stands for a number, which gets neither an exponent nor trailing zeros."""
    template = template.replace("%n", "%.12g" if places < 5 else f"%.{places}f")
    for start in range(0, len(columns[0]), _BLOCK):
        parts = [column[start : start + _BLOCK] for column in columns]
        parts = [part.astype(float).round(places) + 0.0 if part.dtype.kind == "f" else part for part in parts]
        values = [own for part in parts for own in (part.T.tolist() if part.ndim == 2 else [part.tolist()])]
        yield "".join([template % row for row in zip(*values, strict=True)])


def texts(template: str, *columns: np.ndarray, places: int = 3) -> np.ndarray:
    """One for each row. None may hold a line break."""
    return np.array("".join(lines(template + "\n", *columns, places=places)).split("\n")[:-1], object)


def one_line(text: str) -> str:
    return " ".join(text.split())
