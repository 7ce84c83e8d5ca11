"""Our CSV: a header, then a row for each track and frame of its span."""

import csv
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker_core.analysis.survey import Survey
from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import Flag, has, has_box, is_rotated, new_rows
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.formats.cells import MOST_TITLE_LINES, Cells, blocks
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import lines, state_names, texts
from tracker_core.formats.frame_rule import FrameRule
from tracker_core.formats.gathering import Gatherer
from tracker_core.formats.label_folders import one_file
from tracker_core.formats.text import csv_cell, read_start, read_text, uninert
from tracker_core.geometry import Floats
from tracker_core.tracking.results import State

_COLUMNS = ["track", "frame", "x", "y", "w", "h", "score", "state", "label", "time_s"]
_NEEDED = _COLUMNS[1:6]
_MEASURES = ["speed_mps", "course_deg"]
_PLACE, _MARGINS = ["lon", "lat"], ["speed_ci95_mps", "course_ci95_deg"]
_ROTATION = ["rotated_w", "rotated_h", "angle_deg"]
_READ_COLUMNS = [*_COLUMNS, *_ROTATION, "doubtful", "visibility", "reviewed"]
_ATTRIBUTE = "attribute:"
_VISIBILITY = {"": 0, "hidden": Flag.HIDDEN.value, "outside": Flag.OUTSIDE.value}
_STATES = {"": State.TRACKED} | {str(state): state for state in State}
_TRUTHS = {"": 0, "0": 0, "1": 1, "false": 0, "true": 1, "no": 0, "yes": 1}


def write(outgoing: Outgoing) -> Layout:
    pictures = ((f"img/{name}", frame) for frame, name in enumerate(outgoing.frame_names))
    return Layout(
        {f"{outgoing.name}.csv": _text(outgoing.project, outgoing.survey)},
        {},
        pictures,
        _notes_on_measures(outgoing.survey),
    )


def _notes_on_measures(survey: Survey) -> list[str]:
    """Which rate and scale lie behind the speeds."""
    measures = _measures(survey)
    basis = survey.scale.notes if _MEASURES[0] in measures else []
    return [*survey.notes, *basis] if measures else []


def _measures(survey: Survey) -> list[str]:
    """The columns that its scale allows."""
    scale = survey.scale
    return _MEASURES * bool(scale.is_metric and scale.rate) + _PLACE * scale.has_place


def _text(project: Project, survey: Survey) -> Iterator[str]:
    """The columns after `doubtful` are there only if some track needs them."""
    tracks = list(project.tracks.values())
    rotates = any(is_rotated(track.rows).any() for track in tracks)
    hides = any(has(track.rows, Flag.HIDDEN | Flag.OUTSIDE).any() for track in tracks)
    reviews, names = any(t.reviewed for t in tracks), sorted({name for t in tracks for name in t.attributes})
    header = [
        *_COLUMNS,
        *(measures := _measures(survey)),
        "doubtful",
        *(margins := _MARGINS * (_MEASURES[0] in measures)),
        *_ROTATION * rotates,
        *["visibility"] * hides,
    ]
    yield (
        ",".join([*header, *["reviewed"] * reviews, *(csv_cell(_ATTRIBUTE + name) for name in names)]) + "\n"
    )
    times = np.char.rstrip(np.char.rstrip(texts("%n", project.times(), places=6).astype(str), "0"), ".")
    for track in tracks:
        gaps = new_rows(np.setdiff1d(track.span, track.rows["frame"], assume_unique=True))
        gaps["flags"] = Flag.DOUBTFUL
        whole = track.overlaid(gaps) if len(gaps) else track
        rows, fixed = (
            whole.rows,
            [str(int(track.reviewed))] * reviews + [csv_cell(track.attributes.get(n, "")) for n in names],
        )
        columns = [_blank_unless(has_box(rows), rows["box"]), rows["score"], state_names(rows)]
        columns += [
            np.full(len(rows), csv_cell(track.label), object),
            np.where(times[rows["frame"]] == "nan", "", times[rows["frame"]]),
        ]
        measured = _measured(survey, track.id, rows) if measures else {}
        columns += [measured[name] for name in measures]
        columns += [(whole.doubtful & (not track.reviewed)).astype(int)]
        columns += [measured[name] for name in margins]
        columns += [_blank_unless(is_rotated(rows), rows["rotated"])] if rotates else []
        columns += [
            np.where(has(rows, Flag.OUTSIDE), "outside", np.where(has(rows, Flag.HIDDEN), "hidden", ""))
        ] * hides
        columns += [np.full(len(rows), ",".join(fixed), object)] if fixed else []
        yield from lines(f"{track.id},%d,%s,%n" + ",%s" * (len(columns) - 2) + "\n", rows["frame"], *columns)


