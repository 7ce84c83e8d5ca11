"""The layouts that keep each target in a text file with a line for each frame."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from natsort import natsorted

from tracker_core.annotations.series import Series
from tracker_core.datasets.reference import Frames, Reference, Video
from tracker_core.errors import WakelineError
from tracker_core.formats.box_lines import read_box_lines
from tracker_core.formats.sequence_labels import (
    OTB_FIRST_FRAMES,
    check_lines,
    layout_of,
    origin_of,
    read_labels,
)
from tracker_core.formats.text import read_json, read_numbers, read_text
from tracker_core.media.frame_files import find_frames

_UAV_FIRST_FRAMES = {"bird1_2": 774, "bird1_3": 1572, "uav1_3": 2472}
"""Every other part of a video begins on the last frame of the part before."""
_FLAGS = {
    "UAV123": "SV ARC LR FM FOC POC OV BC IV VC CM SOB",
    "OOTB": "car ship train plane DEF IPR PO FO IV MB BC OON SA LT IM AM",
    "SV248S": "STO LTO DS IV BCH SM ND CO BCL IPR",
}


def read_truth(labels: Path) -> tuple[Series, list[str]]:
    """A file of labels as its layout means it, in the file's own pixel origin; and notes on it."""
    truth, _, notes = read_labels(labels, layout := layout_of(labels))
    if truth.polygons and layout in ("VOT", "OOTB"):
        truth = _upright(truth, keep_area=layout == "VOT")
    return truth, notes


def sequence_files(folder: Path, names: Iterable[str] | None = None) -> list[Path]:
    wanted = rf"groundtruth(_rect(\.\d+)?)?\.txt|{re.escape(folder.name)}_gt\.txt"
    names = (path.name for path in folder.glob("*.txt")) if names is None else names
    return [folder / name for name in natsorted(name for name in names if re.fullmatch(wanted, name))]


def track_files(folder: Path) -> list[Path]:
    return natsorted((folder / "tracks").glob("[!.]*.txt"))


def find_sequence(folder: Path, names: set[str]) -> list[Video]:
    """A folder with frames and their labels: most sets have one for each target."""
    files = sequence_files(folder, names)
    if not files:
        return []
    return [Video(folder.name, layout_of(files[0]), partial(read_sequence, folder, files))]


def find_tracks(folder: Path, names: set[str]) -> list[Video]:
    """`img/` beside `tracks/`, which has a file for each target."""
    files = track_files(folder) if {"img", "tracks"} <= names else []

    def read() -> list[Reference]:
        frames = _frames(folder)
        return [
            _reference(
                f"{folder.name}-{path.stem}", frames, path, [folder.name, *path.stem.split("-")[:-1][:1]]
            )
            for path in files
        ]

    return [Video(folder.name, "plain", read)] if files else []


def find_uav123(folder: Path, names: set[str]) -> list[Video]:
    """The set's root, or one of the folders in its `anno`."""
    if {"anno", "data_seq"} <= names:
        subsets = sorted((folder / "anno").glob("UAV*"))
        folder = subsets[0] if subsets else folder
    root = folder.parent.parent / "data_seq"
    if folder.parent.name != "anno" or not root.is_dir():
        return []
    videos = next(iter(sorted(root.glob("UAV*"))), root)
    return [
        Video(path.stem, "UAV123", partial(_read_uav, videos, path))
        for path in natsorted(folder.glob("[!.]*.txt"))
    ]


def find_sv248s(folder: Path, names: set[str]) -> list[Video]:
    files = (
        sorted((folder / "annotations").glob("[!.]*.rect")) if {"annotations", "sequences"} <= names else []
    )
    return [Video(f"{folder.name}_{path.stem}", "SV248S", partial(_read_sv248s, path)) for path in files]


