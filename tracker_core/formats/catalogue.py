"""The formats by name, and telling which one a file is in."""

import re
from itertools import islice
from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.formats import coco, cvat, dota, maps, mot, single_target, viame, wakeline_csv, yolo
from tracker_core.formats.exchange import Format
from tracker_core.formats.picture_names import label_files
from tracker_core.formats.sequence_labels import layout_of
from tracker_core.formats.text import fields, is_comment, read_start

FORMATS = {
    each.name: each
    for each in (
        wakeline_csv.FORMAT,
        cvat.FORMAT,
        coco.FORMAT,
        *mot.FORMATS,
        *yolo.FORMATS,
        dota.FORMAT,
        viame.FORMAT,
        *single_target.FORMATS,
        *maps.FORMATS,
    )
}
PROJECT = "project"
BY_SUFFIX = {
    ".csv": "csv",
    ".txt": "otb",
    ".h5": PROJECT,
    ".xml": "cvat",
    ".json": "coco",
    ".rect": "sv248s",
    ".geojson": "geojson",
    ".kml": "kml",
}
"""What a destination's name asks for."""
_NUMBER = re.compile(r"[-+−]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|none|skip", re.IGNORECASE)


def format_named(name: str) -> Format:
    if (key := name.lower().replace("got-10k", "got10k")) not in FORMATS:
        raise WakelineError(f"unknown format {name!r}: choose from {', '.join([PROJECT, *FORMATS])}")
    return FORMATS[key]


def recognise(path: Path) -> str:
    """A format's name, from a file's name, what lies beside it, and its first lines."""
    if path.is_dir():
        return recognise(main_file(path))
    if (suffix := path.suffix.lower()) in (".h5", ".xml", ".zip", ".rect"):
        return BY_SUFFIX.get(suffix, "cvat")
    start = read_start(path)
    if suffix in (".geojson", ".kml") or re.search(r'"type"\s*:\s*"Feature', start):
        return "geojson"
    if suffix == ".json" or start.lstrip().startswith(("{", "<")):
        return "cvat" if start.lstrip().startswith("<") else "coco"
    if wakeline_csv.is_our_csv(path):
        return "csv"
    if "Detection or Track-id" in start:
        return "viame"
    if start.startswith(("imagesource:", "gsd:")):
        return "dota"
    lines = (
        fields(line)
        for line in start.splitlines()[: -1 if len(start) > 4000 else None]
        if not is_comment(line)
    )
    rows = list(islice((row for row in lines if row and _NUMBER.fullmatch(row[0])), 200))
    if name := _by_rows(path, rows) if rows else None:
        return name
    if not start.strip():
        raise WakelineError(f"{path}: is empty")
    raise WakelineError(f"{path}: is in no format that Wakeline recognises; name one with --from")


def main_file(folder: Path) -> Path:
    """Of a data set's folder."""
    named = (folder / name for name in ("gt/gt.txt", "gt.txt", "annotations.xml", "annotations.json"))
    files = (
        [*filter(Path.is_file, named)]
        or single_target.sequence_files(folder)
        or sorted(folder.glob("[!.]*.csv"))
    )
    files = files or sorted(label_files(folder))
    return next((file for file in files if file.stat().st_size), files[0])


def _by_rows(path: Path, rows: list[list[str]]) -> str | None:
    widest = max(rows, key=len)
    is_number = [bool(_NUMBER.fullmatch(cell)) for cell in widest]
    if len(widest) >= 9 and not is_number[1]:
        return "viame"
    if len(widest) in (9, 10) and all(is_number[:8]) and not is_number[8]:
        return "dota"
    if not all(is_number):
        return "viame" if len(widest) > 9 else None
    values = [float(cell.replace("−", "-")) if cell[-1].isdigit() else 0 for cell in widest]
    if (
        len(values) in (5, 6, 9, 10)
        and max(map(abs, values[1:5])) < 1.5
        and any(value % 1 for value in values[1:3])
    ):
        return "yolo"
    layout = layout_of(path)
    if layout != "plain":
        return single_target.NAME_OF_LAYOUT.get(layout, "otb")
    if len(values) in (6, 7, 9, 10) and values[0] % 1 == values[1] % 1 == 0:
        has_img = path.name == "gt.txt" and (path.absolute().parent.parent / "img").is_dir()
        return (
            "viso"
            if has_img or (len(values) == 10 and "," not in read_start(path) and " " in read_start(path))
            else "mot"
        )
    if len(values) > 4 or any(row in (["0"], ["1"], ["2"]) for row in rows):
        return "vot" if len(values) % 2 == 0 else None
    # A plain data set counts pixels from 0, as SatSOT does. Any other such file is as we export it: OTB.
    return "satsot" if path.name == "groundtruth.txt" or path.absolute().parent.name == "tracks" else "otb"
