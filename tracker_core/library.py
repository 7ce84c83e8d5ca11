"""The Python library: open a clip, track, import and export."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

import cv2

from tracker_core.analysis.rendering import Look, Renderer
from tracker_core.analysis.report import write_report
from tracker_core.analysis.scale import SPEED_UNITS
from tracker_core.analysis.survey import Survey
from tracker_core.annotations import project_file, relinking
from tracker_core.annotations.editing import within_area
from tracker_core.annotations.project import ClipFacts, MadeBy, Project
from tracker_core.annotations.review import with_encounters
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.formats.catalogue import BY_SUFFIX, PROJECT, format_named
from tracker_core.formats.exchange import Source
from tracker_core.formats.exporting import Choices, Export
from tracker_core.formats.importing import import_tracks
from tracker_core.geometry import Box, check_box
from tracker_core.media.clip import Clip
from tracker_core.media.copying import write_area
from tracker_core.media.missing import MissingClip, MissingClipError
from tracker_core.media.opening import open_media
from tracker_core.networks.gpu import may_have_gpu
from tracker_core.output.gate import Gate
from tracker_core.progress import Progress, unwatched
from tracker_core.tracking.helpers.pool import POOL, hire
from tracker_core.tracking.settings import Settings, Target
from tracker_core.wording import counted

AnyPath = str | PathLike[str]
AREA_PROJECT = "tracks.h5"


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
    """Open a project's clip, and tie the project to it."""
    facts = project.clip
    location = Path(clip_path or facts.path)
    missing = MissingClip(location, facts.frames, facts.width, facts.height, facts.times)
    try:
        if not location.exists():
            raise MissingClipError(missing.notes[0])
        clip = facts.as_read(open_media(location))
        facts.check(clip, chosen=clip_path is not None)
    except WakelineError as error:
        if not without_clip:
            raise
        missing.notes = [str(error)]
        return missing
    clip.notes += relinking.attach(project, ClipFacts.of(clip))
    if facts.has_content_of(project.clip) is False:
        clip.notes.append("the project was made on other footage, or on another copy of it")
    return clip


def open_clip(path: AnyPath) -> Clip:
    """A video, a folder of frames, or the clip of a project file, with that project's rate and scale."""
    project, clip = open_project(path)
    if project_file.is_project(Path(path)):
        clip.project_fields = project.calibration() | {"sources": (Path(path).absolute(),)}
    return clip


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
    blank = blank_result(clip, fps, gsd)
    _call_helpers(clip, settings, len(targets), sum(len(target.span(clip)) for target in targets))
    # The engine is slow to load, so it comes after everything that can be refused without it.
    from tracker_core.tracking.engine import Recorder
    from tracker_core.tracking.loading import load_matcher

    recorder = Recorder(clip, targets, load_matcher(settings or Settings(), device, downloading))

    def project() -> Project:
        tracks = (Track(number).with_run(run) for number, run in enumerate(recorder.runs, 1))
        return replace(blank, tracks=with_encounters({t.id: t for t in tracks if t.span}, {}))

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
    blank = blank_result(clip, fps, gsd)
    from tracker_core.detection.movers import find_movers
    from tracker_core.tracking.loading import load_matcher

    matcher = load_matcher(settings or Settings(), device, downloading)
    tracks = find_movers(clip, matcher, region, progress or unwatched)
    return replace(blank, tracks={track.id: track for track in tracks})


def blank_result(clip: Clip, fps: float | None, gsd: float | None) -> Project:
    """The project that a tracker's tracks will go into."""
    project = replace(Project.on(clip), made_by=MadeBy.TRACKER)
    set_scale(project, fps, gsd)
    return project


def _call_helpers(clip: Clip, settings: Settings | None, targets: int, steps: int) -> None:
    """Now, so that they load while the engine does."""
    if not may_have_gpu() and (settings is None or settings.profile != "paper"):
        POOL.give_back(hire(clip, targets, steps))


def check_scale(fps: float | None, gsd: float | None) -> None:
    for name, value in (("fps", fps), ("gsd", gsd)):
        if value is not None and not 0 < value < math.inf:
            raise WakelineError(f"{name} must be a number above 0, not {value:g}")


def set_scale(project: Project, fps: float | None, gsd: float | None, start: str | None = None) -> None:
    """What is None stays as it is. `start` is the time of frame 0, in UTC unless it names a zone."""
    check_scale(fps, gsd)
    if gsd and not (fps or project.rate):
        raise WakelineError(
            f"{project.clip.path}: its frames have no times, so speeds need fps as well as gsd"
        )
    project.fps, project.gsd = fps or project.fps, gsd or project.gsd
    if start:
        try:
            time = datetime.fromisoformat(start.strip())
        except ValueError:
            raise WakelineError(f"{start!r} is not a time such as 2024-05-17T09:30:00Z") from None
        project.start = time.replace(tzinfo=time.tzinfo or UTC).isoformat()


def load(
    path: AnyPath,
    format: str | None = None,
    *,
    clip: AnyPath | None = None,
    size: tuple[int, int] | None = None,
    origin: int | None = None,
    video: str | None = None,
    first_frame: int | None = None,
) -> tuple[Project, Clip, list[str]]:
    """Annotations in any format, their clip or a stand-in for it, and notes on what was dropped or
    assumed."""
    path, opened = Path(path), None if clip is None else open_clip(clip)
    source = Source(path, opened, (opened.width, opened.height) if opened else size, video, first_frame)
    project, _, notes = import_tracks(source, format, origin)
    return project, opened or clip_of(project, without_clip=True), notes


