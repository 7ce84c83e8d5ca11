"""Which stretches of a track a press of "Track" covers."""

import numpy as np

from tracker_core.annotations.rows import is_pinned, is_seen
from tracker_core.annotations.track import Track
from tracker_core.geometry import centres
from tracker_core.tracking.settings import Target

_HEADING_FRAMES = 10


def has_left(track: Track, size: tuple[int, int], *, backward: bool) -> bool:
    """Whether a track ends, in that direction of time, by going over the edge of a picture of this size."""
    rows = track.rows[is_seen(track.rows)][:: -1 if backward else 1][-_HEADING_FRAMES:]
    if len(rows) < 2 or is_pinned(rows)[-1]:
        return False
    places = centres(rows["box"][[0, -1]])
    before, last = np.minimum(places, size - places)
    return bool(((last < rows["box"][-1, 2:] / 2) & (last < before)).any())


def stretches(track: Track, frame: int, end: int) -> list[Target]:
    """From the box on `frame` towards `end`, stopping before each box placed by hand.

    Tracking goes on from such a box only where nothing has been tracked after it yet. If the target
    was not seen on `frame`, it starts where it last was: a predicted box holds only what hides it.
    """
    direction = 1 if end >= frame else -1
    seen = track.rows["frame"][is_seen(track.rows)][::direction]
    behind = seen[(frame - seen) * direction >= 0]
    if frame == end or not len(behind):
        return []
    frame = int(behind[-1])
    ahead = range(frame + direction, end + direction, direction)
    keyframes = [each for each in track.keyframes[::direction] if each in ahead and each in seen]
    stops = [keyframe - direction for keyframe in keyframes]
    targets = []
    for first, last in zip([frame, *keyframes], [*stops, end], strict=True):
        box = track.box_at(first)
        if box and first != last and (first == frame or track.at(first + direction) is None):
            targets.append(Target(box, first, last))
    return targets
