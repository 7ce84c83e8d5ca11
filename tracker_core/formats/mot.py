"""MOTChallenge's ground truth and results, and VISO's variant: a row for each box, with frames from 1."""

import configparser
from functools import partial
from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats.cells import Cells, numeric_blocks
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import Flat, edges, is_covered, lines, one_line
from tracker_core.formats.gathering import Gatherer, from_corners, hide
from tracker_core.formats.text import read_lines, read_text

_IGNORED = "ignored"
"""The attribute of a track that scorers are to pass over."""
_CORNERED, _VISO_CLASSES = {"plane", "ship"}, {"car", "plane", "ship", "train"}


def labels_in(path: Path) -> Path:
    return next(
        (
            each
            for each in (path / "gt" / "gt.txt", path / "gt.txt", *sorted(path.glob("*.txt")))
            if each.is_file()
        ),
        path,
    )


def read_mot(source: Source) -> Imported:
    """Nine columns end in class and visibility. Ten end in world coordinates, which we have no use for."""
    path = labels_in(source.path)
    gatherer, partly, unused = Gatherer(path), 0, dict[int, bool]()
    for cells in numeric_blocks(path):
        ids, rows = _boxes(cells, gatherer, cornered=False)
        seventh, labels = cells.numbers(6, "the seventh column", 1), [""] * len(cells)
        if any(map(str.strip, cells.text(7))) and not any(map(str.strip, cells.text(9))):
            labels = [
                str(number) if number >= 0 else "" for number in cells.whole_numbers(7, "class", -1).tolist()
            ]
            visibility = cells.numbers(8, "visibility", 1)
            hide(rows, visibility == 0)
            partly += int(((visibility > 0) & (visibility < 1)).sum())
            unused |= dict(zip(ids.tolist(), (seventh == 0).tolist(), strict=True))
        rows["score"] = np.where((seventh > 0) & (seventh < 1), seventh, 1)
        gatherer.add(ids, rows, labels, cells.lines)
    gatherer.attributes = {number: {_IGNORED: "true"} for number, is_unused in unused.items() if is_unused}
    names = read_lines(listing) if (listing := path.with_name("labels.txt")).is_file() else []
    imported = Imported(
        gatherer.tracks({str(n): name.strip() for n, name in enumerate(names, 1)}), gatherer.notes
    )
    imported.notes += [f"{partly:,} box(es) that are partly visible count as seen"] if partly else []
    return (
        _with_sequence_facts(imported, path.absolute().parent.parent / "seqinfo.ini")
        if path.name == "gt.txt"
        else imported
    )


def read_viso(source: Source) -> Imported:
    """Rows parted by commas hold a size, and those parted by spaces the far corner."""
    path = labels_in(source.path)
    gatherer = Gatherer(path)
    label = next((folder.name for folder in path.absolute().parents[:3] if folder.name in _VISO_CLASSES), "")
    for cells in numeric_blocks(path):
        gatherer.add(*_boxes(cells, gatherer, cornered=cells.mark == " "), label, cells.lines)
        form = "corners, since spaces part them" if cells.mark == " " else "x, y, w, h"
        gatherer.notes = [f"columns 3 to 6 were read as {form}"]
    return Imported(gatherer.tracks(), gatherer.notes)


def _boxes(cells: Cells, gatherer: Gatherer, *, cornered: bool) -> tuple[np.ndarray, np.ndarray]:
    frames, boxes = cells.whole_numbers(0, "frame"), cells.block(2, "left top width height")
    if frames.min() < 1:
        cells.refuse(int(frames.argmin()), f"frame is {frames.min()}, but this format counts frames from 1")
    return cells.whole_numbers(1, "id"), gatherer.rows(frames - 1, from_corners(boxes) if cornered else boxes)


def _with_sequence_facts(imported: Imported, path: Path) -> Imported:
    if path.is_file():
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read_string(read_text(path))
            width, height, imported.frames = (
                parser.getint("Sequence", key, fallback=None) for key in ("imWidth", "imHeight", "seqLength")
            )
            imported.fps = parser.getfloat("Sequence", "frameRate", fallback=None)
        except (configparser.Error, ValueError) as error:
            raise WakelineError(f"{path}: is not a sequence's facts: {one_line(str(error))[:120]}") from None
        imported.size = (width, height) if width and height else None
    return imported


def write_mot(outgoing: Outgoing, *, as_results: bool) -> Layout:
    flat, project = Flat.of(outgoing.tracks, by_frame=True), outgoing.project
    start, clip = (flat.rows["frame"] + 1, flat.ids, flat.rows["box"]), project.clip
    suffix = Path(outgoing.frame_names[0]).suffix
    pictures = ((f"img1/{frame + 1:06}{suffix}", frame) for frame in range(clip.frames))
    if as_results:
        return Layout(
            {f"{outgoing.name}.txt": lines("%d,%d,%n,%n,%n,%n,%n,-1,-1,-1\n", *start, flat.rows["score"])},
            {},
            pictures,
        )
    names, classes = flat.classes(1)
    if all(name.isascii() and name.isdigit() and 0 < int(name) < 1000 for name in names) and names:
        classes = flat.each([int(track.label) for track in flat.tracks])
        names = [str(number) for number in range(1, max(map(int, names)) + 1)]
    used = flat.each([int(track.attributes.get(_IGNORED) != "true") for track in flat.tracks])
    facts = {
        "name": one_line(outgoing.name).replace("%", "_"),
        "imDir": "img1",
        "frameRate": max(round(project.rate or 25), 1),
        "seqLength": clip.frames,
        "imWidth": clip.width,
        "imHeight": clip.height,
        "imExt": suffix,
    }
    sidecars = {
        "gt/labels.txt": [f"{one_line(name)}\n" for name in names],
        "seqinfo.ini": ["[Sequence]\n", *(f"{key}={value}\n" for key, value in facts.items())],
    }
    text = lines("%d,%d,%n,%n,%n,%n,%d,%d,%d\n", *start, used, classes, 1 - is_covered(flat.rows))
    return Layout({"gt/gt.txt": text}, sidecars, pictures)


def write_viso(outgoing: Outgoing) -> Layout:
    flat = Flat.of(outgoing.tracks, by_frame=True)
    cornered = bool(flat.tracks) and {track.label for track in flat.tracks} <= _CORNERED
    template, boxes = "%d,%d,%n,%n,%n,%n,1,-1,-1,-1\n", flat.rows["box"]
    text = lines(
        template.replace(",", " ") if cornered else template,
        flat.rows["frame"] + 1,
        flat.ids,
        edges(boxes) if cornered else boxes,
    )
    pictures = ((f"img/{n + 1:06}{Path(name).suffix}", n) for n, name in enumerate(outgoing.frame_names))
    return Layout(
        {"gt/gt.txt": text}, {}, pictures, ["rows hold corners, as VISO's do for ships and planes"] * cornered
    )


_AS_TRUTH, _AS_RESULTS = (partial(write_mot, as_results=each) for each in (False, True))
FORMATS = [
    Format(
        "mot",
        "MOTChallenge ground truth",
        ".txt",
        Holds.IDS | Holds.CLASSES | Holds.HIDING,
        read_mot,
        _AS_TRUTH,
        0,
        False,
    ),
    Format(
        "mot-results",
        "MOTChallenge results",
        ".txt",
        Holds.IDS | Holds.SCORES,
        read_mot,
        _AS_RESULTS,
        0,
        False,
    ),
    Format("viso", "VISO", ".txt", Holds.IDS, read_viso, write_viso, 0, False),
]
