"""Writing YOLO: a file for each picture, with boxes as shares of its size."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats.classes import ClassNumbers
from tracker_core.formats.exchange import Format, Holds, Layout, Outgoing
from tracker_core.formats.flat import Flat, corners, edges, lines, one_line
from tracker_core.formats.yolo_reading import read_yolo
from tracker_core.wording import counted

_PLACES = 8


def write(outgoing: Outgoing, *, oriented: bool) -> Layout:
    """A frame without boxes gets no file and no picture: YOLO would learn from it that nothing is there."""
    flat, clip = Flat.of(outgoing.tracks, by_frame=True), outgoing.project.clip
    if clip.size_is_assumed:
        raise WakelineError(
            "YOLO's boxes are shares of the picture, whose size is not known; give --clip or --size"
        )
    points = corners(flat.rows) if oriented else edges(flat.rows["box"])
    shares = points / np.tile((clip.width, clip.height), points.shape[1] // 2)
    cut = int((np.abs(shares.clip(0, 1) - shares) > 1e-9).any(axis=1).sum())
    # With a place fewer in the edges, centres and sizes are exact as written, and no edge passes 0 or 1.
    inside = shares.clip(0, 1).round(_PLACES - 1)
    is_left = (
        np.ptp(inside.reshape(len(inside), -1, 2) if len(inside) else np.empty((0, 2, 2)), axis=1) > 0
    ).all(axis=1)
    flat, inside = Flat(flat.tracks, flat.owners[is_left], flat.rows[is_left]), inside[is_left]
    if not oriented:
        inside = np.hstack([(inside[:, :2] + inside[:, 2:]) / 2, inside[:, 2:] - inside[:, :2]])
    numbers = ClassNumbers.of(outgoing.project, first=0)
    names, classes = numbers.as_list(first=0), numbers.of_rows(flat)
    template = "%d" + " %n" * inside.shape[1] + "\n"
    files = {
        f"labels/{Path(outgoing.frame_names[frame]).stem}.txt": lines(
            template, classes[own], inside[own], places=_PLACES
        )
        for frame, own in flat.by_frame()
    }
    listing = json.dumps(list(map(one_line, names)), ensure_ascii=False)
    settings = f"train: images\nval: images\nnc: {len(names)}\nnames: {listing}\n"
    notes = numbers.notes
    if cut:
        notes.append(f"cut {counted(cut, 'box')} at the frame's edge")
    if not is_left.all():
        notes.append(f"left out {counted(int((~is_left).sum()), 'box')} wholly outside the frame")
    if len(files) < clip.frames:
        notes.append(f"wrote no file for {counted(clip.frames - len(files), 'frame')} without a box")
    pictures = [(f"images/{outgoing.frame_names[frame]}", frame) for frame, _ in flat.by_frame()]
    return Layout(files, {"data.yaml": [settings]}, pictures, notes)


_HOLDS = Holds.CLASSES | Holds.CLASS_NUMBERS
FORMATS = [
    Format("yolo", "YOLO", "", _HOLDS, read_yolo, partial(write, oriented=False)),
    Format(
        "yolo-obb", "YOLO, oriented", "", _HOLDS | Holds.ROTATION, read_yolo, partial(write, oriented=True)
    ),
]
