"""The document: a clip's tracks, and the edits that change them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Floats, Point
from tracker_core.media.clip import Clip
from tracker_core.media.georeference import ControlPoint, Georeference
from tracker_core.media.identity import fingerprints_match
from tracker_core.media.missing import MissingClipError
from tracker_core.media.packing import pack, unpack
from tracker_core.media.timing import intervals_of_times
from tracker_core.wording import counted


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
    fingerprint: str = field(default="", repr=False)
    """Empty if the clip's content is not known, as in projects of formats 1 to 3."""
    steps: str = field(default="", repr=False)
    """Packed: the capture intervals from each frame to the next, if the file names are unevenly numbered."""
    placements: str = field(default="", repr=False)
    """Packed: `Clip.placements`."""
    pixel_aspect: float = 1.0
    is_legacy: bool = False
    """Whether frames are counted and oriented as in projects of formats 1 to 3. See `as_read`."""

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
            fingerprint=clip.fingerprint,
            steps=pack(np.diff(clip.intervals)),
            placements=pack(clip.placements),
            pixel_aspect=clip.pixel_aspect,
            is_legacy=clip.is_legacy,
        )

    @property
    def rate(self) -> float | None:
        """Capture intervals a second, by the clip's own times. Missing frames do not lower it."""
        if not any(self.times[-1:]):
            return None
        return float(self.intervals()[: len(self.times)][-1]) / self.times[-1]

    def intervals(self) -> Floats:
        """For each frame, the capture intervals since frame 0. They skip where names or timestamps do."""
        return self._intervals

    def has_content_of(self, other: "ClipFacts") -> bool | None:
        """Whether both are of the same footage. None if either has no fingerprint."""
        if not (self.fingerprint and other.fingerprint):
            return None
        is_read_alike = (self.frames, self.is_legacy) == (other.frames, other.is_legacy)
        return is_read_alike and fingerprints_match(self.fingerprint, other.fingerprint)

    def as_read(self, clip: Clip) -> Clip:
        """The clip with the frames that the project was made on. Call it before `check`."""
        return clip.as_legacy() if self.is_legacy else clip

    def check(self, clip: Clip, *, chosen: bool = False) -> None:
        """Refuse a clip on which the project's boxes would mean something else.

        A clip that a person has `chosen` may have other content, such as a re-encoded or enhanced copy.
        """
        if self.as_read(clip) is not clip:
            raise WakelineError(
                f"{clip.path}: its frames are now ordered, chosen or oriented differently than when the "
                f"project was made; open the project itself, which keeps them as they were"
            )
        is_as_long = len(clip) >= self.frames if self.is_assumed else len(clip) == self.frames
        is_as_large = self.size_is_assumed or (clip.width, clip.height) == (self.width, self.height)
        if not (is_as_long and is_as_large):
            raise WakelineError(
                f"{clip.path}: has {counted(len(clip), 'frame')} of {clip.width}×{clip.height}, but the "
                f"project was made on {counted(self.frames, 'frame')} of {self.width}×{self.height}"
            )
        if chosen or not (self.fingerprint and clip.fingerprint):
            return
        if not fingerprints_match(self.fingerprint, clip.fingerprint):
            raise MissingClipError(
                f"its clip is no longer at {clip.path}, which now holds other footage; relink the clip"
            )

    @cached_property
    def _intervals(self) -> Floats:
        """Frames past those whose spacing is known follow one interval apart."""
        known = np.append(0, unpack(self.steps).cumsum())
        if not self.steps and self.times:
            known = intervals_of_times(self.times)
        later = known[-1] + np.arange(1, self.frames - len(known) + 1)
        intervals = np.append(known, later)[: self.frames]
        intervals.flags.writeable = False
        return intervals


class Zone(NamedTuple):
    """A line to count crossings at, or an outline to count time in."""

    name: str
    points: tuple[Point, ...]
    """On the ground, as it lies in frame 0."""

    @property
    def is_line(self) -> bool:
        return len(self.points) == 2

    @property
    def outline(self) -> tuple[Point, ...]:
        """The points to draw through: a line's two, or a zone's with the first again at the end."""
        return self.points if self.is_line else (*self.points, self.points[0])


class MadeBy(StrEnum):
    """What last saved a project file, which tells whether replacing it would lose a person's work."""

    TRACKER = "tracker"
    CONVERSION = "conversion"
    """In a file, a key of the converted file and its clip follows this word."""
    WINDOW = "window"


@dataclass
class Project:
    clip: ClipFacts
    tracks: dict[int, Track] = field(default_factory=dict)
    fps: float | None = None
    """The capture rate, where it was given. It gives the unit of time, and the clip gives the spacing."""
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
    classes: Mapping[str, int] = field(default_factory=dict)
    """The numbers that an imported file gave its classes, less that of the format's first class."""
    sources: tuple[Path, ...] = field(default=(), compare=False)
    """The files that it was read from, which no export may replace. They are not stored."""
    made_by: str = field(default="", compare=False)
    """One of `MadeBy`, for the next save. It is empty in a project that has been opened."""

    @classmethod
    def on(cls, clip: Clip) -> "Project":
        """An empty project, with the rate and the scale of the project that the clip was opened from."""
        return cls(ClipFacts.of(clip), **clip.project_fields)

    def calibration(self) -> dict[str, Any]:
        """The fields that say when and where the clip was shot."""
        return {name: getattr(self, name) for name in ("fps", "gsd", "start", "control_points")}

    @property
    def rate(self) -> float | None:
        return self.fps or self.clip.rate

    def times(self) -> Floats:
        """Seconds since frame 0, for each frame; NaN where they are not known."""
        if self.fps:
            return self.clip.intervals() / self.fps
        return np.pad(
            np.array(self.clip.times, float),
            (0, self.clip.frames - len(self.clip.times)),
            constant_values=np.nan,
        )

    def time(self, frame: int) -> float | None:
        if self.fps:
            return float(self.clip.intervals()[frame]) / self.fps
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
