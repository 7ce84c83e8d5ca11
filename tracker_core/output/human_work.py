"""Telling whether replacing a project would lose work that a person did."""

from collections.abc import Hashable
from pathlib import Path

import numpy as np

from tracker_core.annotations.project import MadeBy, Project
from tracker_core.annotations.project_file import load_project, maker_of
from tracker_core.annotations.rows import NO_RUN, Flag, has, has_box, is_pinned
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.tracking.results import State

_PLACES = 3
"""Boxes that agree to a thousandth of a pixel are the same."""


def work_lost(path: Path, new: Project) -> str:
    """What the project file holds that a person did and `new` lacks, in words. Empty if nothing."""
    try:
        made_by = maker_of(path)
        if made_by == MadeBy.WINDOW:
            return "work that was saved from the window"
        if made_by == new.made_by and made_by.startswith(MadeBy.CONVERSION):
            return ""  # It was made from the same file, which still has the work.
        old = load_project(path)
    except WakelineError:
        return "something that cannot be read as a project"
    old.made_by = made_by
    kept = _statements(new)
    if _has_other_boxes(old, new):
        return "boxes that were placed by hand or imported"
    return next((what for what, items in _statements(old).items() if not items <= kept[what]), "")


def _statements(project: Project) -> dict[str, set[Hashable]]:
    tracks = project.tracks.values()
    return {
        "classes": {(track.id, track.label) for track in tracks if track.label},
        "attributes": {(track.id, *pair) for track in tracks for pair in track.attributes.items()},
        "reviewed tracks": {track.id for track in tracks if track.reviewed},
        "locked tracks": {track.id for track in tracks if track.locked},
        "chosen colours": {(track.id, track.colour) for track in tracks if track.colour},
        "control points": set(project.control_points),
        "lines or zones": set(project.zones),
        "an area of interest": {project.area} if project.area else set(),
    }


def _has_other_boxes(old: Project, new: Project) -> bool:
    for number, track in old.tracks.items():
        rows = track.rows[_is_a_persons(track.rows, old.made_by)]
        if not _holds(new.tracks.get(number, Track(number)), rows):
            return True
    return False


def _is_a_persons(rows: np.ndarray, made_by: str) -> np.ndarray:
    if made_by == MadeBy.TRACKER:  # Its first boxes came from the command or the program that made it.
        return is_pinned(rows) & ~((rows["state"] == State.MANUAL) & (rows["run"] != NO_RUN))
    return is_pinned(rows) | ((rows["run"] == NO_RUN) & has_box(rows))


def _holds(track: Track, rows: np.ndarray) -> bool:
    own = track.rows[np.isin(track.rows["frame"], rows["frame"])]
    return (
        len(own) == len(rows)
        and np.allclose(own["box"], rows["box"], rtol=0, atol=10**-_PLACES, equal_nan=True)
        and np.array_equal(has(own, Flag.HIDDEN), has(rows, Flag.HIDDEN))
    )
