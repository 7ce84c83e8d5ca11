"""Which frame a label is for, in formats that know only the names of pictures."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from natsort import natsorted

from tracker_core.errors import WakelineError
from tracker_core.formats.exchange import Source
from tracker_core.media.frame_files import IMAGE_SUFFIXES, images_in

_NOT_LABELS = {"classes.txt", "labels.txt", "train.txt", "val.txt", "valid.txt", "test.txt", "readme.txt"}
_NUMBERED = re.compile(r"(\D*?|.*\D)(\d{1,9})")


def label_files(path: Path) -> list[Path]:
    """A file, or those of a folder or of the folder of labels inside it."""
    if not path.is_dir():
        return [path]
    for inner in ("labels", "labelTxt", "train/labelTxt", "train/labels", "obj_train_data", ""):
        files = [
            each
            for each in (path / inner).glob("**/[!.]*.txt" if inner else "[!.]*.txt")
            if each.name.lower() not in _NOT_LABELS
        ]
        if files:
            return files
    raise WakelineError(f"{path}: holds no .txt files of labels")


def pictures_beside(labels: Path) -> list[Path]:
    """In order: those in a label's own folder, or in the `images` that mirrors it."""
    folder = labels.absolute().parent
    mirrors = (
        up.parent / "images" / folder.relative_to(up)
        for up in (folder, folder.parent)
        if up.name.startswith("label")
    )
    return next(filter(None, (images_in(each) for each in (folder, *mirrors) if each.is_dir())), [])


def frames_of(
    names: Sequence[str], source: Source, notes: list[str], pictures: Sequence[Path] = ()
) -> list[int]:
    """By the clip's own file names; else by the number in each name; else by their order."""
    stems = list(map(_stem, names))
    if len(set(stems)) < len(stems):
        raise WakelineError(f"{source.path}: has two pictures of one name, so it is not a single clip")
    if (known := frames_by_name(stems, source)) is not None:
        return known
    numbered = [found for stem in stems if (found := _NUMBERED.fullmatch(stem))]
    is_a_series = len(numbered) == len(stems) and len({found[1] for found in numbered}) == 1
    if is_a_series and numbered[0][1] == "frame_":
        return [int(found[2]) for found in numbered]
    order = {picture.stem: position for position, picture in enumerate(pictures)}
    if len(stems) > 1 and order.keys() >= set(stems):
        return [order[stem] for stem in stems]
    if is_a_series and len(stems) > 1:
        first = min(1, *(int(found[2]) for found in numbered))
        notes.append(f"frames were taken from the numbers in the names, with {first} as the first frame")
        return [int(found[2]) - first for found in numbered]
    notes.append(
        "no frames are given, so the pictures were taken as frames from 0, in the order of their names"
    )
    order = {stem: position for position, stem in enumerate(natsorted(stems))}
    return [order[stem] for stem in stems]


def frames_by_name(names: Sequence[str], source: Source) -> list[int] | None:
    """None unless the clip has a file for each."""
    if not source.clip or source.clip.kind != "folder":
        return None
    known = {_stem(source.clip.frame_name(frame)): frame for frame in range(len(source.clip))}
    frames = {name: known.get(_stem(name), -1) for name in set(names)}
    return None if -1 in frames.values() else [frames[name] for name in names]


def _stem(name: str) -> str:
    path = PurePosixPath(name.strip().replace("\\", "/"))
    return path.stem if path.suffix.lower() in (*IMAGE_SUFFIXES, ".txt") else path.name
