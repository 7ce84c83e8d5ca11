"""Telling which format a file or a folder is in."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats import single_target, wakeline_csv
from tracker_core.formats.catalogue import BY_SUFFIX
from tracker_core.formats.cells import DOTA_HEADERS
from tracker_core.formats.coco_reading import coco_files
from tracker_core.formats.cvat_reading import cvat_files
from tracker_core.formats.label_folders import label_files
from tracker_core.formats.mot_reading import CORNERED_CLASSES, MOT_FILES, viso_class
from tracker_core.formats.sequence_labels import is_plain_labels, layout_of
from tracker_core.formats.text import NUMBER, fields, is_comment, read_start
from tracker_core.formats.yolo_reading import FIELD_COUNTS
from tracker_core.geometry import Floats

_SAMPLED_ROWS = 200
_LONG_START = 4000
"""Characters. The last line of a longer start may be cut short."""


def recognise(path: Path) -> str:
    """A format's name, from a file's name, what lies beside it, and its first lines."""
    if path.is_dir():
        return recognise(_main_file(path))
    if (suffix := path.suffix.lower()) in (".h5", ".xml", ".rect"):
        return BY_SUFFIX[suffix]
    start = read_start(path)
    if suffix in (".geojson", ".kml") or re.search(r'"type"\s*:\s*"Feature', start):
        return "geojson"
    if start.lstrip().startswith("<"):
        return "cvat"
    if suffix == ".json" or start.lstrip().startswith("{"):
        return "coco"
    if wakeline_csv.is_our_csv(path):
        return "csv"
    if "Detection or Track-id" in start:
        return "viame"
    if start.startswith(DOTA_HEADERS) or "labelTxt" in path.parts[-3:-1]:
        return "dota"
    lines = start.splitlines()[: -1 if len(start) > _LONG_START else None]
    cells = (fields(line) for line in lines if not is_comment(line))
    rows = list(islice((row for row in cells if row and NUMBER.fullmatch(row[0])), _SAMPLED_ROWS))
    if rows and (name := _by_rows(path, rows, has_commas="," in lines[-1])):
        return name
    if not start.strip():
        raise WakelineError(f"{path}: is empty")
    raise WakelineError(f"{path}: is in no format that Wakeline recognises; name one with --from")


def _main_file(folder: Path) -> Path:
    """A file that shows the format of a data set's folder."""
    files = (
        [file for pattern in MOT_FILES for file in folder.glob(pattern)]
        or sorted(folder.glob("annotations.xml"))
        or coco_files(folder)
        or single_target.sequence_files(folder)
        or sorted(folder.glob("[!.]*.csv"))
        or [file for file in cvat_files(folder) if "<annotations" in read_start(file)]
        or label_files(folder)
    )
    return next((file for file in files if file.stat().st_size), files[0])


def _by_rows(path: Path, rows: list[list[str]], *, has_commas: bool) -> str | None:
    # A bad cell must not hide the format, whose reader will name the cell.
    widest = max(rows, key=lambda row: (len(row), sum(bool(NUMBER.fullmatch(cell)) for cell in row)))
    width = len(widest)
    is_number = [bool(NUMBER.fullmatch(cell)) for cell in widest]
    if width >= 9 and not is_number[1]:
        return "viame"
    if width >= 9 and all(is_number[:8]) and not is_number[8]:
        return "dota"
    if not all(is_number):
        return "viame" if width > 9 else None
    table = np.array([[_number(cell) for cell in row] for row in rows if len(row) == width])
    if width >= min(FIELD_COUNTS) and (np.abs(table[:, 1:5]) < 1.5).all() and (table[:, 1:3] % 1).any():
        return "yolo"
    layout = layout_of(path)
    if layout != "plain":
        return single_target.NAME_OF_LAYOUT.get(layout, "otb")
    if width == 8 and _is_visdrone_picture(table):
        raise WakelineError(f"{path}: holds VisDrone's labels of one picture, which name no frame or track")
    if _is_mot(table):
        return "viso" if _is_viso(path, table, has_commas=has_commas) else "mot"
    if width > 4 or any(row in (["0"], ["1"], ["2"]) for row in rows):
        return "vot" if width % 2 == 0 else None
    # A plain data set counts pixels from 0, as SatSOT does. Any other such file is as we export it: OTB.
    return "satsot" if is_plain_labels(path) else "otb"


def _number(cell: str) -> float:
    """0 for anything but a usable number."""
    is_usable = NUMBER.fullmatch(cell) and not cell[-1].isalpha()
    return min(max(float(cell.replace("−", "-")), -1e12), 1e12) if is_usable else 0


def _is_mot(table: Floats) -> bool:
    """Eight numbers are usually a polygon's corners, unless the seventh is a score throughout."""
    width = table.shape[1]
    if width not in range(6, 12) or (table[:, :2] % 1).any():
        return False
    if width != 8:
        return True
    is_upright_polygon = (table[:, 0] == table[:, 6]).all()
    has_scores = (np.abs(table[:, 6]) <= 1).all() and table[:, 6].any()
    return bool(has_scores and not is_upright_polygon and (table[:, 4:6] > 0).all())


def _is_visdrone_picture(table: Floats) -> bool:
    """Its rows are x, y, w, h, a flag, a class, truncation and occlusion."""
    has_flags = np.isin(table[:, 4], (0, 1)).all() and np.isin(table[:, 6:], (0, 1, 2)).all()
    return bool(has_flags and np.isin(table[:, 5], range(12)).all() and (table[:, 2:4] > 0).all())


def _is_viso(path: Path, table: Floats, *, has_commas: bool) -> bool:
    """VISO's rows with commas are MOT's. Those with spaces hold corners, unlike those that trackers write."""
    in_layout = path.name == "gt.txt" and (path.absolute().parent.parent / "img").is_dir()
    if has_commas:
        return in_layout
    if table.shape[1] != 10 or not (table[:, 4:6] > table[:, 2:4]).all():
        return False
    if viso_class(path) in CORNERED_CLASSES:
        return True
    # As a target moves, its size changes less than its far corner does.
    table = table[table[:, 1].argsort(kind="stable")]
    changes = np.diff(table, axis=0)[np.diff(table[:, 1]) == 0]
    as_sizes = np.abs(changes[:, 4:6]).sum()
    as_corners = np.abs(changes[:, 4:6] - changes[:, 2:4]).sum()
    if as_corners != as_sizes:
        return bool(as_corners < as_sizes)
    return in_layout or bool((table[:, 6:] == [1, -1, -1, -1]).all())