def _blank_unless(wanted: np.ndarray, values: Floats) -> np.ndarray:
    cells = np.full(len(values), "," * (values.shape[1] - 1), object)
    cells[wanted] = texts(",".join(["%n"] * values.shape[1]), values[wanted])
    return cells


def _measured(survey: Survey, number: int, rows: np.ndarray) -> dict[str, np.ndarray]:
    found = survey.of(survey.project.tracks[number])
    values = [
        found.speeds.round(2),
        found.courses.round(1) % 360,
        found.speed_margins,
        found.course_margins.round(1),
    ]
    columns = dict(zip(_MEASURES + _MARGINS, values, strict=True))
    if survey.scale.has_place and survey.scale.georeference:
        columns |= dict(zip(_PLACE, survey.scale.georeference.lon_lat(found.places).T, strict=True))
    at, cells = found.frames.searchsorted(rows["frame"]).clip(max=len(found.frames) - 1), {}
    for name, own in columns.items():
        written = texts("%n", own[at], places=7 if name in _PLACE else 3)
        cells[name] = np.where(has_box(rows) & np.isfinite(own[at]), written, "")
    return cells


def read(source: Source) -> Imported:
    """The columns may come in any order, and only `frame,x,y,w,h` are needed."""
    notes: list[str] = []
    path = one_file(source, ["[!.]*.csv"], notes)
    text = read_text(path)
    if (header := _find_header(text)) is None:
        raise WakelineError(f"{path}: has no header with the columns {','.join(_NEEDED)}")
    keys = [_key_of(name) for name in header.names]
    place = {key: column for column, key in enumerate(keys)}
    gatherer = Gatherer(path)
    gatherer.notes += notes
    attribute_columns = {
        name[len(_ATTRIBUTE) :]: column
        for column, name in enumerate(header.names)
        if name.lower().startswith(_ATTRIBUTE)
    }
    repeated = [key for key in _READ_COLUMNS if keys.count(key) > 1]
    repeated += [
        name for name in header.names if name.startswith(_ATTRIBUTE) and header.names.count(name) > 1
    ]
    if repeated:
        raise WakelineError(f"{path}: has two columns called {repeated[0]!r}")
    reviewed: set[int] = set()
    times: dict[int, float] = {}
    for cells in blocks(path, text, header.mark, header.last_line, [name.lower() for name in header.names]):
        ids = cells.whole_numbers(place.get("track"), "track", 1)
        rows = _rows(cells, place, gatherer)
        attributes = {name: _texts(cells, column) for name, column in attribute_columns.items()}
        gatherer.add(ids, rows, _texts(cells, place.get("label")), cells.lines, attributes)
        reviewed.update(ids[_coded(cells, place, "reviewed", _TRUTHS) > 0].tolist())
        seconds = cells.numbers(place.get("time_s"), "time_s", math.nan)
        timed = np.isfinite(seconds)
        times.update(zip(rows["frame"][timed].tolist(), seconds[timed].tolist(), strict=True))
        if any(any(map(str.strip, cells.text(column))) for column in _untitled(keys, cells.width)):
            gatherer.skip("cells in columns that have no name")
    unread = [key for key in keys if key and key not in _READ_COLUMNS and not key.startswith(_ATTRIBUTE)]
    if not place.keys() >= set(_ROTATION):
        unread += [key for key in _ROTATION if key in place]
    gatherer.skip(*(f"the column {key}" for key in unread))
    rule = FrameRule(source, gatherer.notes)
    gatherer.place(rule.of_numbers)
    times = dict(zip(rule.of_numbers(np.array(list(times), int)).tolist(), times.values(), strict=True))
    tracks = {
        number: replace(track, reviewed=number in reviewed) for number, track in gatherer.tracks().items()
    }
    return Imported(tracks, gatherer.notes, times=times)


