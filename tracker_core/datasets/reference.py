"""A labelled target with its frames, and a video that holds some."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracker_core.annotations.project import ClipFacts
from tracker_core.annotations.series import Series
from tracker_core.media.clip import Clip
from tracker_core.media.folder import FolderClip
from tracker_core.media.opening import open_media


@dataclass(frozen=True)
class Frames:
    """A clip that has not been opened yet."""

    path: Path
    files: tuple[Path, ...] = ()
    facts: ClipFacts | None = None
    """Of the project whose clip it must be."""

    def open(self) -> Clip:
        clip = FolderClip(self.path, self.files) if self.files else open_media(self.path)
        if self.facts:
            clip = self.facts.as_read(clip)
            self.facts.check(clip)
        return clip


@dataclass(frozen=True, eq=False)
class Reference:
    name: str
    frames: Frames
    truth: Series
    """With pixels counted from 0."""
    first: int = 0
    """The frame of the truth's first row."""
    origin: int = 0
    """What the data set's own files count pixels from, and so its result files too."""
    attributes: frozenset[str] = frozenset()

    @classmethod
    def of_boxes(
        cls, name: str, frames: Frames, boxes: Mapping[int, Sequence[float]], attributes: Iterable[str] = ()
    ) -> "Reference":
        """From the boxes by frame. On a frame between them that has none, the target is hidden."""
        first = min(boxes)
        table = np.full((max(boxes) + 1 - first, 4), np.nan)
        table[np.array(list(boxes)) - first] = list(boxes.values())
        absent = ~(table[:, 2:].min(axis=1) > 0)
        table[absent] = np.nan
        return cls(name, frames, Series(table, absent), first, attributes=frozenset(attributes))


@dataclass(frozen=True)
class Video:
    """Its labels are read only on demand: some sets have a million videos or pictures."""

    name: str
    layout: str
    read: Callable[[], list[Reference]]
    spacing: int = 1
    """Frames of the original video to each one that the set keeps."""
