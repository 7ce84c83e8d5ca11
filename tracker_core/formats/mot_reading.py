"""Reading MOTChallenge's text, and the variants of VISO, VisDrone and BoxMOT."""

import configparser
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats.calibration import Calibration, positive
from tracker_core.formats.cells import Cells, numeric_blocks
from tracker_core.formats.classes import class_table, numbered_classes
from tracker_core.formats.column_names import check_mot_header, titles_note
from tracker_core.formats.exchange import Imported, Source
from tracker_core.formats.flat import one_line
from tracker_core.formats.frame_rule import FrameRule
from tracker_core.formats.gathering import IGNORED, Gatherer, flag_column, from_corners, hide
from tracker_core.formats.label_folders import one_file
from tracker_core.formats.text import read_lines, read_text
from tracker_core.geometry import Floats

CORNERED_CLASSES = {"plane", "ship"}
"""Those for which VISO parts its columns by spaces, and gives the far corner in place of the size."""
MOT_FILES = "gt/gt.txt", "gt.txt", "*/gt/gt.txt", "det/det.txt"
_VISO_CLASSES = {"car", "train", *CORNERED_CLASSES}
_VISDRONE_CLASSES = (
    *("pedestrian", "people", "bicycle", "car", "van", "truck"),
    *("tricycle", "awning-tricycle", "bus", "motor", "others"),
)
_SEQUENCE_KEYS = {"name", "imdir", "imext", "framerate", "seqlength", "imwidth", "imheight"}
_COLUMNS = 10


class Dialect(Enum):
    ANY = auto()
    """Told by the values of the last columns."""
    RESULTS = auto()
    VISO = auto()


class _Table(NamedTuple):
    """All the rows of a file."""

    frames: np.ndarray
    ids: np.ndarray
    boxes: Floats
    tails: Floats
    """Columns 7 to 10, with -1 for an empty cell."""
    lines: np.ndarray

    @classmethod
    def of(cls, cells: Cells) -> "_Table":
        tails = [cells.numbers(column, f"column {column + 1}", -1) for column in range(6, _COLUMNS)]
        return cls(
            cells.whole_numbers(0, "frame"),
            cells.whole_numbers(1, "id"),
            cells.block(2, "left top width height"),
            np.column_stack(tails),
            cells.lines,
        )


def viso_class(path: Path) -> str:
    """The class that a VISO file's folders give it, if they do."""
    return next((folder.name for folder in path.absolute().parents[:3] if folder.name in _VISO_CLASSES), "")


def read_mot(source: Source, dialect: Dialect) -> Imported:
    notes: list[str] = []
    path = one_file(source, [*MOT_FILES, "[!.]*.txt"], notes)
    gatherer = Gatherer(path)
    gatherer.notes += notes
    titles: list[str] = []
    tables = []
    is_cornered = False
    for cells in numeric_blocks(path, titles):
        tables.append(_Table.of(cells))
        is_cornered = dialect is Dialect.VISO and cells.mark == " "
        if cells.width > _COLUMNS:
            gatherer.skip(f"the columns after column {_COLUMNS}")
    if not tables:
        return Imported({})
    is_cornered |= check_mot_header(path, titles)
    gatherer.notes += titles_note(titles)
    table = _Table(*map(np.concatenate, zip(*tables, strict=True)))
    if is_cornered:
        table = table._replace(boxes=from_corners(table.boxes))
        gatherer.notes.append("columns 3 to 6 were read as corners, and not as x, y, w, h")
    names = _add(gatherer, table, dialect, viso_class(path) if dialect is Dialect.VISO else "")
    sequence = path.absolute().parent.parent
    is_beside = bool(source.clip) and sequence.resolve() in _folder_and_parent(source)
    rule = FrameRule(source, gatherer.notes)
    gatherer.place(lambda numbers: rule.of_picture_numbers(numbers, is_beside=is_beside))
    if (listing := path.with_name("labels.txt")).is_file() and listing != path:
        names = dict(enumerate(map(str.strip, read_lines(listing)), 1))
    imported = Imported({}, gatherer.notes, classes=class_table(names, 1, gatherer.notes))
    if path.parent.name in ("gt", "det") and (sequence / "seqinfo.ini").is_file():
        _read_sequence_facts(sequence / "seqinfo.ini", imported, gatherer)
    imported.tracks = gatherer.tracks({str(number): name for number, name in names.items()})
    imported.classes = imported.classes or numbered_classes(imported.tracks, 1)
    return imported