def read_csv(path: Path) -> dict[int, Track]:
    return read(Source(path)).tracks


def is_our_csv(path: Path) -> bool:
    return _find_header(read_start(path)) is not None


class _Header(NamedTuple):
    names: list[str]
    mark: str
    """The separator."""
    last_line: int
    """Counted from 1. A name in quotes may hold line breaks."""


def _find_header(text: str) -> _Header | None:
    """Spreadsheets put titles above it."""
    stream = io.StringIO(text)
    for position in range(MOST_TITLE_LINES):
        start = stream.tell()
        line = stream.readline()
        for mark in (mark for mark in ",;\t|" if mark in line):
            stream.seek(start)
            reader = csv.reader(stream, delimiter=mark, skipinitialspace=True)
            with suppress(csv.Error):
                names = [name.strip().lstrip("# ") for name in next(reader)]
                if set(_NEEDED) <= {name.lower() for name in names}:
                    return _Header(names, mark, position + reader.line_num)
        stream.seek(start + len(line))
    return None


def _key_of(name: str) -> str:
    """A column's name as we write it, for `Time (s)` or `TIME S` too."""
    lower = name.lower()
    return lower if lower.startswith(_ATTRIBUTE) else re.sub(r"[\W_]+", "_", lower).strip("_")


def _untitled(keys: list[str], width: int) -> list[int]:
    return [column for column in range(width) if column >= len(keys) or not keys[column]]


def _texts(cells: Cells, column: int | None) -> list[str]:
    plain = {cell: uninert(cell.strip()) for cell in set(cells.text(column))}
    return [plain[cell] for cell in cells.text(column)]


def _rows(cells: Cells, place: dict[str, int], gatherer: Gatherer) -> np.ndarray:
    def optional(names: list[str], needed: np.ndarray | bool) -> Floats:
        """All of the columns, or none."""
        values = np.column_stack([cells.numbers(place.get(name), name, math.nan) for name in names])
        for name, own in zip(names, values.T, strict=True):
            cells.check(~(np.isnan(own) & np.isfinite(values).any(axis=1) & needed), place.get(name), name)
        return values

    states = _coded(cells, place, "state", _STATES)
    boxes = optional(_NEEDED[1:], states != State.LOST)
    rows = gatherer.rows(cells.whole_numbers(place["frame"], "frame"), boxes)
    rows["state"], rows["box"][states == State.LOST] = states, np.nan
    rows["score"] = cells.numbers(place.get("score"), "score", 1).clip(-1e9, 1e9)
    rows["flags"] = _coded(cells, place, "doubtful", _TRUTHS) * Flag.DOUBTFUL | _coded(
        cells, place, "visibility", _VISIBILITY
    )
    if place.keys() >= set(_ROTATION):
        rows["rotated"] = optional(_ROTATION, True).clip(-1e9, 1e9)
    return rows


def _coded(
    cells: Cells, place: dict[str, int], name: str, codes: dict[str, int] | dict[str, State]
) -> np.ndarray:
    words = cells.text(place.get(name))
    known = {word: codes.get(word.strip().lower().removesuffix(".0"), -1) for word in set(words)}
    values = np.fromiter(map(known.__getitem__, words), int, len(words))
    if (values < 0).any():
        row = int(values.argmin())
        cells.refuse(row, f"{name} is {words[row][:40]!r}, which is none of {', '.join(filter(None, codes))}")
    return values


_HOLDS = ~(Holds.CLASS_NUMBERS | Holds.CALIBRATION | Holds.GSD)
FORMAT = Format("csv", "Wakeline CSV", ".csv", _HOLDS, read, write)
