"""YOLO: a file for each picture, with boxes as shares of its size."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats.cells import numeric_blocks
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import Flat, corners, edges, lines, one_line
from tracker_core.formats.gathering import NO_ID, Gatherer
from tracker_core.formats.picture_names import frames_of, label_files, pictures_beside
from tracker_core.formats.text import read_lines, read_text
from tracker_core.geometry import boxes_around
from tracker_core.media.folder import FolderClip

_PLACES = 8
_WIDEST_SHARE = 2


def read(source: Source) -> Imported:
    files, gatherer = label_files(source.path), Gatherer(source.path)
    pictures = pictures_beside(files[0])
    size = source.size or _size_of(source.path, pictures)
    frames = frames_of([file.name for file in files], source, gatherer.notes, pictures)
    for frame, file in sorted(zip(frames, files, strict=True)):
        for cells in numeric_blocks(file):
            count = sum(bool(cell.strip()) for cell in cells.rows[0])
            if count not in (5, 6, 9, 10):
                cells.refuse(
                    0,
                    f"has {count} fields: YOLO has 5 for a box, 9 for an oriented one, or one more for "
                    f"a score",
                )
            extra = np.array([bool(cell.strip()) for cell in cells.text(count)])
            if extra.any():
                cells.refuse(int(extra.argmax()), f"has more fields than the first line's {count}")
            shares = cells.block(1, "x y w h" if count < 9 else "x1 y1 x2 y2 x3 y3 x4 y4")
            if (in_pixels := (np.abs(shares) > _WIDEST_SHARE).any(axis=1)).any():
                cells.refuse(
                    int(in_pixels.argmax()), "has values far above 1, but YOLO's are shares of the picture"
                )
            points, own = shares.reshape(len(cells), -1, 2) * size, np.full(len(cells), frame)
            rows = (
                gatherer.rows(own, boxes_around(points[:, 0], points[:, 1]))
                if count < 9
                else gatherer.polygon_rows(own, points)
            )
            rows["score"] = cells.numbers(count - 1, "score").clip(0, 1) if count in (6, 10) else 1
            gatherer.add(NO_ID, rows, list(map(str, cells.whole_numbers(0, "class").tolist())))
    return Imported(gatherer.tracks(_class_names(files[0])), gatherer.notes, size, len(pictures))


def _size_of(path: Path, pictures: list[Path]) -> tuple[int, int]:
    if not pictures:
        raise WakelineError(
            f"{path}: YOLO's boxes are shares of a picture, and none is beside it; give --clip or --size"
        )
    clip = FolderClip(pictures[0].parent, pictures[:1])
    return clip.width, clip.height


def _class_names(labels: Path) -> dict[str, str]:
    import yaml

    for folder in labels.absolute().parents[:3]:
        for path in filter(Path.is_file, (folder / "obj.names", folder / "classes.txt")):
            return {str(number): name.strip() for number, name in enumerate(read_lines(path))}
        for path in filter(Path.is_file, (folder / "data.yaml", folder / "dataset.yaml")):
            try:
                names = yaml.load(read_text(path), yaml.BaseLoader)["names"]
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return {str(number): name for number, name in pairs if isinstance(name, str)}
            except (yaml.YAMLError, KeyError, TypeError, RecursionError):
                raise WakelineError(f"{path}: is not YAML with the classes' `names`") from None
    return {}


def write(outgoing: Outgoing, *, oriented: bool) -> Layout:
    """A frame without boxes gets no file and no picture: YOLO would learn from it that nothing is there."""
    flat, clip = Flat.of(outgoing.tracks, by_frame=True), outgoing.project.clip
    if clip.size_is_assumed:
        raise WakelineError(
            "YOLO's boxes are shares of the picture, whose size is not known; give --clip or --size"
        )
    points = corners(flat.rows) if oriented else edges(flat.rows["box"])
    shares = points / np.tile((clip.width, clip.height), points.shape[1] // 2)
    inside = shares.clip(0, 1)
    cut = int((np.abs(inside - shares) > 1e-9).any(axis=1).sum())
    is_left = (
        np.ptp(inside.reshape(len(inside), -1, 2) if len(inside) else np.empty((0, 2, 2)), axis=1) > 0
    ).all(axis=1)
    flat, inside = Flat(flat.tracks, flat.owners[is_left], flat.rows[is_left]), inside[is_left]
    if not oriented:
        inside = np.hstack([(inside[:, :2] + inside[:, 2:]) / 2, inside[:, 2:] - inside[:, :2]])
    (names, classes), template = flat.classes(0), "%d" + " %n" * inside.shape[1] + "\n"
    files = {
        f"labels/{Path(outgoing.frame_names[frame]).stem}.txt": lines(
            template, classes[own], inside[own], places=_PLACES
        )
        for frame, own in flat.by_frame()
    }
    listing = json.dumps(list(map(one_line, names)), ensure_ascii=False)
    settings = f"train: images\nval: images\nnc: {len(names)}\nnames: {listing}\n"
    notes = [f"{cut:,} box(es) were cut at the frame's edge"] * bool(cut)
    notes += [f"{clip.frames - len(files):,} frame(s) without a box have no file"] * (
        len(files) < clip.frames
    )
    pictures = [(f"images/{outgoing.frame_names[frame]}", frame) for frame, _ in flat.by_frame()]
    return Layout(files, {"data.yaml": [settings]}, pictures, notes)


FORMATS = [
    Format("yolo", "YOLO", "", Holds.CLASSES, read, partial(write, oriented=False)),
    Format(
        "yolo-obb", "YOLO, oriented", "", Holds.CLASSES | Holds.ROTATION, read, partial(write, oriented=True)
    ),
]
