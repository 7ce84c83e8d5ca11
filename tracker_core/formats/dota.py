"""DOTA: a file for each picture, with four corners, a class and a mark of difficulty on each line."""

from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from tracker_core.annotations.rows import TO_CHECK, Flag, has
from tracker_core.formats.calibration import Calibration, positive
from tracker_core.formats.cells import numeric_blocks
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import UNLABELLED, Flat, corners, is_covered, lines
from tracker_core.formats.gathering import NO_ID, Gatherer
from tracker_core.formats.label_folders import LabelledPictures

_COLUMNS = 10
_OUR_SOURCE = "imagesource:Wakeline"


def read(source: Source) -> Imported:
    """A difficult box comes in as a doubtful one."""
    found = LabelledPictures.of(source)
    gatherer = Gatherer(source.path)
    headers = set()
    for position, file in enumerate(found.files):
        titles: list[str] = []
        for cells in numeric_blocks(file, titles):
            points = cells.block(0, "x1 y1 x2 y2 x3 y3 x4 y4").reshape(-1, 4, 2)
            rows = gatherer.polygon_rows(np.full(len(cells), position), points)
            difficulty = cells.numbers(9, "difficult", 0)
            rows["flags"] = (difficulty > 0) * Flag.DOUBTFUL
            gatherer.add(NO_ID, rows, cells.text(8))
            if not np.isin(difficulty, (0, 1)).all():
                gatherer.skip("values of `difficult` other than 0 and 1")
            if cells.width > _COLUMNS:
                gatherer.skip(f"the columns after column {_COLUMNS}")
        headers.update(titles)
    frames = found.place(gatherer, source)
    calibration = Calibration(gsd=_gsd_in(headers, gatherer))
    return Imported(gatherer.tracks(), gatherer.notes, frames=frames, calibration=calibration)


def _gsd_in(headers: set[str], gatherer: Gatherer) -> float | None:
    """The scale, if all the files that give one agree on it. Other header lines are named as not kept."""
    scales = {line for line in headers if line.startswith("gsd:")}
    gatherer.skip(*sorted({line.partition(":")[0] for line in headers - scales - {_OUR_SOURCE}}))
    if len(scales) == 1:
        with suppress(ValueError):
            return positive(min(scales).removeprefix("gsd:"))
    if scales:
        gatherer.skip("gsd, which is not one number for all pictures")
    return None


def write(outgoing: Outgoing) -> Layout:
    flat, gsd = Flat.of(outgoing.tracks, by_frame=True), outgoing.project.gsd
    labels = ["-".join(track.label.replace('"', "").split()) or UNLABELLED for track in flat.tracks]
    columns = corners(flat.rows), flat.each(labels), is_covered(flat.rows) | has(flat.rows, TO_CHECK)
    files = {
        f"train/labelTxt/{Path(outgoing.frame_names[frame]).stem}.txt": chain(
            [f"{_OUR_SOURCE}\n", f"gsd:{gsd:g}\n"] if gsd else [],
            lines("%n " * 8 + "%s %d\n", *(column[own] for column in columns)),
        )
        for frame, own in flat.by_frame()
    }
    renamed = any(track.label not in (label, "") for track, label in zip(flat.tracks, labels, strict=True))
    pictures = [(f"train/images/{outgoing.frame_names[frame]}", frame) for frame, _ in flat.by_frame()]
    notes = ["spaces in classes became hyphens, and quotes were dropped"] if renamed else []
    return Layout(files, {}, pictures, notes)


FORMAT = Format("dota", "DOTA", "", Holds.CLASSES | Holds.ROTATION | Holds.GSD, read, write, 0, False)
