"""Reading any format as a project."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.project_file import load_project
from tracker_core.annotations.rows import has_box
from tracker_core.errors import WakelineError
from tracker_core.formats.catalogue import PROJECT, format_named, recognise
from tracker_core.formats.exchange import Format, Imported, Source
from tracker_core.media.clip import check_length, check_size


class Import(NamedTuple):
    project: Project
    format: str
    notes: list[str]


def import_tracks(source: Source, name: str | None = None, origin: int | None = None) -> Import:
    """`origin` is what the file counts pixels from, in place of its format's usual one."""
    if not source.path.exists():
        raise WakelineError(f"{source.path}: no such file or folder")
    name = (name or recognise(source.path)).lower()
    if name == PROJECT:
        project = load_project(source.path)
        notes = _move_to_the_clip(project, source)
    else:
        kind = format_named(name)
        with _without_collecting():
            imported = kind.read(source)
        if not imported.tracks:
            raise WakelineError(
                "; ".join([f"{source.path}: holds no boxes as {kind.title}", *imported.notes])
            )
        shift = -(kind.origin if origin is None else origin)
        tracks = {number: track.moved(shift, shift) for number, track in imported.tracks.items()}
        project = Project(
            _facts(source, imported), tracks, fps=None if source.clip and source.clip.fps else imported.fps
        )
        notes = origin_notes(kind, origin) + imported.notes
        if source.size and imported.size not in (None, source.size):
            notes.append(
                "it was made on frames of {}×{}, but these are {}×{}".format(
                    *imported.size or (), *source.size
                )
            )
    return Import(project, name, notes + _check_fit(project, source.path))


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


def _facts(source: Source, imported: Imported) -> ClipFacts:
    if source.clip:
        return ClipFacts.of(source.clip)
    frames = max(imported.frames or 0, *(track.span.stop for track in imported.tracks.values()))
    size = source.size or imported.size
    far = np.nanmax(
        [np.nanmax(t.rows["box"][:, :2] + t.rows["box"][:, 2:], axis=0) for t in imported.tracks.values()],
        axis=0,
    )
    width, height = size or (max(math.ceil(edge), 1) for edge in far)
    check_length(source.path, frames)
    check_size(source.path, width, height)
    if min(width, height) < 1 or not 0 < (1 if imported.fps is None else imported.fps) < math.inf:
        raise WakelineError(f"{source.path}: gives a size or a frame rate that is not above 0")
    unknown = source.path.absolute().with_name(f"{source.path.stem} (clip not known)")
    return ClipFacts(
        unknown, frames, width, height, imported.times[:frames], is_assumed=True, size_is_assumed=size is None
    )


def _move_to_the_clip(project: Project, source: Source) -> list[str]:
    """From an area that was saved as a clip of its own to its scene, or the other way."""
    if not source.clip:
        return []
    dx, dy = np.subtract(project.clip.origin, source.clip.origin).tolist()
    project.clip, project.area = ClipFacts.of(source.clip), None
    project.tracks = {number: track.moved(dx, dy) for number, track in project.tracks.items()}
    return [f"boxes were moved by {dx:g}, {dy:g} px, to keep their place in the scene"] * bool(dx or dy)


def _check_fit(project: Project, path: Path) -> list[str]:
    clip, outside = project.clip, 0
    for track in project.tracks.values():
        if track.span.stop > clip.frames:
            raise WakelineError(
                f"{path}: track {track.id} reaches frame {track.span[-1]}, but the clip's frames are 0 "
                f"to {clip.frames - 1}"
            )
        boxes = track.rows["box"][has_box(track.rows)]
        outside += int(
            ((boxes[:, :2] >= (clip.width, clip.height)) | (boxes[:, :2] + boxes[:, 2:] <= 0))
            .any(axis=1)
            .sum()
        )
    return [f"{outside:,} box(es) lie wholly outside the frame"] * bool(outside)
