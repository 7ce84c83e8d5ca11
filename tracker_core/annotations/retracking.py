"""Which stretches of a track a press of "Track" covers."""

from tracker_core.annotations.rows import is_seen
from tracker_core.annotations.track import Track
from tracker_core.tracking.settings import Target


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
