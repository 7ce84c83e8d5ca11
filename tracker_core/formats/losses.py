"""Naming what a project has and a format cannot hold."""

import numpy as np

from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import ROW, TO_CHECK, Flag, has, has_box, is_rotated
from tracker_core.formats.calibration import MOST_GAPS, gaps_in
from tracker_core.formats.exchange import Format, Holds
from tracker_core.formats.flat import UNLABELLED, is_covered, one_line
from tracker_core.tracking.results import State
from tracker_core.wording import counted

_LISTS_CLASSES_BY_LINE = "mot", "yolo", "yolo-obb", "viame"


def losses(project: Project, kind: Format, *, as_folder: bool) -> list[str]:
    """Notes for an export of all the project's tracks."""
    holds = kind.holds if as_folder else kind.holds & ~kind.needs_folder
    rows = np.concatenate([np.empty(0, ROW), *(track.rows for track in project.tracks.values())])
    lost = [what for what, needs in _contents(project, rows, kind).items() if not needs & holds]
    # A format with a file for each track has the ids in the files' names, if there are several.
    is_one_unnamed_file = not as_folder and len(project.tracks) == 1 and 1 not in project.tracks
    if Holds.IDS not in holds and (not kind.suffix or is_one_unnamed_file):
        lost.insert(0, "track ids")
    title = kind.title if holds == kind.holds else f"{kind.title} as a single file"
    notes = [f"{title} cannot hold {', '.join(lost)}"] if lost else []
    labels = {track.label for track in project.tracks.values()}
    if Holds.CLASSES in holds and "" in labels and kind.name != "csv" and not kind.is_map:
        notes.append(f"tracks without a class have the class {UNLABELLED!r} in it")
    if kind.name in _LISTS_CLASSES_BY_LINE and any(one_line(label) != label for label in labels):
        notes.append("line breaks and runs of spaces in classes became single spaces")
    if Holds.STATES not in holds:
        unmarked = (rows["state"] == State.INTERPOLATED) & ~has(rows, Flag.HIDDEN)
        if Holds.HIDING not in holds:
            unmarked |= is_covered(rows) & has_box(rows)
        if unmarked.any():
            boxes = counted(int(unmarked.sum()), "predicted or interpolated box")
            notes.append(f"this format has no mark for {boxes}; such boxes are written as ordinary ones")
    return notes


def _contents(project: Project, rows: np.ndarray, kind: Format) -> dict[str, Holds]:
    """What the project has, each with the places in a format that could hold it."""
    tracks = project.tracks.values()
    boxed = rows[has_box(rows)]
    gaps = len(gaps_in(project.clip.intervals()))
    holders_of_gaps = Holds.TIMES if gaps > MOST_GAPS else Holds.TIMES | Holds.CALIBRATION
    candidates = [
        ("the names of classes", Holds.CLASSES, any(track.label for track in tracks)),
        ("the numbers of classes", Holds.CLASS_NUMBERS, not all(map(str.isdigit, project.classes))),
        ("attributes", Holds.ATTRIBUTES, any(track.attributes for track in tracks)),
        ("rotation", Holds.ROTATION, is_rotated(rows).any()),
        ("scores", Holds.SCORES, (boxed["score"] < 1).any()),
        ("which boxes were placed by hand", Holds.STATES, (rows["state"] == State.MANUAL).any()),
        ("which boxes are occluded", Holds.HIDING, has(boxed, Flag.HIDDEN).any()),
        ("where a target is marked as outside", Holds.OUTSIDE, has(rows, Flag.OUTSIDE).any()),
        ("which boxes are doubtful", Holds.REVIEW, has(boxed, TO_CHECK).any()),
        ("which tracks are reviewed", Holds.REVIEW, any(track.reviewed for track in tracks)),
        ("the capture rate", Holds.CALIBRATION | Holds.TIMES, bool(project.fps)),
        ("the frames' uneven times", holders_of_gaps, bool(gaps and project.rate)),
        ("the ground sample distance", Holds.CALIBRATION | Holds.GSD, bool(project.gsd)),
        ("the start time", Holds.CALIBRATION, bool(project.start)),
        ("colours", Holds.NOTHING, any(track.colour for track in tracks) and not kind.is_map),
        ("locks", Holds.NOTHING, any(track.locked for track in tracks)),
        ("control points", Holds.NOTHING, bool(project.control_points) and not kind.is_map),
        ("lines and zones", Holds.NOTHING, bool(project.zones)),
    ]
    return {what: needs for what, needs, is_there in candidates if is_there}
