"""Writing the CSV of VIAME and DIVE."""

from itertools import chain

import numpy as np

from tracker_core.annotations.rows import Flag, has, is_rotated
from tracker_core.formats.calibration import Calibration
from tracker_core.formats.exchange import Format, Holds, Layout, Outgoing
from tracker_core.formats.flat import UNLABELLED, Flat, corners, edges, lines, one_line, state_names, texts
from tracker_core.formats.text import csv_cell
from tracker_core.formats.viame_reading import HIDDEN_CELL, read_viame

_HEADER = (
    "# 1: Detection or Track-id,2: Video or Image Identifier,3: Unique Frame Identifier,"
    "4-7: Img-bbox(TL_x,TL_y,BR_x,BR_y),8: Detection or Length Confidence,9: Target Length (0 or -1 if "
    "invalid),"
    "10-11+: Repeated Species,Confidence Pairs or Attributes\n"
)


def write(outgoing: Outgoing) -> Layout:
    flat, rate = Flat.of(outgoing.tracks), outgoing.project.rate
    rows, names = flat.rows, np.array(list(map(csv_cell, outgoing.frame_names)), object)
    tails = [
        ",".join(
            [csv_cell(one_line(track.label) or UNLABELLED), "1", *map(_attribute, track.attributes.items())]
        )
        for track in flat.tracks
    ]
    more = np.where(has(rows, Flag.HIDDEN), f",{HIDDEN_CELL}", "").astype(object)
    more[is_rotated(rows)] += texts(",(poly)" + " %n" * 8, corners(rows[is_rotated(rows)]))
    columns = (
        flat.ids,
        names[rows["frame"]],
        rows["frame"],
        edges(rows["box"]),
        rows["score"],
        flat.each(tails),
    )
    text = lines("%d,%s,%d,%n,%n,%n,%n,%n,-1,%s,(atr) state %s%s\n", *columns, state_names(rows), more)
    clip_rate = outgoing.project.clip.rate or rate
    metadata = f"# metadata,fps: {clip_rate:g}\n" if clip_rate else "# metadata\n"
    head = [_HEADER, metadata, f"# {Calibration.of(outgoing.project)}\n"]
    notes = ["DIVE rounds boxes to whole pixels as it imports them"]
    if any(name.split() != [name] for track in flat.tracks for name in track.attributes):
        notes.append("spaces in the names of attributes became underscores")
    if any(one_line(value) != value for track in flat.tracks for value in track.attributes.values()):
        notes.append("line breaks and runs of spaces in attributes became single spaces")
    pictures = ((name, frame) for frame, name in enumerate(outgoing.frame_names))
    return Layout({f"{outgoing.name}.csv": chain(head, text)}, {}, pictures, notes)


def _attribute(pair: tuple[str, str]) -> str:
    return csv_cell(f"(trk-atr) {'_'.join(pair[0].split())} {one_line(pair[1])}")


FORMAT = Format(
    "viame",
    "VIAME and DIVE CSV",
    ".csv",
    ~(Holds.CLASS_NUMBERS | Holds.TIMES | Holds.OUTSIDE | Holds.REVIEW),
    read_viame,
    write,
)
