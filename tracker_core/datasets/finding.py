"""Finding the videos under a folder, whatever their layout."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from natsort import natsorted

from tracker_core.annotations import project_file
from tracker_core.datasets import many_targets, single_target
from tracker_core.datasets.projects import project_video
from tracker_core.datasets.reference import Reference, Video
from tracker_core.errors import WakelineError
from tracker_core.formats.text import read_json

_FINDERS = (
    single_target.find_tracks,
    single_target.find_sequence,
    single_target.find_uav123,
    single_target.find_sv248s,
    many_targets.find_viso,
    many_targets.find_imagenet,
    many_targets.find_coco,
    many_targets.find_youtube_bb,
)
_DEEPEST = 4


def find_videos(path: Path) -> list[Video]:
    """Those of a data set, of one of its folders, or of a project."""
    if project_file.is_project(path):
        return [project_video(path.stem, project_file.load_project(path))]
    if not path.is_dir():
        raise WakelineError(
            f"{path}: is not a folder or a project" if path.exists() else f"{path}: no such folder"
        )
    root = Path(os.path.abspath(path))  # noqa: PTH100 - resolving would lose the name of a linked folder.
    found = list(_walk(root, _DEEPEST))
    if not found:
        raise WakelineError(f"{path}: holds no labelled frames in a layout that Wakeline knows")
    repeated = {name for name, count in Counter(video.name for _, video in found).items() if count > 1}
    index = cache(partial(_indexed_attributes, root))

    def read(video: Video, prefix: str) -> list[Reference]:
        return [
            replace(
                each, name=prefix + each.name, attributes=each.attributes.union(index().get(each.name, ()))
            )
            for each in video.read()
        ]

    videos = []
    for folder, video in found:
        prefix = (
            "".join(f"{part}-" for part in folder.relative_to(root).parts[:-1])
            if video.name in repeated
            else ""
        )
        videos.append(replace(video, name=prefix + video.name, read=partial(read, video, prefix)))
    return videos


def _walk(folder: Path, depth: int) -> Iterator[tuple[Path, Video]]:
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith((".", "__MACOSX"))]
    except OSError as error:
        raise WakelineError(f"{folder}: cannot be read: {error.strerror}") from error
    names = {entry.name for entry in entries}
    for find in _FINDERS:
        if videos := find(folder, names):
            yield from ((folder, video) for video in videos)
            return
    for name in natsorted(entry.name for entry in entries if entry.is_dir()) if depth else []:
        yield from _walk(folder / name, depth - 1)


def _indexed_attributes(root: Path) -> dict[str, list[str]]:
    """From an index in pysot's form, such as `SatSOT.json`, which names each sequence's attributes."""
    attributes = {}
    for path in root.glob("[!.]*.json"):
        index = read_json(path)
        for name, entry in index.items() if isinstance(index, dict) else []:
            if isinstance(entry, dict) and isinstance(listed := entry.get("attr"), list):
                attributes[name] = [each for each in listed if isinstance(each, str)]
    return attributes
