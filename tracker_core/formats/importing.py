"""Reading any format as a project."""

import gc
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker_core.annotations import relinking
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.project_file import load_project
from tracker_core.annotations.rows import has_box
from tracker_core.errors import WakelineError
from tracker_core.files import recording_reads
from tracker_core.formats.calibration import gaps_in
from tracker_core.formats.catalogue import PROJECT, format_named
from tracker_core.formats.exchange import Format, Imported, Source
from tracker_core.formats.frame_rule import SAME_RATE_SHARE
from tracker_core.formats.recognition import recognise
from tracker_core.formats.zipped import unzipped
from tracker_core.media.clip import Clip, check_length, check_size
from tracker_core.media.packing import pack
from tracker_core.media.side_files import FACTS_FILE
from tracker_core.wording import counted


class Import(NamedTuple):
    project: Project
    format: str
    notes: list[str]


def import_tracks(source: Source, name: str | None = None, origin: int | None = None) -> Import:
    """`origin` is what the file counts pixels from, in place of its format's usual one."""
    if not source.path.exists():
        raise WakelineError(f"{source.path}: no such file or folder")
    with recording_reads() as files, unzipped(source.path) as path:
        name = (name or recognise(path)).lower()
        if name == PROJECT:
            project, notes = _import_project(source)
        else:
            kind = format_named(name)
            with _without_collecting():
                imported = kind.read(replace(source, path=path))
            project, notes = _project_of(imported, source, kind, origin)
    if name != PROJECT:
        project.sources += tuple(files)
    return Import(project, name, [*dict.fromkeys(notes), *_check_fit(project, source.path)])


def origin_notes(kind: Format, origin: int | None) -> list[str]:
    if origin is not None or kind.origin_is_sure:
        return []
    return [f"pixels count from {kind.origin}, as is usual for {kind.title}; --origin changes that"]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A parser makes millions of objects and no cycles. Looking for cycles would take most of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _project_of(
    imported: Imported, source: Source, kind: Format, origin: int | None
) -> tuple[Project, list[str]]:
    if not imported.tracks:
        raise WakelineError("; ".join([f"{source.path}: holds no boxes as {kind.title}", *imported.notes]))
    if imported.calibration.size_is_assumed:
        imported.size = None
    shift = -(kind.origin if origin is None else origin)
    project = Project.on(source.clip) if source.clip else Project(_assumed_facts(source, imported))
    project.tracks = {number: track.moved(shift, shift) for number, track in imported.tracks.items()}
    project.classes = imported.classes
    notes = origin_notes(kind, origin) + imported.notes + _calibrate(project, imported)
    if source.size and imported.size and imported.size != source.size:
        sizes = (f"{width}×{height}" for width, height in (imported.size, source.size))
        notes.append("it was made on frames of {}, but these are {}; its boxes are not scaled".format(*sizes))
    return project, notes


def _calibrate(project: Project, imported: Imported) -> list[str]:
    """Give the project the file's rate, scale and start, where the clip's own project has none.

    A typed rate comes first, then times that are not the clip's, then the clip's own, then the file's rate.
    """
    given = imported.calibration
    notes = []
    for what, own, other in (("rate", project.fps, given.capture_rate), ("scale", project.gsd, given.gsd)):
        if own and other and not math.isclose(own, other, rel_tol=1e-6):
            notes.append(f"its {what} is {other:g}, but the project's {own:g} is kept")
    project.fps = project.fps or given.capture_rate
    project.gsd = project.gsd or given.gsd
    project.start = project.start or given.start
    if project.clip.is_assumed:
        return notes
    if given.gaps and not gaps_in(project.clip.intervals()):
        notes.append("it was made on frames with gaps in time, but this clip's are evenly spaced")
    notes += relinking.adopt_times(project, imported.times)
    if project.fps or not given.frame_rate:
        return notes
    if not project.rate:
        times = project.clip.intervals() / given.frame_rate
        project.clip = replace(project.clip, times=tuple(times.tolist()))
        notes.append(f"the clip has no times, so the file's {given.frame_rate:g} fps is taken as its rate")
    elif not math.isclose(given.frame_rate, project.rate, rel_tol=SAME_RATE_SHARE):
        notes.append(
            f"it gives {given.frame_rate:g} fps, but the clip's own {project.rate:g} is kept; "
            "give --fps to choose"
        )
    return notes


