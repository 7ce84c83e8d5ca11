"""The Python library: open a clip, track, export."""

import math
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from tracker_core.annotations import project_file
from tracker_core.annotations.claim import Claim
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.review import with_encounters
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.files import check_writable
from tracker_core.formats.otb import write_otb
from tracker_core.formats.wakeline_csv import write_csv
from tracker_core.geometry import Box
from tracker_core.media.clip import Clip
from tracker_core.media.missing import MissingClip, MissingClipError
from tracker_core.media.opening import open_media
from tracker_core.progress import Progress
from tracker_core.tracking.settings import Settings, Target

AnyPath = str | PathLike[str]


class TrackingCutShortError(WakelineError):
    """The clip failed part of the way through. `project` holds all that was tracked before that."""

    def __init__(self, message: str, project: Project) -> None:
        super().__init__(message)
        self.project = project


def open_project(
    path: AnyPath, clip_path: AnyPath | None = None, *, without_clip: bool = False
) -> tuple[Project, Clip]:
    """A saved project with its clip, or a new project for a video or a folder of frames.

    `clip_path` says where a saved project's clip has moved to. With `without_clip`, a clip that cannot be
    found gives way to a stand-in that has no pictures.
    """
    path = Path(path)
    if not project_file.is_project(path):
        clip = open_media(path)
        return Project(ClipFacts.of(clip)), clip
    project = project_file.load_project(path)
    try:
        return project, clip_of(project, clip_path, without_clip=without_clip)
    except MissingClipError as error:
        raise MissingClipError(f"{path}: {error}") from None


def clip_of(project: Project, clip_path: AnyPath | None = None, *, without_clip: bool = False) -> Clip:
    """The project is tied to the clip from then on."""
    facts, location = project.clip, Path(clip_path or project.clip.path)
    missing = MissingClip(location, facts.frames, facts.width, facts.height, facts.times)
    try:
        if not location.exists():
            raise MissingClipError(missing.notes[0])
        clip = open_media(location)
        facts.check(clip)
    except WakelineError as error:
        if not without_clip:
            raise
        missing.notes = [str(error)]
        return missing
    project.clip = ClipFacts.of(clip)
    return clip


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
    _check_scale(clip, fps, gsd)
    for target in targets:
        target.span(clip)
    # The engine is slow to load, so it comes after everything that can be refused without it.
    from tracker_core.tracking.engine import Recorder
    from tracker_core.tracking.loading import load_matcher

    recorder = Recorder(clip, targets, load_matcher(settings or Settings(), device, downloading))

    def project() -> Project:
        tracks = (Track(number).with_run(run) for number, run in enumerate(recorder.runs, 1))
        return Project(ClipFacts.of(clip), with_encounters({t.id: t for t in tracks if t.span}, {}), fps, gsd)

    try:
        recorder.record(progress)
    except WakelineError as error:
        raise TrackingCutShortError(str(error), project()) from error
    return project()


def detect(
    clip: Clip,
    settings: Settings | None = None,
    *,
    region: Box | None = None,
    device: str = "auto",
    fps: float | None = None,
    gsd: float | None = None,
    progress: Progress | None = None,
    downloading: Progress | None = None,
) -> Project:
    """Find and follow all that moves, or all that moves in a region. Track 1 is the surest."""
    _check_scale(clip, fps, gsd)
    from tracker_core.detection.movers import find_movers
    from tracker_core.tracking.loading import load_matcher

    matcher = load_matcher(settings or Settings(), device, downloading)
    tracks = find_movers(clip, matcher, region, progress or (lambda _done, _total: None))
    return Project(ClipFacts.of(clip), {track.id: track for track in tracks}, fps, gsd)


def _check_scale(clip: Clip, fps: float | None, gsd: float | None) -> None:
    for name, value in (("fps", fps), ("gsd", gsd)):
        if value is not None and not 0 < value < math.inf:
            raise WakelineError(f"{name} must be a number above 0, not {value:g}")
    if gsd and not (fps or clip.fps):
        raise WakelineError(
            f"{clip.path}: a folder of frames has no times, so speeds need fps as well as gsd"
        )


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
    if project_file.is_project(path):
        with Claim(path) as claim:
            claim.save(project)
        return []
    accepted = replace(
        project, tracks={n: track for n, track in project.tracks.items() if not track.proposed}
    )
    left_out = len(project.tracks) - len(accepted.tracks)
    notes = [f"left out {left_out} proposal(s) that nobody has accepted"] if left_out else []
    if path.suffix.lower() == ".txt":
        return notes + write_otb(accepted, path)
    write_csv(accepted, path)
    return notes
