"""A clip's rate, scale and start as a line of text, for formats that have room for a comment."""

import math
import re
from datetime import datetime
from typing import NamedTuple

import numpy as np

from tracker_core.annotations.project import Project
from tracker_core.formats.text import decimal
from tracker_core.geometry import Floats

_LINE = re.compile(r"wakeline:([^\n]*)")
_FIELD = re.compile(r"(\w+) ([\w.:+-]+)")
MOST_GAPS = 5000
"""More would make the line too long for a cell of a CSV file."""


class Calibration(NamedTuple):
    capture_rate: float | None = None
    """In frames a second, as a person typed it."""
    frame_rate: float | None = None
    """In frames a second, as the clip plays."""
    gsd: float | None = None
    """In metres a pixel."""
    start: str = ""
    gaps: tuple[tuple[int, float], ...] = ()
    """Each frame that is not one capture interval after the frame before, with the intervals between them."""
    size_is_assumed: bool = False

    @classmethod
    def of(cls, project: Project) -> "Calibration":
        clip = project.clip
        gaps = gaps_in(clip.intervals())
        kept = gaps if len(gaps) <= MOST_GAPS else ()
        return cls(project.fps, clip.rate, project.gsd, project.start, kept, clip.size_is_assumed)

    @classmethod
    def in_text(cls, text: str) -> "Calibration":
        """From text that may hold the line. Raises ValueError for a damaged one."""
        line = _LINE.search(text)
        fields = dict(_FIELD.findall(line[1])) if line else {}
        numbers = [positive(fields[name]) if name in fields else None for name in cls._fields[:3]]
        start = datetime.fromisoformat(fields["start"]).isoformat() if "start" in fields else ""
        pairs = [gap.split(":") for gap in fields["gaps"].split("+")] if "gaps" in fields else []
        gaps = tuple((int(frame), positive(step)) for frame, step in pairs)
        return cls(numbers[0], numbers[1], numbers[2], start, gaps, "size_is_assumed" in fields)

    def steps(self, frames: int) -> Floats:
        """The capture intervals from each frame to the next."""
        steps = np.ones(frames - 1)
        for frame, step in self.gaps:
            steps[max(frame - 1, 0) : max(frame, 0)] = step
        return steps

    def __str__(self) -> str:
        """It has no comma, quote or equals sign, so that other tools pass over it."""
        values = self._asdict() | {
            "gaps": "+".join(f"{frame}:{decimal(step, 6)}" for frame, step in self.gaps)
        }
        return " ".join(["wakeline:", *(f"{name} {value}" for name, value in values.items() if value)])


def gaps_in(intervals: Floats) -> tuple[tuple[int, float], ...]:
    steps = np.diff(intervals).clip(min=1e-6)
    return tuple((int(index) + 1, float(steps[index])) for index in np.flatnonzero(steps != 1))


def positive(value: str | float) -> float:
    """A rate or a scale. Raises ValueError unless it is a usable number."""
    number = float(value)
    if not 1e-9 < number < math.inf:
        raise ValueError(f"{str(value)[:20]} is no rate or scale, since it is not above 0")
    return number
