"""A clip's rate, scale and start as a line of text, for formats that have room for a comment."""

import math
import re
from datetime import datetime
from typing import NamedTuple

from tracker_core.annotations.project import Project

_LINE = re.compile(r"wakeline:([^\n]*)")
_FIELD = re.compile(r"(\w+) ([\w.:+-]+)")


class Calibration(NamedTuple):
    capture_rate: float | None = None
    """In frames a second, as a person typed it."""
    frame_rate: float | None = None
    """In frames a second, as the clip plays."""
    gsd: float | None = None
    """In metres a pixel."""
    start: str = ""

    @classmethod
    def of(cls, project: Project) -> "Calibration":
        return cls(project.fps, project.clip.rate, project.gsd, project.start)

    @classmethod
    def in_text(cls, text: str) -> "Calibration":
        """From text that may hold the line. Raises ValueError for a damaged one."""
        line = _LINE.search(text)
        fields = dict(_FIELD.findall(line[1])) if line else {}
        numbers = [positive(fields[name]) if name in fields else None for name in cls._fields[:3]]
        start = datetime.fromisoformat(fields["start"]).isoformat() if "start" in fields else ""
        return cls(numbers[0], numbers[1], numbers[2], start)

    def __str__(self) -> str:
        """It has no comma, quote or equals sign, so that other tools pass over it."""
        fields = [f"{name} {value}" for name, value in self._asdict().items() if value]
        return f"wakeline: {' '.join(fields)}".strip()


def positive(value: str | float) -> float:
    """A rate or a scale. Raises ValueError unless it is a usable number."""
    number = float(value)
    if not 1e-9 < number < math.inf:
        raise ValueError(f"{str(value)[:20]} is no rate or scale, since it is not above 0")
    return number
