"""Attributes that a file gives box by box. A track keeps those that are the same all along it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

Columns = Mapping[str, Sequence[str]]
"""By attribute, a value for each of some boxes, which is empty where a box has none."""
FALSE_FLAG = "\0"
"""The value of a flag that is not set. It differs from every other value, and no track keeps it."""


class BoxAttributes:
    def __init__(self) -> None:
        self._blocks: dict[str, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)
        self._codes: dict[str, int] = {"": 0}

    def add(self, first_row: int, columns: Columns) -> None:
        for name, values in columns.items():
            for value in set(values):
                self._codes.setdefault(value, len(self._codes))
            codes = np.fromiter(map(self._codes.__getitem__, values), np.int64, len(values))
            given = np.flatnonzero(codes)
            self._blocks[name].append((first_row + given, codes[given]))

    def by_track(self, ids: np.ndarray, counts: np.ndarray) -> tuple[dict[int, dict[str, str]], list[str]]:
        """Each track's attributes, and the names of those that change along some track.

        `ids` has each row's track, and `counts` says which rows are to be looked at.
        """
        values = list(self._codes)
        attributes: dict[int, dict[str, str]] = defaultdict(dict)
        changing = []
        for name, blocks in self._blocks.items():
            rows, codes = map(np.concatenate, zip(*blocks, strict=True))
            pairs = set(zip(ids[rows][counts[rows]].tolist(), codes[counts[rows]].tolist(), strict=True))
            codes_of_track = defaultdict(list)
            for number, code in pairs:
                codes_of_track[number].append(code)
            for number, own in codes_of_track.items():
                if len(own) == 1 and values[own[0]] != FALSE_FLAG:
                    attributes[number][name] = values[own[0]]
            if len(pairs) > len(codes_of_track):
                changing.append(name)
        return attributes, changing


def columns_of(boxes: Sequence[Mapping[str, object]], but: Collection[str] = ()) -> dict[str, Sequence[str]]:
    """From each box's attributes by name."""
    names = sorted(set[str]().union(*boxes).difference(but))
    return {name: [as_text(box.get(name)) for box in boxes] for name in names}


def as_text(value: object) -> str:
    """A value from JSON, as an attribute's."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else str(value)
