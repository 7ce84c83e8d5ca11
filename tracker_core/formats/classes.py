"""The numbers that classes have in formats that number them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tracker_core.annotations.project import Project
from tracker_core.annotations.track import Track
from tracker_core.formats.flat import UNLABELLED, Flat

_LONGEST_LIST = 10_000
"""Of names, where a class's number is its place in a list."""


class ClassNumbers(NamedTuple):
    numbers: dict[str, int]
    """By name, in rising order."""
    notes: list[str]

    @classmethod
    def of(cls, project: Project, first: int, *, as_list: bool = True) -> "ClassNumbers":
        """For a format that counts from `first`. Imported classes keep their numbers, and others follow.

        A class that is called by a number has that number. `as_list` is for a format that lists the names
        in order, and so has no number below `first`.
        """
        labels = sorted({track.label or UNLABELLED for track in project.tracks.values()})
        numbers = {name: number + first for name, number in project.classes.items()}
        for label in labels:
            if label not in numbers and _is_number(label) and int(label) not in numbers.values():
                numbers[label] = int(label)
        for label in labels:
            numbers.setdefault(label, max(numbers.values(), default=first - 1) + 1)
        numbers = dict(sorted(numbers.items(), key=lambda pair: pair[1]))
        shortfall = (first if as_list else 0) - min(numbers.values(), default=first)
        if as_list and max(numbers.values(), default=0) > _LONGEST_LIST:
            renumbered = {name: number for number, name in enumerate(numbers, first)}
            return cls(renumbered, ["classes were numbered afresh, since their numbers are too large"])
        if shortfall <= 0:
            return cls(numbers, [])
        raised = {name: number + shortfall for name, number in numbers.items()}
        return cls(raised, [f"the classes' numbers now begin at {min(raised.values())}, as the format needs"])

    def of_rows(self, flat: Flat) -> np.ndarray:
        return flat.each([self.numbers[track.label or UNLABELLED] for track in flat.tracks])

    def as_list(self, first: int) -> list[str]:
        """The names in order. A number that no class has stands for itself, if that misleads nobody."""
        names = {number: name for name, number in self.numbers.items()}
        is_clear = all(name == str(number) for number, name in names.items() if _is_number(name))
        filler = "{}" if is_clear else "unused {}"
        return [
            names.get(number, filler.format(number))
            for number in range(first, max(names, default=first - 1) + 1)
        ]


def class_table(names: Mapping[int, str], first: int, notes: list[str]) -> dict[str, int]:
    """`Project.classes`, from a file's names by number, which count from `first`."""
    table: dict[str, int] = {}
    for number, name in names.items():
        if name.strip() and table.setdefault(name.strip(), number - first) != number - first:
            notes.append(f"several classes are called {name.strip()[:40]!r}, and became one")
    return table


def numbered_classes(tracks: Mapping[int, Track], first: int) -> dict[str, int]:
    """`Project.classes` for a file that gives no names, so that its tracks' classes are its numbers."""
    return {track.label: int(track.label) - first for track in tracks.values() if _is_number(track.label)}


def _is_number(label: str) -> bool:
    return label.isascii() and label.isdigit() and len(label) < 5
