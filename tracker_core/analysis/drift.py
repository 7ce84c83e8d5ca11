"""How far the ground has moved in the picture since frame 0."""

from collections.abc import Iterable
from contextlib import closing

import numpy as np

from tracker_core.annotations.track import Track
from tracker_core.geometry import Box, Floats, true_stretches
from tracker_core.media.clip import Clip
from tracker_core.media.read_ahead import read_ahead
from tracker_core.progress import Progress
from tracker_core.scene.camera import CameraMotion


def moves_of(tracks: Iterable[Track], frames: int) -> Floats:
    """The mean of what the tracks' runs measured from the frame before to each; NaN where none did."""
    sums, counts = np.zeros((frames, 2)), np.zeros(frames)
    for run in (run for track in tracks for run in track.runs.values() if run.method.settings.camera_motion):
        steps = run.steps[:: 1 if run.steps["frame"][-1] >= run.steps["frame"][0] else -1]
        sums[steps["frame"][1:]] += np.diff(steps["offset"], axis=0)
        counts[steps["frame"][1:]] += 1
    counts[0] = 1
    return sums / np.where(counts, counts, np.nan)[:, None]


def measure_missing(moves: Floats, clip: Clip, progress: Progress) -> None:
    """Fills in from the pictures what no run has measured."""
    middle = Box.around((clip.width / 2, clip.height / 2), 1, 1)
    for start, stop in true_stretches(np.isnan(moves[:, 0])):
        camera, before = None, (0.0, 0.0)
        with closing(read_ahead(clip, frames := range(start - 1, stop))) as images:
            for index, image in zip(frames, images, strict=True):
                progress(index, len(moves))
                offset = camera.advance(image, middle) if camera and image is not None else before
                camera = camera or (None if image is None else CameraMotion(image, middle))
                if index >= start:
                    moves[index] = np.subtract(offset, before)
                before = offset
