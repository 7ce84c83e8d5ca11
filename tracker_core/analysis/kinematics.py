"""Speed and course over the ground."""

from collections.abc import Callable

import numpy as np

from tracker_core.annotations.track import Track
from tracker_core.tracking.results import State

_HALF_WINDOW = 12


def ground_velocities(track: Track, time: Callable[[int], float | None]) -> dict[int, tuple[float, float]]:
    """Pixels a second, right and down: a line fitted to the nearby sightings, less the camera's motion.

    Only a run knows that motion, so a frame on which the tracker did not see the target has no velocity.
    """
    velocities = {}
    for number, run in track.runs.items():
        rows = track.rows[(track.rows["run"] == number) & (track.rows["state"] <= State.TRACKED)]
        frames = rows["frame"]
        times = np.array([time(frame) for frame in frames.tolist()], float)
        offsets = run.steps["offset"][np.abs(frames - run.steps["frame"][0])]
        places = rows["box"][:, :2] + rows["box"][:, 2:] / 2 - offsets
        starts, stops = (
            frames.searchsorted(frames - _HALF_WINDOW),
            frames.searchsorted(frames + _HALF_WINDOW + 1),
        )
        for frame, start, stop in zip(frames.tolist(), starts, stops, strict=True):
            lags = times[start:stop] - times[start:stop].mean()
            if stop - start >= 3 and lags @ lags > 0:
                right, down = (lags @ places[start:stop] / (lags @ lags)).tolist()
                velocities[frame] = right, down
    return velocities
