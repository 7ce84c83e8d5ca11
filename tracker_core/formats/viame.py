"""The CSV of VIAME and DIVE: nine fixed columns, then classes with their scores, then tagged cells."""

import re
from collections import Counter
from itertools import chain

import numpy as np
from natsort import natsorted

from tracker_core.annotations.rows import Flag, has, is_rotated
from tracker_core.formats.cells import Cells, numeric_blocks
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import UNLABELLED, Flat, corners, edges, lines, one_line, state_names, texts
from tracker_core.formats.gathering import Gatherer, from_corners
from tracker_core.formats.picture_names import frames_by_name
from tracker_core.formats.text import csv_cell, read_text, table_in, uninert
from tracker_core.tracking.results import State

_HEADER = (
    "# 1: Detection or Track-id,2: Video or Image Identifier,3: Unique Frame Identifier,"
    "4-7: Img-bbox(TL_x,TL_y,BR_x,BR_y),8: Detection or Length Confidence,9: Target Length (0 or -1 if "
    "invalid),"
    "10-11+: Repeated Species,Confidence Pairs or Attributes\n"
)
_FIXED = 9
_RATE = re.compile(r'^# *metadata.*?fps: *"*(\d+(?:\.\d+)?)', re.MULTILINE)
_STATES = {f"(atr) state {state}": state for state in State if state is not State.LOST}
_HIDDEN = "(atr) hidden true"


def read(source: Source) -> Imported:
    text, gatherer = read_text(table_in(source.path)), Gatherer(source.path)
    rate = float(found[1]) if (found := _RATE.search(text[:4000])) else None
    # Its frames count at the rate of annotation, which may be lower than the video's.
    scale = source.clip.fps / rate if rate and source.clip and source.clip.fps else 1
    scale = 1 if abs(scale - 1) < 0.01 else scale
    names: dict[int, str] = {}
    dropped: Counter[str] = Counter()
    for cells in numeric_blocks(source.path, text):
        ids, numbers = cells.whole_numbers(0, "id"), cells.whole_numbers(2, "frame")
        by_name = frames_by_name(cells.text(1), source)
        names |= {} if by_name else dict(zip(numbers.tolist(), cells.text(1), strict=True))
        frames = np.array(by_name) if by_name else np.round(numbers * scale).astype(np.int64)
        rows = gatherer.rows(frames, from_corners(cells.block(3, "left top right bottom")))
        scores = cells.numbers(7, "confidence", 1)
        rows["score"] = np.where((scores >= 0) & (scores <= 1), scores, 1)
        gatherer.add(ids, rows, _read_tails(cells, ids, rows, gatherer, dropped), cells.lines)
    tracks, notes = gatherer.tracks(), gatherer.notes
    notes += (
        [f"annotated at {rate:g} frames a second, and moved to the clip's frames"] * (scale != 1)
        if rate
        else []
    )
    notes += [f"left out {', '.join(f'{count:,} {kind}' for kind, count in dropped.items())}"] * bool(dropped)
    if (listed := [names[frame] for frame in sorted(names)]) != natsorted(listed) and listed == sorted(
        listed
    ):
        notes.append(
            "its frames follow the pictures' names as text, 10 before 2; give --clip to go by the names"
        )
    return Imported(tracks, notes, fps=rate if scale == 1 else None)


def _read_tails(
    cells: Cells, ids: np.ndarray, rows: np.ndarray, gatherer: Gatherer, dropped: Counter[str]
) -> list[str]:
    """Returns each row's likeliest class. Most rows end alike, so each kind of ending is read once."""
    alike: dict[tuple[str, ...], list[int]] = {}
    for position, row in enumerate(cells.rows):
        alike.setdefault(tuple(row[_FIXED:]), []).append(position)
    labels, outlines = np.empty(len(cells), object), dict[int, tuple[float, ...]]()
    for tail, positions in alike.items():
        tagged = [
            cell for cell in map(str.strip, tail) if re.match(r"\((atr|trk-atr|kp|poly|hole|note)\)", cell)
        ]
        pairs = [cell for cell in map(str.strip, tail) if cell and cell not in tagged]
        try:
            scores = {
                name: float(score.replace(",", "."))
                for name, score in zip(pairs[::2], [*pairs[1::2], "1"], strict=False)
            }
            labels[positions] = uninert(max(scores, key=scores.__getitem__, default=""))
            dropped += Counter({"less likely classes": len(positions) * max(len(scores) - 1, 0)})
            for cell in tagged:
                tag, *words = cell.split(" ", 2)
                if cell in _STATES:
                    rows["state"][positions] = _STATES[cell]
                elif cell == _HIDDEN:
                    rows["flags"][positions] = Flag.HIDDEN
                elif tag == "(trk-atr)" and len(words) == 2:
                    for number in set(ids[positions].tolist()):
                        gatherer.attributes.setdefault(number, {})[words[0]] = words[1]
                elif tag == "(poly)" and len(points := cell.split()[1:]) == 8:
                    outlines |= dict.fromkeys(positions, tuple(map(float, points)))
                else:
                    dropped[f"{tag} cells"] += len(positions)
        except ValueError:
            cells.refuse(
                positions[0],
                "after the ninth column should come classes, each with its score, and tagged cells",
            )
    if own := list(outlines):
        quadrangles = np.nan_to_num(np.reshape(list(outlines.values()), (-1, 4, 2)))
        rows["rotated"][own] = gatherer.polygon_rows(rows["frame"][own], quadrangles)["rotated"]
    return labels.tolist()


def write(outgoing: Outgoing) -> Layout:
    flat, rate = Flat.of(outgoing.tracks), outgoing.project.rate
    rows, names = flat.rows, np.array(list(map(csv_cell, outgoing.frame_names)), object)
    tails = [
        ",".join(
            [csv_cell(one_line(track.label) or UNLABELLED), "1", *map(_attribute, track.attributes.items())]
        )
        for track in flat.tracks
    ]
    more = np.where(has(rows, Flag.HIDDEN), f",{_HIDDEN}", "").astype(object)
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
    head = [_HEADER, f"# metadata,fps: {clip_rate:g}\n" if clip_rate else "# metadata\n"]
    notes = ["DIVE rounds boxes to whole pixels as it imports them"]
    notes += ["spaces in the names of attributes became underscores"] * any(
        " " in k for t in flat.tracks for k in t.attributes
    )
    pictures = ((name, frame) for frame, name in enumerate(outgoing.frame_names))
    return Layout({f"{outgoing.name}.csv": chain(head, text)}, {}, pictures, notes)


def _attribute(pair: tuple[str, str]) -> str:
    return csv_cell(f"(trk-atr) {'_'.join(pair[0].split())} {one_line(pair[1])}")


FORMAT = Format("viame", "VIAME and DIVE CSV", ".csv", ~Holds(0), read, write)