def _assumed_facts(source: Source, imported: Imported) -> ClipFacts:
    """For want of a clip, from the file and its boxes."""
    tracks = imported.tracks.values()
    frames = max(imported.frames or 0, *(track.span.stop for track in tracks))
    size = source.size or imported.size
    far_corners = [np.nanmax(track.rows["box"][:, :2] + track.rows["box"][:, 2:], axis=0) for track in tracks]
    width, height = size or (max(math.ceil(edge), 1) for edge in np.max(far_corners, axis=0))
    check_length(source.path, frames)
    check_size(source.path, width, height)
    if min(width, height) < 1:
        raise WakelineError(f"{source.path}: gives a size that is not above 0")
    times = _all_times(imported.times, frames)
    steps = imported.calibration.steps(frames)
    if not times and (rate := imported.calibration.frame_rate):
        times = tuple((np.append(0, steps.cumsum()) / rate).tolist())
    unknown = source.path.absolute().with_name(f"{source.path.absolute().stem} (clip not known)")
    facts = ClipFacts(unknown, frames, width, height, times, is_assumed=True, size_is_assumed=size is None)
    return replace(facts, steps=pack(steps)) if imported.calibration.gaps else facts


def _all_times(times: Mapping[int, float], length: int) -> tuple[float, ...]:
    """For every frame up to the last timed one, from those that have a time. Empty unless they rise."""
    known = {0: 0.0} | {frame: seconds for frame, seconds in times.items() if 0 < frame < length}
    frames, seconds = np.array(sorted(known.items())).T
    if (
        len(frames) < 2
        or not np.isfinite(seconds).all()
        or (np.diff(seconds) < 0).any()
        or seconds[-1] < 1e-9
    ):
        return ()
    return tuple(np.interp(np.arange(frames[-1] + 1), frames, seconds).tolist())


def _import_project(source: Source) -> tuple[Project, list[str]]:
    """Boxes keep their place in the scene, between it and an area that was saved as a clip of its own."""
    project = load_project(source.path)
    if source.clip is None:
        return project, []
    old, new = project.clip, ClipFacts.of(source.clip)
    notes = _compare_clips(old, source.clip, source.path)
    dx, dy = np.subtract(old.origin, new.origin).tolist()
    project = relinking.moved(project, dx, dy)
    if dx or dy:
        notes.append(f"boxes were moved by {dx:g}, {dy:g} px, to keep their place in the scene")
    for name, value in source.clip.project_fields.items():
        setattr(project, name, getattr(project, name) or value)
    project.area = None
    return project, notes + relinking.attach(project, new)


def _compare_clips(old: ClipFacts, clip: Clip, path: Path) -> list[str]:
    """Refuse a clip of another size, unless one is an area of the other. Returns notes."""
    new = ClipFacts.of(clip)
    notes = []
    if not old.is_assumed and old.frames != new.frames:
        notes.append(f"it was made on {counted(old.frames, 'frame')}, but the clip has {new.frames:,}")
    if any(any(facts.origin) or (facts.path / FACTS_FILE).is_file() for facts in (old, new)):
        return notes
    if not old.size_is_assumed and (old.width, old.height) != (new.width, new.height):
        raise WakelineError(
            f"{path}: was made on frames of {old.width}×{old.height}, but those of {clip.path} are "
            f"{new.width}×{new.height}, so its boxes would not fit them"
        )
    if old.has_content_of(new) is False:
        notes.append(f"it was made on other footage than {clip.path}, or on another copy of it")
    return notes


def _check_fit(project: Project, path: Path) -> list[str]:
    clip = project.clip
    outside = 0
    for track in project.tracks.values():
        if track.span.stop > clip.frames:
            raise WakelineError(
                f"{path}: track {track.id} reaches frame {track.span[-1]}, but the clip's frames are 0 "
                f"to {clip.frames - 1}"
            )
        boxes = track.rows["box"][has_box(track.rows)]
        is_past = (boxes[:, :2] >= (clip.width, clip.height)) | (boxes[:, :2] + boxes[:, 2:] <= 0)
        outside += int(is_past.any(axis=1).sum())
    return [f"it has {counted(outside, 'box')} wholly outside the frame"] if outside else []
