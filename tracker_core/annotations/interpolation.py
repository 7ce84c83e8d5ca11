"""Boxes on the straight line between two others."""

from itertools import pairwise

import numpy as np

from tracker_core.annotations.rows import Flag, has, has_box, is_rotated, new_rows, shapes
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.tracking.results import State


def rows_between(known: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Interpolated rows for some frames, from rows with boxes in order of frame. Past the ends they stand."""

    def spread(columns: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(frames, known["frame"], column) for column in columns.T])

    rows = new_rows(frames, spread(known["box"]), State.INTERPOLATED)
    if is_rotated(known).any():
        rotated = shapes(known)[:, 2:]
        rotated[:, 2] = np.unwrap(rotated[:, 2], period=360)
        rows["rotated"] = spread(rotated)
    return rows


def interpolated(track: Track, first: int, last: int) -> Track:
    """From the first box of those frames to the last, through the keyframes. What is outside stays so."""
    rows = track.between(first, last)
    boxed = rows[has_box(rows)]
    if len(boxed) < 2:
        raise WakelineError(f"{track.name} needs a box at each end of the frames to interpolate.")
    is_key = boxed["state"] == State.MANUAL
    is_key[[0, -1]] = True
    kept = np.concatenate([boxed["frame"][is_key], rows["frame"][has(rows, Flag.OUTSIDE)]])
    frames = np.setdiff1d(np.arange(boxed["frame"][0], boxed["frame"][-1]), kept)
    new = rows_between(boxed[is_key], frames)
    new["flags"][np.isin(frames, rows["frame"][has(rows, Flag.HIDDEN)])] = Flag.HIDDEN
    return track.overlaid(new)


def following(track: Track, frame: int) -> Track:
    """With the interpolated boxes on either side of a frame led to its box."""
    fixed = track.rows[track.rows["state"] != State.INTERPOLATED]
    here = int(fixed["frame"].searchsorted(frame))
    for before, after in pairwise(range(max(here - 1, 0), min(here + 2, len(fixed)))):
        ends = fixed[[before, after]]
        old = track.between(int(ends["frame"][0]) + 1, int(ends["frame"][1]) - 1)
        if len(old) and has_box(ends).all():
            new = rows_between(ends, old["frame"])
            new["flags"] = old["flags"]
            track = track.overlaid(new)
    return track
