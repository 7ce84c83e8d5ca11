"""The single-target benchmarks: a file for each track, with a line for each frame."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from natsort import natsorted

from tracker_core.annotations.rows import has_box, is_rotated, new_rows
from tracker_core.annotations.series import Series
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import corners, is_covered, texts
from tracker_core.formats.frame_rule import FrameRule
from tracker_core.formats.gathering import Gatherer, hide
from tracker_core.formats.sequence_labels import (
    ONE_BASED,
    START_SUFFIX,
    declared_start,
    read_labels,
    unread_sidecars,
)
from tracker_core.wording import counted

_PATTERNS = (
    "groundtruth*.txt",
    "*_gt.txt",
    "tracks/[!.]*.txt",
    "annotations/[!.]*.rect",
    "anno/UAV*/[!.]*.txt",
    "[!.]*/groundtruth*.txt",
)


def sequence_files(path: Path) -> list[Path]:
    """A file; or those of a sequence's folder, or of a set whose sequences are all on one clip."""
    if not path.is_dir():
        return [path]
    return next(filter(None, (natsorted(path.glob(pattern)) for pattern in _PATTERNS)), [])


def add_series(gatherer: Gatherer, number: int, series: Series, first: int = 0, label: str = "") -> None:
    """Absent frames before the first box and after the last are no part of the track."""
    boxed = np.flatnonzero(series.has_box)
    rows = gatherer.rows(boxed + first, series.boxes[boxed])
    outlines = [series.polygons[row] for row in boxed.tolist()] if series.polygons else []
    if quadrangles := [row for row, points in enumerate(outlines) if points is not None and len(points) == 4]:
        rows[quadrangles] = gatherer.polygon_rows(
            rows["frame"][quadrangles], np.array([outlines[row] for row in quadrangles])
        )
    others = sum(points is not None for points in outlines) - len(quadrangles)
    gatherer.count(others, "polygon", "took the upright boxes that enclose {}")
    hide(rows, series.hidden[boxed])
    gatherer.add(number, rows, label)


def read(source: Source, layout: str) -> Imported:
    if not (files := sequence_files(source.path)):
        raise WakelineError(f"{source.path}: holds no file of {layout} labels")
    gatherer = Gatherer(source.path)
    frames = 0
    for number, file in zip(_ids(files), files, strict=True):
        series, codes, notes = read_labels(file, layout)
        first = _first_line_frame(file, len(series), source, gatherer.notes)
        add_series(gatherer, number, series, first)
        gatherer.notes += [note.removeprefix(f"{source.path}: ") for note in notes]
        gatherer.count(int((codes > 0).sum()), "line", "found no box on {} for a tracker's start or failure")
        gatherer.skip(*unread_sidecars(file))
        frames = max(frames, first + len(series))
    gatherer.place(FrameRule(source, gatherer.notes).of_numbers)
    return Imported(gatherer.tracks(), gatherer.notes, frames=frames)


def _first_line_frame(file: Path, lines: int, source: Source, notes: list[str]) -> int:
    """The frame of a file's first line, where its sequence covers only a part of the clip."""
    if source.first_frame is not None or (source.clip and len(source.clip) == lines):
        return 0
    first = declared_start(file)
    if source.clip and (first is None or first + lines > len(source.clip)):
        notes.append(
            f"{file.name} has {counted(lines, 'line')} for {counted(len(source.clip), 'frame')}, "
            "and was laid from frame 0"
        )
        return 0
    if first:
        notes.append(f"{file.name} begins on frame {first:,} of the clip that it was cut from")
    return first or 0


def _ids(files: list[Path]) -> list[int]:
    """From names such as `ship.7.txt` and `ship-7/groundtruth.txt`, if all have their own; else from 1."""
    names = (
        file.stem if "." in file.stem or "groundtruth" not in file.stem else file.absolute().parent.name
        for file in files
    )
    numbers = [int(found[1]) for name in names if (found := re.search(r"[.-]([0-9]{1,9})$", name))]
    return numbers if len(set(numbers)) == len(files) else list(range(1, len(files) + 1))


class _Flavour(NamedTuple):
    """In its paths, `{}` stands for the sequence's name."""

    layout: str
    labels: str
    pictures: str
    digits: int
    absent: str
    sidecars: Callable[[np.ndarray], dict[str, Iterable[str]]] | None = None
    holds: Holds = Holds.NOTHING


def _flags(values: np.ndarray, mark: str = "\n") -> list[str]:
    return [mark.join(map(str, values.astype(int).tolist())) + "\n"]


def _got10k(rows: np.ndarray) -> dict[str, Iterable[str]]:
    hidden = ~has_box(rows) | is_covered(rows)
    labels = {"absence": ~has_box(rows), "cover": 8 * ~hidden, "cut_by_image": 0 * hidden}
    return {"{}/meta_info.ini": ["[METAINFO]\nobject_class: object\n"]} | {
        f"{{}}/{k}.label": _flags(v) for k, v in labels.items()
    }


