"""Reading YOLO's labels, and what Ultralytics writes when it predicts or tracks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats.cells import Cells, numeric_blocks
from tracker_core.formats.classes import class_table, numbered_classes
from tracker_core.formats.column_names import titles_note
from tracker_core.formats.exchange import Imported, Source
from tracker_core.formats.gathering import NO_ID, Gatherer
from tracker_core.formats.label_folders import LabelledPictures
from tracker_core.formats.text import read_lines, read_text
from tracker_core.geometry import Floats, boxes_around
from tracker_core.media.folder import FolderClip

FIELD_COUNTS = 5, 6, 7, 9, 10, 11
"""A class, then 4 numbers for a box or 8 for an oriented one, then perhaps a score, a track id, or both."""
_WIDEST_SHARE = 2
_NAME_LISTS = "obj.names", "classes.txt", "_darknet.labels"
_READ_SETTINGS = {"names", "nc", "path", "train", "val", "test"}


class _Block(NamedTuple):
    """Rows of one file that have the same number of fields."""

    file: int
    cells: Cells
    shares: Floats
    extras: Floats
    """The columns after the box: none, one or two."""


def read_yolo(source: Source) -> Imported:
    found = LabelledPictures.of(source)
    gatherer = Gatherer(source.path)
    size = source.size or _size_of(source.path, found.pictures)
    titles: list[str] = []
    blocks = [block for file, path in enumerate(found.files) for block in _blocks(file, path, titles)]
    gatherer.notes += titles_note(titles)
    lone_column_is_id = _lone_column_is_id(blocks)
    for file, cells, shares, extras in blocks:
        points = shares.reshape(len(cells), -1, 2) * size
        position = np.full(len(cells), file)
        if points.shape[1] == 2:
            rows = gatherer.rows(position, boxes_around(points[:, 0], points[:, 1]))
        else:
            rows = gatherer.polygon_rows(position, points)
        has_id = extras.shape[1] == 2 or (extras.shape[1] == 1 and lone_column_is_id)
        ids = cells.whole_numbers(cells.width - 1, "track id") if has_id else NO_ID
        if extras.shape[1] > has_id:
            rows["score"] = gatherer.scores(extras[:, 0])
        gatherer.add(ids, rows, [str(number) for number in cells.whole_numbers(0, "class").tolist()])
    frames = found.place(gatherer, source)
    names = _class_names(found.files[0], gatherer)
    classes = class_table(names, 0, gatherer.notes)
    tracks = gatherer.tracks({str(number): name for number, name in names.items() if name})
    return Imported(tracks, gatherer.notes, size, frames, classes=classes or numbered_classes(tracks, 0))


def _blocks(file: int, path: Path, titles: list[str]) -> Iterator[_Block]:
    own_titles: list[str] = []
    for whole in numeric_blocks(path, own_titles):
        for cells in whole.by_width():
            if cells.width not in FIELD_COUNTS:
                cells.refuse(
                    0,
                    f"has {cells.width} fields, but YOLO has 5 for a box or 9 for an oriented one, then "
                    "perhaps a score and a track id; outlines and poses are not read",
                )
            names = "x y w h" if cells.width < 9 else "x1 y1 x2 y2 x3 y3 x4 y4"
            shares = cells.block(1, names)
            if (in_pixels := (np.abs(shares) > _WIDEST_SHARE).any(axis=1)).any():
                cells.refuse(int(in_pixels.argmax()), "has values far above 1, but YOLO's are shares")
            after = range(1 + shares.shape[1], cells.width)
            extras = np.array([cells.numbers(column, "the score or track id") for column in after])
            yield _Block(file, cells, shares, extras.reshape(len(after), len(cells)).T)
    titles += [title for title in own_titles if title not in titles]


def _lone_column_is_id(blocks: list[_Block]) -> bool:
    """Whether a single column after the box holds track ids, and not scores."""
    if any(block.extras.shape[1] == 2 for block in blocks):
        return False
    columns = [block.extras[:, 0] for block in blocks if block.extras.shape[1] == 1]
    if not columns or any((column % 1 != 0).any() for column in columns):
        return False
    is_past_any_score = any((column > 1).any() for column in columns)
    return is_past_any_score or all(len(np.unique(column)) == len(column) for column in columns)


def _size_of(path: Path, pictures: list[Path]) -> tuple[int, int]:
    if not pictures:
        raise WakelineError(
            f"{path}: YOLO's boxes are shares of a picture, and none is beside it; give --clip or --size"
        )
    clip = FolderClip(pictures[0].parent, pictures[:1])
    return clip.width, clip.height


def _class_names(labels: Path, gatherer: Gatherer) -> dict[int, str]:
    for folder in labels.absolute().parents[:3]:
        for path in filter(Path.is_file, (folder / name for name in _NAME_LISTS)):
            return dict(enumerate(map(str.strip, read_lines(path))))
        for path in sorted(folder.glob("data*.y*ml")):
            return _names_in_settings(path, gatherer)
    return {}


def _names_in_settings(path: Path, gatherer: Gatherer) -> dict[int, str]:
    import yaml  # Only this format needs it.

    try:
        settings: dict[str, Any] = yaml.load(read_text(path), yaml.BaseLoader)
        names = settings["names"]
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        by_number = {int(number): name for number, name in pairs if isinstance(name, str)}
    except (yaml.YAMLError, KeyError, TypeError, ValueError, RecursionError):
        raise WakelineError(f"{path}: is not YAML with the classes' `names`") from None
    if "kpt_shape" in settings:
        raise WakelineError(f"{path}: is of a data set of poses, which are not read")
    gatherer.skip(*(f"{key} of {path.name}" for key in settings if key not in _READ_SETTINGS))
    return by_number
