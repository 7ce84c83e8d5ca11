"""DOTA: a file for each picture, with four corners, a class and a mark of difficulty on each line."""

from itertools import chain
from pathlib import Path

import numpy as np

from tracker_core.annotations.rows import TO_CHECK, Flag, has
from tracker_core.formats.cells import numeric_blocks
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import UNLABELLED, Flat, corners, is_covered, lines
from tracker_core.formats.gathering import NO_ID, Gatherer
from tracker_core.formats.picture_names import frames_of, label_files, pictures_beside


def read(source: Source) -> Imported:
    """A difficult box comes in as a doubtful one."""
    files, gatherer = label_files(source.path), Gatherer(source.path)
    frames = frames_of(
        [file.name for file in files], source, gatherer.notes, pictures := pictures_beside(files[0])
    )
    for frame, file in sorted(zip(frames, files, strict=True)):
        for cells in numeric_blocks(file):
            points = cells.block(0, "x1 y1 x2 y2 x3 y3 x4 y4").reshape(-1, 4, 2)
            rows = gatherer.polygon_rows(np.full(len(cells), frame), points)
            rows["flags"] = (cells.numbers(9, "difficult", 0) > 0) * Flag.DOUBTFUL
            gatherer.add(NO_ID, rows, cells.text(8))
    return Imported(gatherer.tracks(), gatherer.notes, frames=len(pictures))


def write(outgoing: Outgoing) -> Layout:
    flat, gsd = Flat.of(outgoing.tracks, by_frame=True), outgoing.project.gsd
    labels = ["-".join(track.label.replace('"', "").split()) or UNLABELLED for track in flat.tracks]
    columns = corners(flat.rows), flat.each(labels), is_covered(flat.rows) | has(flat.rows, TO_CHECK)
    files = {
        f"train/labelTxt/{Path(outgoing.frame_names[frame]).stem}.txt": chain(
            ["imagesource:Wakeline\n", f"gsd:{gsd:g}\n"] if gsd else [],
            lines("%n " * 8 + "%s %d\n", *(column[own] for column in columns)),
        )
        for frame, own in flat.by_frame()
    }
    renamed = any(track.label not in (label, "") for track, label in zip(flat.tracks, labels, strict=True))
    pictures = [(f"train/images/{outgoing.frame_names[frame]}", frame) for frame, _ in flat.by_frame()]
    return Layout(
        files, {}, pictures, ["spaces in classes became hyphens, and quotes were dropped"] * renamed
    )


FORMAT = Format("dota", "DOTA", "", Holds.CLASSES | Holds.ROTATION, read, write, 0, False)
