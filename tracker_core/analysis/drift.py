"""How far the ground has moved in the picture since frame 0."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from tracker_core.annotations.track import Track
from tracker_core.cores import on_threads
from tracker_core.geometry import Floats, Image
from tracker_core.media.clip import Clip
from tracker_core.progress import Progress
from tracker_core.scene.registration import flow_at, flow_if_known, grey

_STRIDE = 16
_ASTRAY = 1.2
"""Pixels between two probes, and well over the flows' own error."""


def moves_of(tracks: Iterable[Track], frames: int) -> Floats:
    """The mean of what the tracks' runs measured from the frame before to each; NaN where none did."""
    sums, counts = np.zeros((frames, 2)), np.zeros(frames)
    for run in (run for track in tracks for run in track.runs.values() if run.method.settings.camera_motion):
        steps = run.steps[:: 1 if run.steps["frame"][-1] >= run.steps["frame"][0] else -1]
        sums[steps["frame"][1:]] += np.diff(steps["offset"], axis=0)
        counts[steps["frame"][1:]] += 1
    counts[0] = 1
    return sums / np.where(counts, counts, np.nan)[:, None]


class GroundFlows:
    """The whole frame's motion, from each probed frame to the next. A run measures it only near its target,
    and can take the wake of a neighbour for the ground."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._frames, self._flows = [0], list[Floats]()

    def extended(self, clip: Clip, last: int, progress: Progress) -> "GroundFlows":
        if last <= self._frames[-1]:
            return self
        longer = GroundFlows(*self._size)
        longer._frames, longer._flows = list(self._frames), list(self._flows)

        def greys(reader: Clip) -> Iterator[tuple[int, Image | None]]:
            for index in dict.fromkeys([*range(self._frames[-1], last, _STRIDE), last]):
                progress(index, last)
                if (image := reader.view_if_whole(index)) is not None:
                    yield index, grey(image[:, :])
                elif index == self._frames[-1]:
                    yield index, None

        with clip.reader() as reader:
            for index, flow in on_threads(_flow_to, pairwise(greys(reader)), clip.width * clip.height):
                longer._frames.append(index)
                longer._flows.append(flow)
        return longer

    def corrected(self, moves: Floats, intervals: Floats, places: Floats | None = None) -> Floats:
        """Moves from frame to frame, made to add up to the flows at a place on each frame, or to the usual
        ones. What they lack is shared out by the frames' capture `intervals`."""
        is_measured, moves = np.isfinite(moves[:, 0]), np.nan_to_num(moves)
        misses = []
        for (first, last), flow in zip(pairwise(self._frames), self._flows, strict=True):
            whole = (
                np.median(flow, axis=(0, 1)) if places is None else flow_at(flow, places[first], self._size)
            )
            between = slice(first + 1, last + 1)
            if np.isfinite(whole).all():
                misses.append((between, whole - moves[between].sum(axis=0), is_measured[between].all()))
        # A run is the finer of the two, since it keeps one reference for longer, unless it has gone astray.
        is_astray = any(by_run and np.abs(miss).max() > _ASTRAY for _, miss, by_run in misses)
        for between, miss, by_run in misses:
            if is_astray or not by_run:
                steps = np.diff(intervals[between.start - 1 : between.stop])
                moves[between] += np.outer(steps / (steps.sum() or 1), miss)
        return moves


def _flow_to(pair: tuple[tuple[int, Image | None], tuple[int, Image | None]]) -> tuple[int, Floats]:
    (_, before), (index, now) = pair
    return index, np.full((1, 1, 2), np.nan) if before is None or now is None else flow_if_known(before, now)
