"""Whether a track is of something that moves: it is if seeds lie along it, going its way."""

import numpy as np

from tracker_core.annotations.editing import trimmed
from tracker_core.annotations.rows import is_seen
from tracker_core.annotations.track import Track
from tracker_core.detection.following import on_top
from tracker_core.detection.seeds import SLOW, Seed
from tracker_core.geometry import Floats, centres, true_stretches

_LEAST_TRAVEL, _LEAST_TRAVEL_IN_EXTENTS = 8.0, 0.5
_PACE_WINDOW, _PACE_SLACK = 12, 0.5
_LEAST_SUPPORT, _LEAST_SLOW_SUPPORT = 8.0, 20.0
"""Sums of the logarithms of seeds' strengths. A slow thing must also move on its own."""
_LARGE = 12
"""Pixels. Round the parts of a larger thing the rest of it moves too."""
_GAP = 6
"""Frames without a sighting, after which the tracker may have taken something else."""


class Evidence:
    def __init__(self, seeds: list[Seed]) -> None:
        self._frames = np.array([seed.frame for seed in seeds], int)
        self._boxes = np.array([seed.box for seed in seeds]).reshape(-1, 4)
        self._velocities = np.array([seed.velocity for seed in seeds]).reshape(-1, 2)
        self._weights = np.log([seed.strength for seed in seeds])
        self._alone = np.array([seed.is_alone for seed in seeds], bool)

    def supported_part(self, track: Track) -> Track | None:
        """Without the ends that come after a gap and have no seed."""
        frames, supported = track.rows["frame"], self._frames[self._support(track)]
        if not len(supported):
            return None
        seen = is_seen(track.rows)
        gaps = [(a, b) for a, b in true_stretches(~seen) if b - a >= _GAP or a == 0 or b == len(seen)]
        first = max((frames[b] for _, b in gaps if frames[b - 1] < supported[0]), default=frames[0])
        last = min((frames[a - 1] for a, _ in gaps if frames[a] > supported[-1]), default=frames[-1])
        return trimmed(track, int(first), int(last))

    def worth(self, track: Track) -> float:
        """0 for one that is not to be proposed."""
        rows, seen, support = track.rows, is_seen(track.rows), self._support(track)
        travel = float(np.hypot(*np.ptp(_on_the_ground(track)[seen], axis=0)))
        extent = np.sqrt(np.median(rows["box"][seen, 2:].prod(axis=1)))
        if travel < max(_LEAST_TRAVEL, _LEAST_TRAVEL_IN_EXTENTS * extent) or not len(support):
            return 0
        weights, needed = self._weights[support], _LEAST_SUPPORT
        if np.hypot(*self._velocities[support].T).mean() < SLOW and extent < _LARGE:
            weights, needed = weights * np.where(self._alone[support], 1, -0.3), _LEAST_SLOW_SUPPORT
        if weights.sum() < needed:
            return 0
        return float(weights.sum() * np.log1p(travel) * rows["score"].mean() * np.sqrt(extent))

    def _support(self, track: Track) -> np.ndarray:
        seen = is_seen(track.rows)
        rows, places = track.rows[seen], _on_the_ground(track)[seen]
        during = np.flatnonzero(np.isin(self._frames, rows["frame"]))
        at = rows["frame"].searchsorted(self._frames[during])
        before, after = (at - _PACE_WINDOW).clip(0), (at + _PACE_WINDOW).clip(max=len(rows) - 1)
        pace = (places[after] - places[before]) / (rows["frame"][after] - rows["frame"][before]).clip(1)[
            :, None
        ]
        own = self._velocities[during]
        agrees = np.hypot(*(pace - own).T) < _PACE_SLACK * np.hypot(*own.T)
        return during[agrees & on_top(rows["box"][at], self._boxes[during], share=0.6)]


def _on_the_ground(track: Track) -> Floats:
    return centres(track.rows["box"]) + track.ground_shifts(track.rows)
