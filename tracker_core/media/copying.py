"""Writing a clip's frames as picture files."""

import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import cv2

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box
from tracker_core.media.area_facts import AreaFacts
from tracker_core.media.clip import Clip
from tracker_core.media.lazy import BlankFrame
from tracker_core.media.read_ahead import read_ahead
from tracker_core.media.side_files import FACTS_FILE
from tracker_core.progress import Progress

_QUALITIES = {".jpg": [cv2.IMWRITE_JPEG_QUALITY, 95], ".png": []}


def picture_names(clip: Clip | None, frames: int, kind: str | None) -> list[str]:
    """A folder's own, so that labels find their pictures; else as CVAT names the frames of a video."""
    if clip and clip.kind == "folder":
        names = map(clip.frame_name, range(frames))
        return [f"{Path(name).stem}.{kind}" if kind else name for name in names]
    return [f"frame_{frame:06}.{kind or 'jpg'}" for frame in range(frames)]


def write_pictures(
    clip: Clip, pictures: Sequence[tuple[Path, int]], progress: Progress, area: Box | None = None
) -> list[str]:
    """Each path gets its frame, as the trackers see it. Returns notes."""
    paths = defaultdict(list)
    for path, frame in pictures:
        paths[frame].append(path)
    for folder in {path.parent for path, _ in pictures}:
        folder.mkdir(parents=True, exist_ok=True)
    frames, whole = (
        range(min(paths, default=0), max(paths, default=-1) + 1),
        Box(0, 0, clip.width, clip.height),
    )
    with closing(read_ahead(clip, frames)) as images:
        for index, image in zip(frames, images, strict=True):
            progress(index - frames.start, len(frames))
            if own := paths.get(index):
                pixels = (BlankFrame(clip.width, clip.height) if image is None else image)[
                    (area or whole).slices
                ]
                is_done, data = cv2.imencode(own[0].suffix, pixels, _QUALITIES[own[0].suffix])
                if not is_done:
                    raise WakelineError(f"frame {index} cannot be written as {own[0].suffix}")
                own[0].write_bytes(data.data)
                for twin in own[1:]:
                    _link(own[0], twin)
    return [f"{note}, and are blank" for note in clip.damage_notes]


def write_area(clip: Clip, area: Box, folder: Path, progress: Progress) -> list[str]:
    """As a clip of its own, which knows its place in the scene."""
    # A legacy clip's own names would put its frames in another order.
    names = picture_names(None if clip.is_legacy else clip, len(clip), "png")
    notes = write_pictures(clip, [(folder / name, frame) for frame, name in enumerate(names)], progress, area)
    AreaFacts.of(clip, area, progress).write(folder / FACTS_FILE)
    return notes


def _link(file: Path, twin: Path) -> None:
    """Where the file system cannot link, it copies."""
    try:
        os.link(file, twin)
    except OSError:
        shutil.copyfile(file, twin)
