"""Our CSV: a header, then a row for each track and frame of its span."""

import csv
import math
from functools import partial
from pathlib import Path

from tracker_core.analysis.kinematics import ground_velocities
from tracker_core.annotations.project import Project
from tracker_core.files import replacing
from tracker_core.formats.text import decimal, inert
from tracker_core.media.clip import Clip

_COLUMNS = ["track", "frame", "x", "y", "w", "h", "score", "state", "label", "time_s"]


def write_csv(project: Project, clip: Clip, path: Path) -> None:
    time = partial(project.time, clip)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(_COLUMNS + (["speed_mps", "course_deg"] if project.gsd else []))
        for track in project.tracks.values():
            label = inert(track.label)
            velocities = ground_velocities(track, time) if project.gsd else {}
            for frame, box, score, state in track:
                place = map(decimal, box or [None] * 4)
                row = [track.id, frame, *place, decimal(score), state, label, decimal(time(frame), 6)]
                if project.gsd:
                    row += _speed_and_course(velocities.get(frame), project.gsd)
                writer.writerow(row)


def _speed_and_course(velocity: tuple[float, float] | None, gsd: float) -> list[str]:
    if velocity is None:
        return ["", ""]
    right, down = velocity
    course = round(math.degrees(math.atan2(right, -down)), 1) % 360
    return [decimal(math.hypot(right, down) * gsd, 2), decimal(course, 1)]
