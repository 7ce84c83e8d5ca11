"""Our CSV: a header, then a row for each track and frame of its span."""

import csv
import math
from collections import defaultdict
from pathlib import Path

import numpy as np

from tracker_core.analysis.kinematics import ground_velocities
from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import NO_RUN, ROW
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.files import replacing
from tracker_core.formats.text import decimal, inert, read_lines
from tracker_core.media.clip import MAX_FRAMES
from tracker_core.tracking.results import State
from tracker_core.tracking.runs import NO_BOX

_COLUMNS = ["track", "frame", "x", "y", "w", "h", "score", "state", "label", "time_s"]
_NEEDED = _COLUMNS[1:6]


def write_csv(project: Project, path: Path) -> None:
    time = project.time
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(_COLUMNS + (["speed_mps", "course_deg"] if project.gsd else []) + ["doubtful"])
        for track in project.tracks.values():
            label = inert(track.label)
            velocities = ground_velocities(track, time) if project.gsd else {}
            trusted = set(track.rows["frame"][~track.doubtful].tolist())
            for frame, box, score, state, *_ in track:
                place = map(decimal, box or [None] * 4)
                row = [track.id, frame, *place, decimal(score), state, label, decimal(time(frame), 6)]
                if project.gsd:
                    row += _speed_and_course(velocities.get(frame), project.gsd)
                writer.writerow([*row, int(frame not in trusted)])


def read_csv(path: Path) -> dict[int, Track]:
    """The columns may come in any order, and only `frame,x,y,w,h` are needed."""
    lines = read_lines(path)
    found = _find_header(lines)
    if found is None:
        raise WakelineError(f"{path}: has no header with the columns {','.join(_NEEDED)}")
    start, mark, columns = found
    rows: dict[int, dict[int, tuple[object, ...]]] = defaultdict(dict)
    reader = csv.reader(lines[start + 1 :], delimiter=mark, skipinitialspace=True)
    try:
        for cells in reader:
            if [cell.strip().lower() for cell in cells] == columns or not "".join(cells).strip():
                continue
            if mark != ",":
                cells = [cell.replace(",", ".") for cell in cells]
            number, frame, row = _row(dict(zip(columns, map(str.strip, cells), strict=False)))
            if rows[number].setdefault(frame, row) != row:
                raise ValueError(f"track {number} already has another box on frame {frame}")
    except (ValueError, csv.Error) as error:
        raise WakelineError(f"{path}: line {start + 1 + reader.line_num}: {error}") from None
    return {
        number: Track(number, rows=np.array([own[frame] for frame in sorted(own)], ROW))
        for number, own in sorted(rows.items())
    }


def is_our_csv(path: Path) -> bool:
    return _find_header(read_lines(path)) is not None


def _find_header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    """Its line, the separator and the columns. Spreadsheets put titles above it."""
    for position, line in enumerate(lines[:20]):
        for mark in ",;\t|":
            columns = [cell.strip(' "').lower() for cell in line.split(mark)]
            if set(_NEEDED) <= set(columns):
                return position, mark, columns
    return None


def _row(cells: dict[str, str]) -> tuple[int, int, tuple[object, ...]]:
    def number(column: str, default: float | None = None) -> float:
        text = cells.get(column, "")
        if not text and default is not None:
            return default
        try:
            value = float(text.replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or (column in ("track", "frame") and not value.is_integer()):
            raise ValueError(f"{column} is {text!r}, which is not a usable number")
        return value

    if not 0 <= (frame := int(number("frame"))) < MAX_FRAMES:
        raise ValueError(f"frame {frame} is not between 0 and the limit of {MAX_FRAMES:,}")
    if (name := (cells.get("state") or "tracked").upper()) not in State.__members__:
        raise ValueError(f"state is {cells['state']!r}, which is none of {', '.join(map(str, State))}")
    box, state = NO_BOX, State.LOST
    if State[name] is not State.LOST and any(cells.get(column) for column in "xywh"):
        values = tuple(map(number, "xywh"))
        if min(values[2:]) > 0:
            box, state = values, State[name]
    return int(number("track", 1)), frame, (frame, box, number("score", 1), state, NO_RUN, 0, NO_BOX[:3])


def _speed_and_course(velocity: tuple[float, float] | None, gsd: float) -> list[str]:
    if velocity is None:
        return ["", ""]
    right, down = velocity
    course = round(math.degrees(math.atan2(right, -down)), 1) % 360
    return [decimal(math.hypot(right, down) * gsd, 2), decimal(course, 1)]
