"""Our CSV: a header, then a row for each track and frame of its span."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from tracker_core.analysis.survey import Survey
from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import Flag, has, has_box, is_rotated, new_rows
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.formats.cells import Cells, blocks
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import lines, state_names, texts
from tracker_core.formats.gathering import Gatherer
from tracker_core.formats.text import csv_cell, read_start, read_text, table_in, uninert
from tracker_core.geometry import Floats
from tracker_core.tracking.results import State

_COLUMNS = ["track", "frame", "x", "y", "w", "h", "score", "state", "label", "time_s"]
_NEEDED = _COLUMNS[1:6]
_MEASURES = ["speed_mps", "course_deg"]
_PLACE, _MARGINS = ["lon", "lat"], ["speed_ci95_mps", "course_ci95_deg"]
_ROTATION = ["rotated_w", "rotated_h", "angle_deg"]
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
        outgoing.survey.notes if _measures(outgoing.survey) else [],
    )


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
    text = read_text(path := table_in(source.path))
    if (found := _find_header(path, text)) is None:
        raise WakelineError(f"{path}: has no header with the columns {','.join(_NEEDED)}")
    start, mark, names = found
    header = [name.lower() for name in names]
    place, gatherer = {name: column for column, name in enumerate(header)}, Gatherer(path)
    if twice := next((name for name in _COLUMNS if header.count(name) > 1), None):
        raise WakelineError(f"{path}: has two columns called {twice}")
    reviewed, times = set[int](), dict[int, float]()
    for cells in blocks(path, text, mark, start, header):
        ids, rows = cells.whole_numbers(place.get("track"), "track", 1), _rows(cells, place, gatherer)
        gatherer.add(ids, rows, list(map(uninert, cells.text(place.get("label")))), cells.lines)
        reviewed |= set(ids[_coded(cells, place, "reviewed", _TRUTHS) > 0].tolist())
        times |= dict(
            zip(
                rows["frame"].tolist(),
                cells.numbers(place.get("time_s"), "time_s", math.nan).tolist(),
                strict=True,
            )
        )
        for column, name in enumerate(names):
            if name.lower().startswith(_ATTRIBUTE):
                for number, value in dict.fromkeys(zip(ids.tolist(), cells.text(column), strict=True)):
                    if value.strip():
                        gatherer.attributes.setdefault(number, {})[name[len(_ATTRIBUTE) :]] = uninert(
                            value.strip()
                        )
    tracks = {n: replace(track, reviewed=n in reviewed) for n, track in gatherer.tracks().items()}
    known = {*_COLUMNS, *_ROTATION, "doubtful", "visibility", "reviewed", ""}
    if unread := [name for name in header if name not in known and not name.startswith(_ATTRIBUTE)]:
        gatherer.notes.append(f"these columns were not read: {', '.join(unread)[:200]}")
    return Imported(tracks, gatherer.notes, times=_all_times(times))


def read_csv(path: Path) -> dict[int, Track]:
    return read(Source(path)).tracks


def is_our_csv(path: Path) -> bool:
    return _find_header(path, read_start(path)) is not None


def _find_header(path: Path, text: str) -> tuple[int, str, list[str]] | None:
    """Its line, the separator and the columns. Spreadsheets put titles above it."""
    for position, line in enumerate(islice(io.StringIO(text), 20)):
        for mark in ",;\t|":
            if set(_NEEDED) <= {cell.strip(' "\n').lower() for cell in line.split(mark)}:
                cells = next(blocks(path, line.lstrip("# "), mark)).rows[0]
                return position + 1, mark, [cell.strip() for cell in cells]
    return None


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


def _all_times(times: dict[int, float]) -> tuple[float, ...]:
    """For every frame up to the last, from those that have a row."""
    frames, seconds = np.array(sorted(({0: 0.0} | {n: t for n, t in times.items() if t > 0}).items())).T
    return tuple(np.interp(range(max(times) + 1), frames, seconds).tolist()) if len(frames) > 1 else ()


FORMAT = Format("csv", "Wakeline CSV", ".csv", ~Holds(0), read, write)
