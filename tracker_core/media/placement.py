"""Where each frame lies on frame 0, for clips whose frames have georeferencing of their own.

A table of placements has a row for each of some frames, in order: the frame's number, and then a, b, c, d,
e and f. The frame's point (x, y) lies at (a·x + b·y + c, d·x + e·y + f) in the pixels of frame 0.
"""

from collections.abc import Mapping

import numpy as np

from tracker_core.geometry import Floats
from tracker_core.media.georeference import Georeference

COLUMNS = 7
_NEWTON_STEPS = 4
_FARTHEST = 1e6
"""Metres from frame 0, past which its map no longer holds."""
_LEAST_MOVE = 0.01
"""Pixels. Frames whose corners all lie this near those of frame 0 share its place."""


def probes(size: tuple[int, int]) -> Floats:
    """The four points of a frame by which it is placed."""
    return _corners(size) / 2 + np.divide(size, 4)


def placements_on(first: Georeference, in_space: Mapping[int, Floats], size: tuple[int, int]) -> Floats:
    """The table for frames whose `probes` lie at these places, on a frame 0 that has the `first`
    georeference. A frame of another part of the world has no row."""
    own = probes(size)
    home = first.in_space(own)
    near = {
        frame: at for frame, at in in_space.items() if np.linalg.norm(at - home, axis=1).max() < _FARTHEST
    }
    if not near:
        return np.empty((0, COLUMNS))
    wanted = np.vstack(list(near.values()))
    pixels = np.tile(own, (len(near), 1))
    for _ in range(_NEWTON_STEPS):
        here, right, below = (first.in_space(pixels + step) for step in ((0, 0), (1, 0), (0, 1)))
        slopes = np.stack([right - here, below - here], axis=2)
        pixels += (np.linalg.pinv(slopes) @ (wanted - here)[..., None])[..., 0]
    fit = np.linalg.pinv(np.column_stack([own, np.ones(len(own))]))
    matrices = (fit @ pixels.reshape(len(near), -1, 2)).transpose(0, 2, 1)
    return np.column_stack([list(near), matrices.reshape(len(near), -1)])


def any_moves(table: Floats, size: tuple[int, int]) -> bool:
    corners = _corners(size)
    placed = table[:, 1:].reshape(-1, 2, 3) @ np.column_stack([corners, np.ones(len(corners))]).T
    return bool((np.abs(placed - corners.T) > _LEAST_MOVE).any())


def matrices_at(table: Floats, intervals: Floats) -> Floats:
    """A 2×3 matrix for every frame. Those that the table lacks are interpolated in time."""
    known = intervals[table[:, 0].astype(int)]
    columns = [np.interp(intervals, known, column) for column in table[:, 1:].T]
    return np.column_stack(columns).reshape(-1, 2, 3)


def from_corner(table: Floats, x: float, y: float) -> Floats:
    """The table for the same part of every frame."""
    matrices = table[:, 1:].reshape(-1, 2, 3).copy()
    matrices[:, :, 2] += matrices[:, :, :2] @ (x, y) - (x, y)
    return np.column_stack([table[:, 0], matrices.reshape(-1, COLUMNS - 1)])


def _corners(size: tuple[int, int]) -> Floats:
    return np.array([(0, 0), (1, 0), (0, 1), (1, 1)], float) * size