def export_format(path: Path, format: str | None = None, *, with_frames: bool = False) -> tuple[str, bool]:
    """The format that a destination asks for, and whether it is a folder."""
    name = (format or BY_SUFFIX.get(path.suffix.lower(), "")).lower()
    if not name:
        raise WakelineError(
            f"{path}: unknown kind of file: end its name in .csv, .txt (OTB), .xml (CVAT), .json (COCO) "
            f"or .h5 (a project)"
        )
    if path.suffix.lower() == ".zip":
        raise WakelineError(f"{path}: zip files are read, but not written; name a file or a folder")
    if name == PROJECT:
        if with_frames or path.suffix.lower() != project_file.SUFFIX:
            raise WakelineError(f"{path}: a project is one file, whose name ends in .h5, and holds no frames")
        return name, False
    is_named_as_folder = format is not None and not path.is_file() and (not path.suffix or path.is_dir())
    return name, not format_named(name).suffix or with_frames or is_named_as_folder


def export(
    project: Project,
    clip: Clip | None,
    path: AnyPath,
    format: str | None = None,
    choices: Choices | None = None,
    progress: Progress = unwatched,
    *,
    overwrite: bool = False,
) -> list[str]:
    """Write in the format named, or else that of the suffix. Returns notes on what it could not hold.

    `overwrite` allows replacing a project that holds a person's work.
    """
    gate = Gate.of(project, clip, overwrite=overwrite)
    return export_through(gate, project, clip, Path(path), format, choices, progress)


def export_through(
    gate: Gate,
    project: Project,
    clip: Clip | None,
    path: Path,
    format: str | None = None,
    choices: Choices | None = None,
    progress: Progress = unwatched,
) -> list[str]:
    """As `export`, for a caller that has its own gate."""
    choices = choices or Choices()
    name, is_folder = export_format(path, format, with_frames=bool(choices.frames))
    if name != PROJECT:
        prepared = Export(project, clip, format_named(name), choices, as_folder=is_folder)
        return prepared.write(path, gate, progress)
    if choices != Choices():
        raise WakelineError(f"{path}: a project holds everything as it is, so it takes no choices")
    gate.save_project(project, path)
    return ["no clip was given; the window will ask for it"] if project.clip.is_assumed else []


def save_area(
    project: Project, clip: Clip, area: Box, folder: AnyPath, progress: Progress = unwatched
) -> list[str]:
    """Write an area as a folder of frames, with a project of the tracks that enter it. Returns notes."""
    check_box(area, clip.width, clip.height)
    area = area.pixels_within(clip.width, clip.height)
    saved = Path(folder) / AREA_PROJECT
    parts = (within_area(track, area) for track in project.tracks.values())
    inside = replace(project, tracks={track.id: track for track in parts if track.span}, made_by="")
    inside = replace(relinking.moved(inside, -area.x, -area.y), area=None, searched=frozenset())
    with Gate.of(project, clip).folder(Path(folder)) as scratch:
        notes = write_area(clip, area, scratch, progress)
        if inside.tracks or any(inside.calibration().values()):
            inside.clip = replace(ClipFacts.of(open_media(scratch)), path=Path(folder).absolute())
            project_file.save_project(inside, scratch / AREA_PROJECT, location=saved)
            notes.append(f"{saved} has its rate and scale, and {counted(len(inside.tracks), 'track')}")
    return notes


def save_frame(clip: Clip, index: int, path: AnyPath) -> None:
    """Write one frame as a PNG, exactly as the trackers see it."""
    if (path := Path(path)).suffix.lower() != ".png":
        raise WakelineError(f"{path}: the name must end in .png")
    with Gate(clip=clip).picture(path) as scratch:
        scratch.write_bytes(cv2.imencode(".png", clip.frame(index))[1].tobytes())


def report(
    project: Project, clip: Clip | None, path: AnyPath, units: str = "knots", progress: Progress = unwatched
) -> list[str]:
    """Write one self-contained HTML page. Returns notes."""
    if units not in SPEED_UNITS:
        raise WakelineError(f"unknown units {units!r}: choose from {', '.join(SPEED_UNITS)}")
    if (path := Path(path)).suffix.lower() not in (".html", ".htm"):
        raise WakelineError(f"{path}: the name must end in .html")
    with Gate.of(project, clip).text(path) as scratch:
        return write_report(Survey(project, clip, progress), clip, scratch, units, progress)


def render(
    project: Project,
    clip: Clip,
    path: AnyPath,
    look: Look | None = None,
    frames: range | None = None,
    progress: Progress = unwatched,
) -> list[str]:
    """Write the frames as a video if the name ends in .mp4, or the first if in .png. Returns notes."""
    path = Path(path)
    frames = range(len(clip)) if frames is None else frames
    if path.suffix.lower() not in (".mp4", ".png"):
        raise WakelineError(f"{path}: the name must end in .mp4 or .png")
    if clip.is_missing:
        raise MissingClipError(f"rendering needs the clip: {clip.notes[0]}")
    if not frames:
        raise WakelineError("the last frame to render comes before the first")
    for end in (frames[0], frames[-1]):
        clip.check_frame(end)
    with Gate.of(project, clip).picture(path) as scratch:
        renderer = Renderer(project, clip, look or Look())
        if path.suffix.lower() == ".png":
            renderer.still(frames[0], scratch)
        else:
            renderer.video(frames, scratch, progress)
    return renderer.notes + clip.damage_notes
