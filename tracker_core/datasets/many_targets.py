"""The layouts that keep all the objects of a video or a picture together."""

import csv
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from defusedxml import ElementTree

from tracker_core.datasets.reference import Frames, Reference, Video
from tracker_core.errors import WakelineError
from tracker_core.formats.exchange import Source
from tracker_core.formats.mot_reading import Dialect, read_mot
from tracker_core.formats.text import read_json, read_lines
from tracker_core.media.frame_files import find_frames

_YOUTUBE_SPACING = 30
"""It labels one frame a second."""

_Tracks = dict[str, dict[int, Sequence[float]]]


def find_viso(folder: Path, names: set[str]) -> list[Video]:
    labels, name = folder / "gt" / "gt.txt", f"{folder.parent.name}-{folder.name}"
    found = {"img", "gt"} <= names and labels.is_file()
    return [Video(name, "VISO", partial(_read_viso, name, folder, labels))] if found else []


def find_imagenet(folder: Path, names: set[str]) -> list[Video]:
    """The `ILSVRC` root, or any folder under its `Annotations`."""
    if {"Annotations", "Data"} <= names:
        root, folder = folder, folder / "Annotations"
    elif marked := [path for path in (folder, *folder.parents) if path.name == "Annotations"]:
        root = marked[0].parent
    else:
        return []
    videos = []
    for place, folders, files in os.walk(folder, followlinks=True):
        folders.sort()
        inner = Path(place).relative_to(root / "Annotations")
        stems = sorted(name[:-4] for name in files if name.endswith(".xml") and name[0] != ".")
        read = partial(_read_imagenet, Path(place), root / "Data" / inner)
        if stems and inner.parts[:1] == ("VID",):
            videos.append(Video(inner.name, "ImageNet VID", partial(read, inner.name, stems)))
        elif inner.parts[:1] == ("DET",):
            videos += [Video(stem, "ImageNet DET", partial(read, stem, [stem])) for stem in stems]
    return videos


def find_coco(folder: Path, names: set[str]) -> list[Video]:
    """`annotations/instances_NAME.json`, with the pictures in `NAME/` or `images/NAME/`."""
    videos = []
    for labels in sorted((folder / "annotations").glob("instances_*.json")) if "annotations" in names else []:
        split = labels.stem.removeprefix("instances_")
        if pictures := next((p for p in (folder / split, folder / "images" / split) if p.is_dir()), None):
            videos += _coco_pictures(labels, pictures)
    return videos


def find_youtube_bb(folder: Path, names: set[str]) -> list[Video]:
    """Its CSV, with frames named `VIDEO+CLASS+OBJECT+MILLISECONDS.jpg` anywhere under the same folder."""
    tables = [name for name in sorted(names) if name.endswith(".csv") and "detection" in name]
    tables = [name for name in tables if name.startswith(("yt_bb_", "youtube_boundingboxes_"))]
    if not tables:
        return []
    pictures = {path.stem: path for path in folder.rglob("*+*+*+*.jpg")}
    objects: dict[str, list[tuple[int, Path, list[float] | None]]] = defaultdict(list)
    for table in tables:
        with _reading(folder / table, "YouTube-BB"):
            for video, time, kind, _, number, presence, *edges in csv.reader(read_lines(folder / table)):
                if path := pictures.get(f"{video}+{kind}+{number}+{time}"):
                    shares = [float(edge) for edge in edges] if presence == "present" else None
                    objects[f"{video}+{kind}+{number}"].append((int(time), path, shares))
    return [
        Video(name, "YouTube-BB", cache(partial(_read_youtube_bb, name, rows)), _YOUTUBE_SPACING)
        for name, rows in objects.items()
    ]


def _read_viso(name: str, folder: Path, labels: Path) -> list[Reference]:
    files = find_frames(folder)[0]
    with _reading(labels, "VISO"):
        positions = {int(path.stem) - 1: position for position, path in enumerate(files)}
    tracks: _Tracks = {}
    for number, track in read_mot(Source(labels), Dialect.VISO).tracks.items():
        if strays := set(track.rows["frame"].tolist()) - positions.keys():
            raise WakelineError(
                f"{labels}: has a box on frame {min(strays) + 1}, which is not among the pictures"
            )
        tracks[str(number)] = {positions[mark.frame]: mark.box for mark in track if mark.box}
    return _references(name, Frames(folder, tuple(files)), tracks, [folder.parent.name])


def _read_imagenet(labels: Path, pictures: Path, name: str, stems: list[str]) -> list[Reference]:
    tracks: _Tracks = defaultdict(dict)
    for position, stem in enumerate(stems):
        with _reading(path := labels / f"{stem}.xml", "ImageNet"):
            for number, found in enumerate(ElementTree.parse(path).iterfind("object")):
                left, top, right, bottom = (
                    float(found.findtext(f"bndbox/{edge}")) for edge in ("xmin", "ymin", "xmax", "ymax")
                )
                box = left, top, right - left + 1, bottom - top + 1
                tracks[found.findtext("trackid", str(number))][position] = box
    return _references(name, Frames(pictures, tuple(pictures / f"{stem}.JPEG" for stem in stems)), tracks)


def _coco_pictures(labels: Path, pictures: Path) -> list[Video]:
    contents, objects = read_json(labels), defaultdict(list)

    def read(name: str, boxes: list[list[float]]) -> list[Reference]:
        tracks: _Tracks = {str(number): {0: box} for number, box in enumerate(boxes)}
        with _reading(labels, "COCO"):
            return _references(Path(name).stem, Frames(pictures, (pictures / name,)), tracks)

    with _reading(labels, "COCO"):
        for found in contents["annotations"]:
            if not found.get("iscrowd"):
                objects[found["image_id"]].append(found["bbox"])
        named = [(image["file_name"], objects[image["id"]]) for image in contents["images"]]
        return [Video(Path(name).stem, "COCO", partial(read, name, boxes)) for name, boxes in named if boxes]


def _read_youtube_bb(name: str, rows: list[tuple[int, Path, list[float] | None]]) -> list[Reference]:
    rows = sorted(rows, key=lambda row: row[0])
    frames = Frames(rows[0][1].parent, tuple(path for _, path, _ in rows))
    clip, boxes = frames.open(), {}
    for position, (_, path, shares) in enumerate(rows):
        with _reading(path, "YouTube-BB"):
            left, right, top, bottom = shares or [0] * 4
        boxes[position] = (
            left * clip.width,
            top * clip.height,
            (right - left) * clip.width,
            (bottom - top) * clip.height,
        )
    return [Reference.of_boxes(name, frames, boxes)]


def _references(
    name: str, frames: Frames, tracks: _Tracks, attributes: Sequence[str] = ()
) -> list[Reference]:
    return [Reference.of_boxes(f"{name}-{key}", frames, boxes, attributes) for key, boxes in tracks.items()]


@contextmanager
def _reading(path: Path, layout: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise WakelineError(
            f"{path}: is not laid out as {layout} is ({type(error).__name__}: {error})"
        ) from error