def _folder_and_parent(source: Source) -> tuple[Path, ...]:
    assert source.clip
    folder = source.clip.path.resolve()
    return folder, folder.parent


def _add(gatherer: Gatherer, table: _Table, dialect: Dialect, label: str) -> dict[int, str]:
    """Gather the boxes with what columns 7 to 10 say of them. Returns the classes' names, if those are known.

    | Written by            | 7          | 8       | 9                 | 10        |
    | MOT16 on, CVAT        | use it     | class   | visibility        |           |
    | MOT15; any results    | use; score | world x | world y           | world z   |
    | BoxMOT                | score      | class   | detection's index |           |
    | VisDrone              | use; score | class   | truncation        | occlusion |
    """

    has_tenth = (table.tails[:, 3] != -1).any()
    is_visdrone = has_tenth and _is_visdrone(table.tails)
    if is_visdrone:
        is_region = table.tails[:, 1] == 0
        gatherer.count(int(is_region.sum()), "box", "left out {} that VisDrone marks as ignored regions")
        table = _Table(*(column[~is_region] for column in table))
    seventh, eighth, ninth, tenth = table.tails.T
    rows = gatherer.rows(table.frames, table.boxes)
    attributes = {}
    is_flag = dialect is not Dialect.RESULTS and np.isin(seventh, (-1, 0, 1)).all()
    if not is_flag:
        rows["score"] = gatherer.scores(seventh)
    elif (seventh == 0).any():
        attributes[IGNORED] = flag_column(seventh == 0)
    has_classes = is_visdrone or (not has_tenth and _are_whole(eighth) and (eighth >= -1).all())
    labels = _texts(eighth) if has_classes and (eighth != -1).any() else label
    if is_visdrone:
        gatherer.notes.append("columns 8 to 10 were read as VisDrone's class, truncation and occlusion")
        attributes |= {"truncation": _texts(ninth), "occlusion": _texts(tenth)}
    elif not has_classes:
        gatherer.skip("columns 8 to 10, such as world coordinates")
    elif (ninth <= 1).all() and (is_flag or not _are_whole(ninth)):
        hide(rows, ninth == 0)
        gatherer.count_partly_visible(ninth)
    elif (ninth != -1).any():
        gatherer.skip("column 9, which is not a visibility")
    gatherer.add(table.ids, rows, labels, table.lines, attributes)
    return dict(enumerate(_VISDRONE_CLASSES, 1)) if is_visdrone else {}


def _is_visdrone(tails: Floats) -> bool:
    classes = tails[:, 1]
    has_classes = np.isin(classes, range(len(_VISDRONE_CLASSES) + 1)).all() and classes.any()
    return bool(has_classes and np.isin(tails[:, 2:], (0, 1, 2)).all())


def _are_whole(values: Floats) -> bool:
    return bool(((values % 1 == 0) & (np.abs(values) < 2**31)).all())


def _texts(numbers: Floats) -> list[str]:
    """Whole numbers as text, with none for -1."""
    distinct, positions = np.unique(numbers.astype(np.int64), return_inverse=True)
    return np.array(["" if number < 0 else str(number) for number in distinct], object)[positions].tolist()


def _read_sequence_facts(path: Path, imported: Imported, gatherer: Gatherer) -> None:
    text = read_text(path)
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
        width, height, imported.frames = (
            parser.getint("Sequence", key, fallback=None) for key in ("imWidth", "imHeight", "seqLength")
        )
        rate = parser.getfloat("Sequence", "frameRate", fallback=0)
        imported.calibration = Calibration.in_text(text)
        exact = imported.calibration.capture_rate or imported.calibration.frame_rate
        if rate > 0 and not (exact and rate == max(round(exact), 1)):
            imported.calibration = imported.calibration._replace(capture_rate=None, frame_rate=positive(rate))
    except (configparser.Error, ValueError) as error:
        raise WakelineError(f"{path}: is not a sequence's facts: {one_line(str(error))[:120]}") from None
    imported.size = (width, height) if width and height else None
    keys = {key for section in parser.values() for key in section}
    gatherer.skip(*(f"{key} of {path.name}" for key in sorted(keys - _SEQUENCE_KEYS)))
