"""What every clip offers, whatever it is stored as."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.files import stamp_of
from tracker_core.geometry import Floats, Frame, Image
from tracker_core.media.georeference import Georeference
from tracker_core.media.identity import fingerprint_of
from tracker_core.media.placement import COLUMNS
from tracker_core.media.side_files import SideFiles
from tracker_core.progress import Progress, unwatched
from tracker_core.wording import counted, listed

MAX_SIDE = 32_768
MAX_PIXELS = 400_000_000
MAX_FRAMES = 1_000_000
LARGE_PIXELS = 9_000_000
"""From here on a frame is converted only in the parts that are asked for."""
_LEGACY_NOTE = (
    "its frames are read as when this project was made, to keep its boxes on them; "
    "a new project would order, choose or orient them differently"
)


class DamagedFrameError(WakelineError):
    """One frame cannot be read, though others may be."""


class Clip(ABC):
    """Frames counted from 0, all of one size. Frame N is the same picture however it was reached.

    A clip is for one thread at a time: give another thread its own with `reader`.
    """

    kind: str
    is_missing = False
    georeference: Georeference | None = None
    """Of frame 0."""
    placements: Floats = np.empty((0, COLUMNS))
    """If frames have places of their own, the rows of `placement.py` for a sample of them."""
    pixel_aspect = 1.0
    """A pixel's width over its height, as it should be shown."""
    origin = 0, 0
    """Where it lies in the scene that it was cut from."""
    times: Sequence[float] = ()
    """Seconds from frame 0 to each frame, if the clip knows."""
    intervals: Floats = np.empty(0)
    """Capture intervals from frame 0 to each frame, if its file names are unevenly numbered."""
    project_fields: Mapping[str, Any] = {}
    """What the project that it was opened from says of it, such as a typed rate. New projects take these."""
    is_legacy = False
    """Whether it is read as projects of formats 1 to 3 read it, and that differs from today's reading."""

    def __init__(self, path: Path, length: int, width: int, height: int, fps: float | None) -> None:
        check_size(path, width, height)
        check_length(path, length)
        self.path, self.width, self.height, self.fps = path, width, height, fps
        self.notes: list[str] = []
        """What a person should know of how the clip was read."""
        self.damaged: dict[int, DamagedFrameError] = {}
        """The frames that have proved so, to any of its readers."""
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_large(self) -> bool:
        return self.width * self.height > LARGE_PIXELS

    @property
    def damage_notes(self) -> list[str]:
        frames = sorted(self.damaged)
        if not frames:
            return []
        count, cause = counted(len(frames), "frame"), self.damaged[frames[0]]
        return [f"{count} could not be read ({listed(frames)}; {cause})"]

    @cached_property
    def fingerprint(self) -> str:
        """What the clip is known by, wherever it lies. Empty if it has no files."""
        return fingerprint_of(self._picture_files())

    def files(self) -> list[Path]:
        """Every file that the clip is made of: the video or the frames, and their side files."""
        pictures = self._picture_files()
        return [*pictures, *SideFiles().of_all(pictures)]

    def as_legacy(self) -> "Clip":
        """The clip with the frames that projects of formats 1 to 3 saw in it. Nearly always it is itself."""
        return self if self.is_legacy or self._legacy is None else self._legacy

    def placements_of(self, frames: Sequence[int], progress: Progress = unwatched) -> Floats:
        """The rows of `placement.py` for those of the frames that have a place of their own."""
        return self.placements[np.isin(self.placements[:, 0], frames)]

    def frame(self, index: int) -> Image:
        return self.view(index)[:, :]

    def frames(self, indices: range) -> Iterator[Image]:
        return map(self.frame, indices)

    def view(self, index: int) -> Frame:
        """Cheaper than `frame`, if only parts of it are needed."""
        self.check_frame(index)
        return self._read(index)

    def view_if_whole(self, index: int) -> Frame | None:
        try:
            return self.view(index)
        except DamagedFrameError as error:
            self.damaged[index] = error.with_traceback(None)
            return None

    def views(self, indices: range) -> Iterator[Frame | None]:
        """None for a damaged frame."""
        return map(self.view_if_whole, indices)

    def stamp(self, index: int) -> object:
        """It changes if the frame may have."""
        return stamp_of(self.path)

    def check_frame(self, index: int) -> None:
        if not 0 <= index < len(self):
            raise WakelineError(f"{self.path}: has no frame {index}: its frames are 0 to {len(self) - 1}")

    def frame_name(self, index: int) -> str:
        return self.path.name

    def reader(self, *, urgent: bool = False) -> Self:
        """Those of a large video take turns, but for an `urgent` one."""
        return self

    def close(self) -> None:  # noqa: B027
        """Let go of open files. Reading again reopens them."""

    @cached_property
    def _legacy(self) -> "Clip | None":
        clip = self._open_legacy()
        if clip is not None:
            clip.is_legacy = True
            clip.notes.append(_LEGACY_NOTE)
        return clip

    def _open_legacy(self) -> "Clip | None":
        """None if it would have the same frames."""
        return None

    def _picture_files(self) -> Sequence[Path]:
        """The files that hold its pixels."""
        return []

    @abstractmethod
    def _read(self, index: int) -> Frame: ...


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        limit = f"{MAX_SIDE:,} px a side and {MAX_PIXELS // 10**6} megapixels"
        raise WakelineError(f"{path}: frames of {width}×{height} are past the limit of {limit}")


def check_length(path: Path, length: int) -> None:
    if length > MAX_FRAMES:
        raise WakelineError(f"{path}: is past the limit of {MAX_FRAMES:,} frames")
