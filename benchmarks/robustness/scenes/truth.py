"""What is true of a generated scene."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from benchmarks.robustness.views import is_inside
from tracker_core.annotations.series import Series
from tracker_core.files import replacing
from tracker_core.geometry import Floats

_CLEAR = 0.9
_HIDDEN = 0.1
"""The visibilities above which a mover is scored, and below which it is hidden."""


@dataclass(frozen=True, eq=False)
class SceneTruth:
    """Arrays of movers have a row for each mover, boxed or not, and a column for each frame."""

    tile: str
    size: tuple[int, int]
    """The picture's width and height."""
    capture_rate: float
    """Frames a second. The video may play faster."""
    cameras: Floats
    """(frames, 2, 3): the affine map from the ground to each frame."""
    names: list[str]
    places: Floats
    """(movers, frames, 2), on the ground."""
    boxes: Floats
    """(movers, frames, 4), in the picture, even while covered or outside it."""
    visibility: Floats
    """(movers, frames): the share that neither a roof nor thick cloud covers."""
    boxed: list[int]
    """The movers that are targets."""
    first_frames: list[int]
    first_boxes: Floats
    """(targets, 4): what the tracker is given, which is a little off, as a person's boxes are."""

    @property
    def is_clear(self) -> np.ndarray:
        return (self.visibility > _CLEAR) & is_inside(self.boxes, self.size)

    @property
    def is_hidden(self) -> np.ndarray:
        return (self.visibility < _HIDDEN) & is_inside(self.boxes, self.size)

    @property
    def is_outside(self) -> np.ndarray:
        corners = self.boxes[..., :2]
        return np.asarray(((corners >= self.size) | (corners + self.boxes[..., 2:] <= 0)).any(axis=-1))

    def series(self, mover: int) -> Series:
        """A mover's truth for scoring. Frames on which only a part of it shows are unlabelled."""
        return Series(
            np.where(self.is_clear[mover, :, None], self.boxes[mover], np.nan), self.is_hidden[mover]
        )

    def save(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "SceneTruth":
        with np.load(path) as stored:
            values = {each.name: stored[each.name] for each in fields(cls)}
        for name in ("tile", "capture_rate", "names", "boxed", "first_frames"):
            values[name] = values[name].tolist()
        values["size"] = tuple(values["size"].tolist())
        return cls(**values)
