"""The single-target benchmarks' text: a line a frame, holding a box, a polygon or a mark of absence."""

import math
import re
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker_core.annotations.series import Series
from tracker_core.errors import WakelineError
from tracker_core.formats.cells import MOST_TITLE_LINES
from tracker_core.formats.column_names import check_box_header, titles_note
from tracker_core.formats.text import NUMBER, decimal, fields, is_comment, read_lines
from tracker_core.geometry import Floats
from tracker_core.media.clip import check_length
from tracker_core.wording import counted

_NOT_A_TITLE = re.compile(
    r"none|nan|skip|n/?a|null|lost|absent|hidden|occluded|missing|unknown|m\d+|#.*|\W*", re.IGNORECASE
)
"""A first cell that may stand for a frame. Passing over it would move every later box."""
_PLAIN = re.compile(r"(?:-?[0-9]{1,9}+(?:\.[0-9]++)?+(?:,(?!$)|$))++")
_ABSENT = "0,0,0,0"


class Code(IntEnum):
    """The lone numbers in VOT's result files."""

    NONE = -1
    SKIPPED = 0
    STARTED = 1
    FAILED = 2


class BoxLines(NamedTuple):
    series: Series
    """With the numbers as they stand, whatever their origin. A polygon's box is the one that encloses it."""
    codes: np.ndarray
    notes: list[str]


def read_box_lines(path: Path) -> BoxLines:
    lines = [(n, line) for n, line in enumerate(read_lines(path), 1) if not is_comment(line)]
    while lines and not fields(lines[-1][1]):  # Spreadsheets leave rows of bare separators.
        lines.pop()
    check_length(path, len(lines))
    titles = _take_titles(lines)
    is_cornered = check_box_header(path, titles)
    series, codes = Series.blank(len(lines)), np.full(len(lines), Code.NONE)
    polygons: list[Floats | None] = [None] * len(lines)
    sizeless = []
    unread = list(enumerate(lines)) if is_cornered else _not_plain(lines, series, polygons)
    for row, (number, line) in unread:
        try:
            values = _values(line)
        except ValueError as error:
            raise WakelineError(f"{path}: line {number}: {error}") from None
        if values is None:
            continue
        if len(values) == 1:
            codes[row] = values[0]
            continue
        if len(values) == 4 and is_cornered:
            values = [*values[:2], values[2] - values[0], values[3] - values[1]]
        if len(values) > 4:
            corners = polygons[row] = np.reshape(values, (-1, 2))
            values = [*corners.min(axis=0), *np.ptp(corners, axis=0)]
        if values and min(values[2:]) > 0:
            series.boxes[row] = values
        else:
            series.hidden[row], polygons[row] = True, None
            sizeless += [number] if any(values) else []
    notes = [f"{path}: {note}" for note in titles_note(titles)]
    if sizeless:
        boxes = counted(len(sizeless), "box")
        notes.append(f"{path}: took {boxes} with no area as absent, first on line {sizeless[0]}")
    outlined = any(polygon is not None for polygon in polygons)
    return BoxLines(Series(series.boxes, series.hidden, None, polygons if outlined else None), codes, notes)


def box_lines(boxes: Floats, origin: int, codes: np.ndarray | None = None) -> str:
    rows = (boxes + np.array([origin, origin, 0, 0])).tolist()
    lines = [_ABSENT if math.isnan(row[0]) else ",".join(map(decimal, row)) for row in rows]
    if codes is not None:
        lines = [line if code == Code.NONE else str(code) for line, code in zip(lines, codes, strict=True)]
    return "".join(f"{line}\n" for line in lines)


def _take_titles(lines: list[tuple[int, str]]) -> list[str]:
    """Remove the titles and the header from the start of the lines, with blank lines among them."""
    titles: list[str] = []
    taken = 0
    for _, line in lines[:MOST_TITLE_LINES]:
        words = fields(line)
        numbers = [word for word in words if NUMBER.fullmatch(word)]
        if words and (2 * len(numbers) > len(words) or _NOT_A_TITLE.fullmatch(words[0])):
            break
        if words:
            titles.append(line.strip())
        taken += 1
    if not titles or taken == len(lines):
        return []
    del lines[:taken]
    return titles


def _not_plain(
    lines: list[tuple[int, str]], series: Series, polygons: list[Floats | None]
) -> list[tuple[int, tuple[int, str]]]:
    """Fills in the lines that are just four or eight numbers, all at once. Returns the others, with their
    rows."""
    counts = np.array([line.count(",") + 1 if _PLAIN.fullmatch(line) else 0 for _, line in lines], int)
    for count in (4, 8):
        if rows := np.flatnonzero(counts == count).tolist():
            points = np.loadtxt([lines[row][1] for row in rows], delimiter=",").reshape(len(rows), -1, 2)
            series.boxes[rows] = (
                points.reshape(-1, 4)
                if count == 4
                else np.hstack([points.min(axis=1), np.ptp(points, axis=1)])
            )
            for row, corners in zip(rows, points, strict=True) if count == 8 else ():
                polygons[row] = corners
    is_done = (series.boxes[:, 2:] > 0).all(axis=1)
    series.boxes[~is_done] = np.nan
    return [(row, lines[row]) for row in np.flatnonzero(~is_done).tolist()]


def _values(line: str) -> list[float] | None:
    """Empty for an absent target, and None for a frame with no label."""
    words = [word.lower() for word in fields(line)]
    if not words:
        raise ValueError("is empty, and each line is a frame: delete it, or write `none` for a hidden target")
    if words == ["skip"]:
        return None
    if set(words) <= {"none", "nan"}:
        return []
    try:
        values = [float(word.replace("−", "-")) for word in words]
    except ValueError:
        raise ValueError(f"{line.strip()[:60]!r} is not x,y,w,h, a polygon, `none` or `skip`") from None
    if any(map(math.isnan, values)):
        return []
    is_region = len(values) >= 4 and len(values) % 2 == 0
    if not all(map(math.isfinite, values)) or not (is_region or values in ([0], [1], [2])):
        raise ValueError(f"{line.strip()[:60]!r} is not four finite numbers x,y,w,h, or a polygon's corners")
    return values
