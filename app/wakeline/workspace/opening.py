"""Reading what a workbench is made from. It runs on a worker thread."""

from pathlib import Path
from typing import NamedTuple

from tracker_core import demo, library
from tracker_core.annotations import project_file
from tracker_core.annotations.journal import Leftover
from tracker_core.annotations.project import Project
from tracker_core.annotations.review import review_queue
from tracker_core.datasets.beside import truth_beside
from tracker_core.errors import WakelineError
from tracker_core.files import stamp_of
from tracker_core.media.clip import Clip
from tracker_core.media.opening import SingleImageError


class Opened(NamedTuple):
    project: Project
    clip: Clip
    path: Path | None = None
    """Of the project file."""
    stamp: tuple[int, int] | None = None
    """The file's, from before it was read."""
    leftover: Leftover | None = None


def open_path(path: Path) -> Opened:
    """A project opens even if its clip cannot be found, and a benchmark's folder with its ground truth."""
    stamp = stamp_of(path)
    try:
        project, clip = library.open_project(path, without_clip=True)
    except SingleImageError:
        return open_path(path.parent)
    if path.is_dir():
        try:
            project, notes = truth_beside(clip)
        except WakelineError as error:
            notes = [f"its ground truth was not opened: {error}"]
        clip.notes += notes
    review_queue(project.tracks.values())  # Its findings are kept, and the window is spared the wait.
    return Opened(project, clip, *((path, stamp) if project_file.is_project(path) else ()))


def open_leftover(leftover: Leftover) -> Opened:
    """If the project file has been saved since, the restored work is not to replace it unasked."""
    path = None if leftover.base_has_changed else leftover.base
    stamp, project = stamp_of(path) if path else None, leftover.restore()
    return Opened(project, library.clip_of(project, without_clip=True), path, stamp, leftover)


def open_demo() -> Opened:
    return Opened(*demo.open_demo())