def read_sequence(folder: Path, files: list[Path]) -> list[Reference]:
    frames, layout = _frames(folder / "color" if (folder / "color").is_dir() else folder), layout_of(files[0])
    attributes = _flagged(folder.parent / "anno" / f"{folder.name}.txt", layout) if layout == "OOTB" else []
    for listing in (folder / "attrs.txt", folder / f"{folder.name}_att.txt"):
        attributes += re.findall(r"[\w-]+", read_text(listing)) if listing.exists() else []
    if layout == "VOT":
        tags = [*folder.glob("*.tag"), *folder.glob("*.label")]
        attributes += [path.stem for path in tags if any(read_numbers(path))]
    first = OTB_FIRST_FRAMES.get(folder.name.lower()) if layout == "OTB" else None
    if (span := folder / f"{folder.name}_frames.txt").exists():
        first = _position(frames, int((read_numbers(span) or [1])[0]), span)
    return [
        _reference(
            folder.name + "".join(path.suffixes[:-1]).replace(".", "-") if len(files) > 1 else folder.name,
            frames,
            path,
            attributes,
            first,
        )
        for path in files
        if read_text(path).strip()
    ]


def _read_uav(videos: Path, labels: Path) -> list[Reference]:
    name, _, part = labels.stem.rpartition("_")
    is_part = part.isdigit() and not (videos / labels.stem).is_dir()
    frames = _frames(videos / (name if is_part else labels.stem))
    first = 0
    for number in range(2, int(part) + 1 if is_part else 0):
        if (known := _UAV_FIRST_FRAMES.get(f"{name}_{number}")) is not None:
            first = known // (3 if "10fps" in labels.parent.name else 1)
        else:
            first += len(read_box_lines(labels.with_stem(f"{name}_{number - 1}")).series) - 1
    attributes = _flagged(labels.parent / "att" / labels.name, "UAV123")
    return [_reference(labels.stem, frames, labels, attributes, first)]


def _read_sv248s(labels: Path) -> list[Reference]:
    video, attributes = labels.parent.parent, _flagged(labels.with_suffix(".attr"), "SV248S")
    if (abstract := labels.with_suffix(".abs")).exists():
        match read_json(abstract):
            case {"details": {"class_name": str(kind)}}:
                attributes.append(kind)
    frames = _frames(video / "sequences" / labels.stem)
    return [_reference(f"{video.name}_{labels.stem}", frames, labels, attributes)]


def _reference(
    name: str, frames: Frames, labels: Path, attributes: Iterable[str], first: int | None = None
) -> Reference:
    """`first` is for a layout in which the labels may cover only a part of the frames."""
    truth, origin, count = read_truth(labels)[0], origin_of(labels), len(frames.files)
    if len(truth) == 1:  # A test split gives only the first box.
        truth = truth.part(0, count)
    if first is None or len(truth) == count or first + len(truth) > count:
        check_lines(labels, len(truth), count)
        first = 0
    return Reference(name, frames, truth.moved(-origin), first, origin, frozenset(attributes))


def _frames(folder: Path) -> Frames:
    return Frames(folder, tuple(find_frames(folder)[0]))


def _position(frames: Frames, number: int, source: Path) -> int:
    for position, path in enumerate(frames.files):
        if path.stem.isdigit() and int(path.stem) == number:
            return position
    raise WakelineError(f"{source}: begins at picture {number}, which is not there")


def _flagged(path: Path, layout: str) -> list[str]:
    flags = read_numbers(path) if path.exists() else []
    return [name for name, flag in zip(_FLAGS[layout].split(), flags, strict=False) if flag]


def _upright(truth: Series, *, keep_area: bool) -> Series:
    """As each set's toolkit does it: round the corners' mean, and a pixel larger."""
    boxes = truth.boxes.copy()
    for box, corners in zip(boxes, truth.polygons or [], strict=True):
        if corners is not None:
            x, y = corners.T
            area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
            box[2:] = box[2:] * (np.sqrt(area / box[2:].prod()) if keep_area else 1) + 1
            box[:2] = corners.mean(axis=0) - box[2:] / 2
    return replace(truth, boxes=boxes)
