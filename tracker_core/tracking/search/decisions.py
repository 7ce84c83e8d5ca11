"""From the hypotheses to boxes: the best path, its doubt, and what has changed since it was last reported."""

import math

import numpy as np

from tracker_core.geometry import Box, Floats, Point, true_stretches
from tracker_core.tracking.results import CLAIM_DELAY, Decision, State
from tracker_core.tracking.search.hypotheses import (
    PLACE,
    SCORE,
    SIZE,
    VELOCITY,
    VISIBILITY,
    Hypotheses,
    Visibility,
)
from tracker_core.tracking.search.parameters import SEARCH, sized

_STATES = State.TRACKED, State.PREDICTED, State.LOST, State.LOST
"""By `Visibility`."""
_DOUBT = 6
"""The last column of a table of decisions, after the place, the size, the score and the visibility."""
_DOUBT_STEP = 0.02
"""A smaller change is not worth a revision."""


class Decisions:
    """Keeps what was last reported for the frames that are still open."""

    def __init__(self, frame: int, *, revises: bool) -> None:
        self._revises = revises
        self._frames = [frame]
        self._offsets: list[Point] = [(0.0, 0.0)]
        self._reported: Floats = np.zeros((1, _DOUBT + 1))
        self._first = frame

    def frame_ago(self, steps: int) -> int | None:
        """The number of the frame so many steps before the next, if there was one."""
        return self._frames[-steps] if steps <= len(self._frames) else None

    def decide(
        self, frame: int, offset: Point, hypotheses: Hypotheses
    ) -> tuple[Decision, tuple[Decision, ...]]:
        """The decision on a new frame, and those on earlier ones that have changed. `offset` is how far the
        ground has moved in the picture."""
        self._frames.append(frame)
        self._offsets.append(offset)
        paths = hypotheses.paths
        best = paths[0]
        tolerance = sized(SEARCH.wrong_distance, float(best[-1, SIZE].mean()))
        is_elsewhere = np.square(paths[..., PLACE] - best[:, PLACE]).sum(axis=2) > tolerance**2
        is_outside = paths[..., VISIBILITY] == Visibility.OUTSIDE.value
        is_elsewhere = np.where(is_outside[0], ~is_outside, is_elsewhere)
        weights = np.exp(hypotheses.log_weights / SEARCH.temperature)
        table = _table(best)
        table[:, _DOUBT] = weights @ is_elsewhere / weights.sum()
        is_unseen = best[:, VISIBILITY] != Visibility.SEEN.value
        revisions: tuple[Decision, ...] = ()
        if self._revises:
            if is_unseen.any():
                self._smooth(table, best, is_unseen)
            has_changed = np.abs(table[:-1] - self._reported).max(axis=1) > _DOUBT_STEP
            rows = [row for row in np.flatnonzero(has_changed).tolist() if self._frames[row] != self._first]
            revisions = tuple(self._decision(row, table) for row in rows)
            table[:-1][~has_changed] = self._reported[~has_changed]
        latest = self._decision(len(table) - 1, table)
        self._reported = table
        self._close(hypotheses, is_unseen)
        return latest, revisions

    def accept(self, frame: int, offset: Point, hypotheses: Hypotheses) -> None:
        """Note a frame that left no doubt, so that it and all before it are final."""
        self._frames = [*self._frames, frame][-CLAIM_DELAY:]
        self._offsets = [*self._offsets, offset][-CLAIM_DELAY:]
        hypotheses.paths = hypotheses.paths[:, -CLAIM_DELAY:]
        self._reported = _table(hypotheses.paths[0])

    def _smooth(self, table: Floats, path: Floats, is_unseen: np.ndarray) -> None:
        """Between two sightings, the mean of the motion model given both: a cubic Hermite spline over the
        ground."""
        offsets = np.array(self._offsets)
        for start, stop in true_stretches(is_unseen):
            if start == 0 or stop == len(path):
                continue
            if math.hypot(*path[stop, VELOCITY]) < SEARCH.emerging_speed:
                stop = min(stop + SEARCH.emerging_frames, len(path) - 1)
            ends = [start - 1, stop]
            first, last = path[ends, PLACE] - offsets[ends]
            leaving, arriving = path[ends, VELOCITY] * (stop - start + 1)
            t = np.linspace(0, 1, stop - start + 2)[1:-1, None]
            places = (
                first
                + (last - first) * t * t * (3 - 2 * t)
                + t * (1 - t) * (leaving * (1 - t) - arriving * t)
            )
            table[start:stop, :2] = places + offsets[start:stop]

    def _decision(self, row: int, table: Floats) -> Decision:
        x, y, w, h, score, visibility, doubt = table[row].tolist()
        state = _STATES[int(visibility)]
        box = None if state is State.LOST else Box.around((x, y), w, h)
        return Decision(self._frames[row], box, score, state, 1.0 if visibility == Visibility.LOST else doubt)

    def _close(self, hypotheses: Hypotheses, is_unseen: np.ndarray) -> None:
        """Forget the frames on which all hypotheses agree, up to a sighting, and any that are too old."""
        paths = hypotheses.paths
        spare = paths.shape[1] - CLAIM_DELAY
        if spare <= 0:
            return
        is_agreed = (paths[:, : spare + 1, SCORE] == paths[0, : spare + 1, SCORE]).all(axis=0)
        is_final = np.logical_and.accumulate(is_agreed) & ~is_unseen[: spare + 1]
        closed = max(int(np.flatnonzero(is_final).max(initial=0)), paths.shape[1] - SEARCH.look_ahead)
        hypotheses.paths = paths[:, closed:]
        self._reported = self._reported[closed:]
        del self._frames[:closed], self._offsets[:closed]


def _table(path: Floats) -> Floats:
    table = np.zeros((len(path), _DOUBT + 1))
    table[:, :2] = path[:, PLACE]
    table[:, 2:_DOUBT] = path[:, SIZE.start : VISIBILITY + 1]
    return table