def _lasot(rows: np.ndarray) -> dict[str, Iterable[str]]:
    return {
        "{}/full_occlusion.txt": _flags(is_covered(rows), ","),
        "{}/out_of_view.txt": _flags(~has_box(rows), ","),
    }


def _sv248s(rows: np.ndarray) -> dict[str, Iterable[str]]:
    return {"annotations/{}.state": _flags(np.where(has_box(rows), 2 * is_covered(rows), 1))}


_ZEROS = "0,0,0,0"
_FLAVOURS = {
    "otb": _Flavour("OTB", "{}/groundtruth_rect.txt", "{}/img", 4, _ZEROS),
    "uav123": _Flavour("UAV123", "anno/UAV123/{}.txt", "data_seq/UAV123/{}", 6, "NaN,NaN,NaN,NaN"),
    "got10k": _Flavour("GOT-10k", "{}/groundtruth.txt", "{}", 8, _ZEROS, _got10k, Holds.HIDING),
    "lasot": _Flavour("LaSOT", "{}/groundtruth.txt", "{}/img", 8, _ZEROS, _lasot, Holds.HIDING),
    "satsot": _Flavour("SatSOT", "{}/groundtruth.txt", "{}/img", 4, "none"),
    "sv248s": _Flavour("SV248S", "annotations/{}.rect", "sequences/{}", 6, _ZEROS, _sv248s, Holds.HIDING),
    "ootb": _Flavour("OOTB", "{}/groundtruth.txt", "{}/img", 4, f"{_ZEROS},{_ZEROS}", holds=Holds.ROTATION),
    "vot": _Flavour("VOT", "{}/groundtruth.txt", "{}", 8, "NaN,NaN,NaN,NaN", holds=Holds.ROTATION),
}
NAME_OF_LAYOUT = {flavour.layout: name for name, flavour in _FLAVOURS.items()}


def write(outgoing: Outgoing, flavour: _Flavour) -> Layout:
    """A toolkit starts its tracker on the first line, so with frames a sequence begins at its first box."""
    main, sidecars, pictures, names = {}, dict[str, Iterable[str]](), list[tuple[str, int]](), []
    suffix, is_cut = Path(outgoing.frame_names[0]).suffix, False
    for track in outgoing.tracks:
        names.append(name := f"{outgoing.name}-{track.id}")
        rows = _every_frame(track, outgoing)
        is_cut |= len(rows) < outgoing.project.clip.frames
        labels = flavour.labels.replace("{}", name)
        main[labels] = _text(rows, flavour)
        if first := rows["frame"][0]:
            sidecars[labels + START_SUFFIX] = [f"{first}\n"]
        sidecars |= {
            path.replace("{}", name): text for path, text in (flavour.sidecars or _none)(rows).items()
        }
        if outgoing.with_frames:
            folder = flavour.pictures.replace("{}", name)
            pictures += [
                (f"{folder}/{n:0{flavour.digits}}{suffix}", frame)
                for n, frame in enumerate(rows["frame"].tolist(), 1)
            ]
    if flavour.layout in ("GOT-10k", "VOT"):
        sidecars["list.txt"] = [f"{name}\n" for name in names]
    notes = ["each sequence runs from its track's first box to its last"] if is_cut else []
    return Layout(main, sidecars, pictures, notes)


def _none(_: np.ndarray) -> dict[str, Iterable[str]]:
    return {}


def _every_frame(track: Track, outgoing: Outgoing) -> np.ndarray:
    boxed = track.rows[has_box(track.rows)]
    frames = (
        range(boxed["frame"][0], boxed["frame"][-1] + 1)
        if outgoing.with_frames
        else range(outgoing.project.clip.frames)
    )
    rows = new_rows(np.arange(frames.start, frames.stop))
    rows[boxed["frame"] - frames.start] = boxed
    return rows


def _text(rows: np.ndarray, flavour: _Flavour) -> Iterable[str]:
    as_polygons = flavour.layout == "OOTB" or (flavour.layout == "VOT" and is_rotated(rows).any())
    values = corners(rows[has_box(rows)]) if as_polygons else rows["box"][has_box(rows)]
    absent = ",".join([flavour.absent] * 2) if as_polygons and flavour.layout == "VOT" else flavour.absent
    lines = np.full(len(rows), absent, object)
    lines[has_box(rows)] = texts(",".join(["%n"] * values.shape[1]), values)
    yield "\n".join(lines.tolist()) + "\n"


FORMATS = [
    Format(
        name,
        each.layout,
        ".rect" if name == "sv248s" else ".txt",
        each.holds,
        partial(read, layout=each.layout),
        partial(write, flavour=each),
        int(each.layout in ONE_BASED),
        origin_is_sure=False,
        needs_folder=Holds.HIDING,
    )
    for name, each in _FLAVOURS.items()
]
