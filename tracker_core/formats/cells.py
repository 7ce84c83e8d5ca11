"""Rows of text cells, turned into columns of numbers a block at a time."""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NoReturn

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats.text import is_comment, read_text
from tracker_core.geometry import Floats

_BLOCK_ROWS = 20_000
MOST_TITLE_LINES = 20
DOTA_HEADERS = "imagesource:", "gsd:"
_STARTS_WITH_A_NUMBER = re.compile(
    r"""\s*["']?[-+−]?\.?\d[\d.e+-]*["']?(\s*[,;|\t]|\s+[-+−"'.\d]|,\d)""", re.I
)
_ROW_WITH_A_BAD_START = re.compile(r"[^,;\t|]*([,;\t|] *-?\d[\d.]*){5}")
"""It must not pass for a title."""


class Cells:
    """A block of rows. `mark` is their separator, and `lines` their line numbers, for messages."""

    def __init__(self, path: Path, rows: list[list[str]], lines: list[int], mark: str) -> None:
        self.path = path
        self.rows = rows
        self.mark = mark
        self._lines = lines
        self._columns = list(zip_longest(*rows, fillvalue=""))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        """The number of columns, without empty ones at the end."""
        width = len(self._columns)
        while width and not any(map(str.strip, self._columns[width - 1])):
            width -= 1
        return width

    def by_width(self) -> Iterator["Cells"]:
        """Blocks in which every row has the same number of cells."""
        positions: dict[int, list[int]] = defaultdict(list)
        for position, row in enumerate(self.rows):
            width = len(row)
            while not row[width - 1].strip():
                width -= 1
            positions[width].append(position)
        if len(positions) == 1:
            yield self
            return
        for own in positions.values():
            yield Cells(self.path, [self.rows[n] for n in own], [self._lines[n] for n in own], self.mark)

    def text(self, column: int | None) -> Sequence[str]:
        return (
            self._columns[column] if column is not None and column < len(self._columns) else [""] * len(self)
        )

    def numbers(self, column: int | None, name: str, default: float | None = None) -> Floats:
        """An empty cell is refused, unless there is a default."""
        cells = self.text(column)
        try:
            values = np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            values = np.array([self._number(cell, default) for cell in cells])
            self.check(~np.isinf(values), column, name)
        else:
            self.check(np.isfinite(values), column, name)
        return values

    def whole_numbers(self, column: int | None, name: str, default: float | None = None) -> np.ndarray:
        values = self.numbers(column, name, default)
        self.check((values % 1 == 0) & (np.abs(values) < 2**53), column, name)
        return values.astype(np.int64)

    def block(self, first: int, names: str) -> Floats:
        return np.column_stack(
            [self.numbers(column, name) for column, name in enumerate(names.split(), first)]
        )

    def check(self, is_good: np.ndarray, column: int | None, name: str) -> None:
        if not is_good.all():
            row = int(is_good.argmin())
            self.refuse(
                row, f"{name} is {self.text(column)[row].strip()[:40]!r}, which is not a usable number"
            )

    def refuse(self, row: int, cause: str) -> NoReturn:
        raise WakelineError(f"{self.path}: line {self._lines[row]}: {cause}")

    @property
    def lines(self) -> np.ndarray:
        return np.array(self._lines)

    def _number(self, cell: str, default: float | None) -> float:
        """Infinite for a bad cell. Where commas do not part the cells, one is a decimal mark."""
        if not (cell := cell.strip().strip("'")):
            return math.inf if default is None else default
        try:
            value = float(cell.replace("−", "-").replace(",", "." if self.mark != "," else ","))
        except ValueError:
            return math.inf
        return math.inf if math.isnan(value) else value


def blocks(
    path: Path, text: str, mark: str, first_line: int = 0, header: Sequence[str] = ()
) -> Iterator[Cells]:
    """From a line on, without empty rows, comments and repeats of the header."""
    stream = io.StringIO(text)
    for _ in range(first_line):
        stream.readline()
    reader = csv.reader(
        (line.strip() + "\n" for line in stream) if mark == " " else stream,
        delimiter=mark,
        skipinitialspace=True,
    )
    rows: list[list[str]] = []
    lines: list[int] = []
    try:
        for row in reader:
            if row and not row[0].isdigit() and (is_comment(row[0]) or _is_idle(row, header)):
                continue
            if row:
                rows.append(row)
                lines.append(first_line + reader.line_num)
            if len(rows) == _BLOCK_ROWS:
                yield Cells(path, rows, lines, mark)
                rows, lines = [], []
    except csv.Error as error:
        raise WakelineError(f"{path}: line {first_line + reader.line_num}: {error}") from None
    if rows:
        yield Cells(path, rows, lines, mark)


def numeric_blocks(path: Path, titles: list[str], text: str | None = None) -> Iterator[Cells]:
    """Of a file whose rows begin with a number. Titles and a header above them are appended to `titles`."""
    text = read_text(path) if text is None else text
    for number, line in enumerate(io.StringIO(text)):
        if _STARTS_WITH_A_NUMBER.match(line) or (_ROW_WITH_A_BAD_START.match(line) and not is_comment(line)):
            mark = line[: _first_mark(line) + 1][-1:]
            mark = mark if mark and mark in ",;\t|" else " "
            header = [cell.strip().lower() for cell in titles[-1].split(mark)] if titles else []
            yield from blocks(path, text, mark, number, header)
            return
        if line.strip(" ,;\t\n") and not is_comment(line):
            titles.append(line.strip())
        if len(titles) > MOST_TITLE_LINES:
            break
    if not all(title.startswith(DOTA_HEADERS) for title in titles):
        raise WakelineError(f"{path}: has no rows of numbers: it begins with {titles[0][:40]!r}")


def _first_mark(line: str) -> int:
    """Where the separator first stands. A comma is one only in a line whose numbers nothing else parts."""
    for pattern in (r"""(?<=[\d"' ])[;\t|]""", r"(?<=\d) (?=-?\d+(,\d+)? +-?\d)", ","):
        if found := re.search(pattern, line.rstrip()[:24]):
            return found.start()
    return -1


def _is_idle(row: list[str], header: Sequence[str]) -> bool:
    cells = [cell.strip().lower() for cell in row]
    return not any(cells) or cells == header
