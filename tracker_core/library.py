"""The Python library: open a clip, track, export."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from tracker_core.annotations import project_file
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.files import check_writable
from tracker_core.formats.otb import write_otb
from tracker_core.formats.wakeline_csv import write_csv
from tracker_core.media.clip import Clip
from tracker_core.media.opening import open_media
from tracker_core.progress import Progress
from tracker_core.tracking.runs import Recording
from tracker_core.tracking.settings import Settings, Target

AnyPath = str | PathLike[str]


class MissingClipError(WakelineError):
    """A project is whole, but its clip is not where it was."""


class TrackingCutShortError(WakelineError):
    """The clip failed part of the way through. `project` holds all that was tracked before that."""

    def __init__(self, message: str, project: Project) -> None:
        super().__init__(message)
        self.project = project


def open_project(path: AnyPath, clip_path: AnyPath | None = None) -> tuple[Project, Clip]:
    """A saved project with its clip, or a new project for a video or a folder of frames.

    `clip_path` says where a saved project's clip has moved to.
    """
    path = Path(path)
    if not project_file.is_project(path):
        clip = open_media(path)
        return Project(ClipFacts.of(clip)), clip
    project = project_file.load_project(path)
    location = Path(clip_path or project.clip.path)
    if not location.exists():
        raise MissingClipError(f"{path}: its clip is no longer at {location}")
    clip = open_media(location)
    project.clip.check(clip)
    project.clip = ClipFacts.of(clip)
    return project, clip


def open_clip(path: AnyPath) -> Clip:
    """A video, a folder of frames, or the clip of a project file."""
    return open_project(path)[1]


def track(
    clip: Clip,
    targets: Sequence[Target],
    settings: Settings | None = None,
    *,
    device: str = "auto",
    fps: float | None = None,
    gsd: float | None = None,
    progress: Progress | None = None,
    downloading: Progress | None = None,
) -> Project:
    """Follow the targets, and number their tracks from 1.

    `progress` gets frames done and frames in all, and `downloading` the bytes of a backbone being fetched.
    """
    for name, value in (("fps", fps), ("gsd", gsd)):
        if value is not None and not 0 < value < math.inf:
            raise WakelineError(f"{name} must be a number above 0, not {value:g}")
    if gsd and not (fps or clip.fps):
        raise WakelineError(
            f"{clip.path}: a folder of frames has no times, so speeds need fps as well as gsd"
        )
    for target in targets:
        target.span(clip)
    # The engine is slow to load, so it comes after everything that can be refused without it.
    from tracker_core.tracking.engine import Engine
    from tracker_core.tracking.loading import load_matcher

    matcher = load_matcher(settings or Settings(), device, downloading)
    engine = Engine(clip, targets, matcher)
    recordings = [Recording(matcher.method) for _ in targets]

    def project() -> Project:
        tracks = [Track(number).with_run(recording.run()) for number, recording in enumerate(recordings, 1)]
        return Project(ClipFacts.of(clip), {track.id: track for track in tracks if track.span}, fps, gsd)

    try:
        for done, result in enumerate(engine.run(), 1):
            for position, step in result.steps.items():
                recordings[position].add(step)
            if progress:
                progress(done, len(engine))
    except WakelineError as error:
        raise TrackingCutShortError(str(error), project()) from error
    return project()


def check_export(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".txt", project_file.SUFFIX):
        raise WakelineError(
            f"{path}: unknown kind of file: end its name in .csv, .txt (OTB) or .h5 (a project)"
        )
    check_writable(path)


def export(project: Project, clip: Clip, path: AnyPath) -> list[str]:
    """Write our CSV, OTB text or a project, by suffix. Returns notes on what the format could not hold."""
    path = Path(path)
    check_export(path)
    match path.suffix.lower():
        case ".csv":
            write_csv(project, clip, path)
        case ".txt":
            return write_otb(project, path)
        case _:
            project_file.save_project(project, path)
    return []
