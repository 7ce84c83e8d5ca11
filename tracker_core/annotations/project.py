"""The document: a clip's tracks, and the edits that change them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Floats, Point
from tracker_core.media.clip import Clip
from tracker_core.media.georeference import ControlPoint, Georeference


@dataclass(frozen=True)
class ClipFacts:
    """Enough of a clip to know it again, and to export without it."""

    path: Path
    frames: int
    width: int
    height: int
    times: tuple[float, ...] = field(default=(), repr=False)
    """Seconds since frame 0, if the clip knows."""
    origin: tuple[int, int] = (0, 0)
    """Where it lies in the scene that it was cut from."""
    georeference: Georeference | None = None
    is_assumed: bool = False
    """Whether these come from a file of boxes, for want of a clip. Any that has room for them will then
    do."""
    size_is_assumed: bool = False

    @classmethod
    def of(cls, clip: Clip) -> "ClipFacts":
        return cls(
            clip.path.absolute(),
            len(clip),
            clip.width,
            clip.height,
            tuple(clip.times),
            clip.origin,
            clip.georeference,
        )

    @property
    def rate(self) -> float | None:
        return (len(self.times) - 1) / self.times[-1] if any(self.times[-1:]) else None

    def check(self, clip: Clip) -> None:
        """Refuse a clip on which the project's boxes would mean something else."""
        is_as_long = len(clip) >= self.frames if self.is_assumed else len(clip) == self.frames
        if not (
            is_as_long and (self.size_is_assumed or (clip.width, clip.height) == (self.width, self.height))
        ):
            raise WakelineError(
                f"{clip.path}: has {len(clip)} frames of {clip.width}×{clip.height}, but the project was "
                f"made on {self.frames} frames of {self.width}×{self.height}"
            )


class Zone(NamedTuple):
    """A line to count crossings at, or an outline to count time in."""

    name: str
    points: tuple[Point, ...]
    """On the ground, as it lies in frame 0."""

    @property
    def is_line(self) -> bool:
        return len(self.points) == 2


@dataclass
class Project:
    clip: ClipFacts
    tracks: dict[int, Track] = field(default_factory=dict)
    fps: float | None = None
    """The capture rate, where it was given. It overrides the clip's own times."""
    gsd: float | None = None
    """Metres a pixel."""
    searched: frozenset[int] = frozenset()
    """The cells of the overview that a person has looked at closely."""
    area: Box | None = None
    """The area of interest, in whole pixels."""
    control_points: tuple[ControlPoint, ...] = ()
    zones: tuple[Zone, ...] = ()
    start: str = ""
    """The time of frame 0, in ISO 8601 with its zone, where it was given."""

    @property
    def rate(self) -> float | None:
        return self.fps or self.clip.rate

    def times(self) -> Floats:
        """Seconds since frame 0, for each frame; NaN where they are not known."""
        if self.fps:
            return np.arange(self.clip.frames) / self.fps
        return np.pad(
            np.array(self.clip.times, float),
            (0, self.clip.frames - len(self.clip.times)),
            constant_values=np.nan,
        )

    def time(self, frame: int) -> float | None:
        if self.fps:
            return frame / self.fps
        return self.clip.times[frame] if frame < len(self.clip.times) else None


@dataclass(frozen=True)
class Edit:
    """New values: whole tracks by id, with None for one that is to go, and the project's fields by name."""

    tracks: Mapping[int, Track | None] = field(default_factory=dict)
    fields: Mapping[str, Any] = field(default_factory=dict)

    def apply(self, project: Project) -> None:
        tracks = sorted({**project.tracks, **self.tracks}.items())
        project.tracks = {number: track for number, track in tracks if track is not None}
        for name, value in self.fields.items():
            setattr(project, name, value)

    def undoing(self, project: Project) -> "Edit":
        """The edit that will bring the project back to how it is now."""
        return Edit(
            {number: project.tracks.get(number) for number in self.tracks},
            {name: getattr(project, name) for name in self.fields},
        )
