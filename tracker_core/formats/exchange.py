"""What passes between a format's module and the rest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from pathlib import Path
from typing import NamedTuple

from tracker_core.analysis.survey import Survey
from tracker_core.annotations.project import Project
from tracker_core.annotations.track import Track
from tracker_core.formats.calibration import Calibration
from tracker_core.media.clip import Clip


class Holds(Flag):
    """What a format has a place for, besides boxes and their frames."""

    NOTHING = 0
    IDS = auto()
    CLASSES = auto()
    ATTRIBUTES = auto()
    ROTATION = auto()
    STATES = auto()
    HIDING = auto()
    SCORES = auto()
    CLASS_NUMBERS = auto()
    CALIBRATION = auto()
    """The capture rate, the ground sample distance and the start time."""
    GSD = auto()
    OUTSIDE = auto()
    TIMES = auto()
    """Each frame's own."""
    REVIEW = auto()
    """Which tracks are reviewed, and which boxes are doubtful."""


@dataclass(frozen=True)
class Source:
    path: Path
    clip: Clip | None = None
    size: tuple[int, int] | None = None
    """Of a frame, from the clip or as given."""
    video: str | None = None
    """Which one, of a file that holds several."""
    first_frame: int | None = None
    """The number that the file gives the clip's first frame, in place of what its format says."""


@dataclass
class Imported:
    tracks: dict[int, Track]
    notes: list[str] = field(default_factory=list)
    """Whatever was dropped or assumed."""
    size: tuple[int, int] | None = None
    frames: int | None = None
    """How many frames the file covers."""
    calibration: Calibration = field(default_factory=Calibration)
    times: Mapping[int, float] = field(default_factory=dict)
    """Seconds since frame 0, for the frames whose time the file gives."""
    classes: dict[str, int] = field(default_factory=dict)
    """As `Project.classes`."""


@dataclass(frozen=True)
class Outgoing:
    """A project whose tracks have been chosen, and moved to the format's pixel origin."""

    project: Project
    name: str
    frame_names: Sequence[str]
    """Of each frame's picture file."""
    with_frames: bool
    survey: Survey
    """Of the project as it was before."""

    @property
    def tracks(self) -> list[Track]:
        return list(self.project.tracks.values())


class Layout(NamedTuple):
    """An export as a data set: the text of each file, by its path in the folder."""

    main: Mapping[str, Iterable[str]]
    """What is written when a file, and not a folder, is asked for."""
    sidecars: Mapping[str, Iterable[str]] = {}
    pictures: Iterable[tuple[str, int]] = ()
    """Where each frame goes, if frames are written."""
    notes: Sequence[str] = ()
    sidecar_notes: Sequence[str] = ()
    """Those that matter only if the sidecars are written."""


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffix: str
    """Of its file. Empty if it is always a folder."""
    holds: Holds
    read: Callable[[Source], Imported]
    write: Callable[[Outgoing], Layout]
    origin: int = 0
    """What it counts pixels from."""
    origin_is_sure: bool = True
    """Otherwise its makers do not say, or its users disagree."""
    needs_folder: Holds = Holds.NOTHING
    """What it keeps in files beside the main one, and so loses when it is written as a single file."""

    @property
    def is_map(self) -> bool:
        return self.name in ("geojson", "kml")
