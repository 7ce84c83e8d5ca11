"""What every part of the benchmark runs on: frames in memory, with the truth of their targets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tracker_core import Box, Target
from tracker_core.annotations.series import Series
from tracker_core.datasets.reference import Reference, Video
from tracker_core.geometry import Image
from tracker_core.media.in_memory import MemoryClip


def group_of(attributes: frozenset[str]) -> str:
    return next((group for group in ("ships", "model") if group in attributes), "public")


class LazyFrames(Sequence[Image]):
    """Frames that are made when they are asked for."""

    def __init__(self, count: int, make: Callable[[int], Image]) -> None:
        self._indices = range(count)
        self._make = make

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._make(each) for each in self._indices[index]]
        return self._make(self._indices[index])


@dataclass(frozen=True)
class Case:
    clip: MemoryClip
    truths: dict[str, Series]
    """By name. A name's first word is its group in the tables."""

    @classmethod
    def of(cls, video: Video, *, lazy: bool = False) -> "Case":
        """A lazy case decodes each frame when it is first asked for."""
        references = video.read()
        clip = references[0].frames.open()
        truths = {
            f"{group_of(each.attributes)} {each.name}": _on_every_frame(each, len(clip))
            for each in references
        }
        images = LazyFrames(len(clip), cache(clip.frame))
        return cls(MemoryClip(video.name, images if lazy else list(images)), truths)

    @property
    def targets(self) -> list[Target]:
        """All that a tracker is told."""
        rows = [np.flatnonzero(truth.visible).tolist() for truth in self.truths.values()]
        return [
            Target(Box(*truth.boxes[own[0]].tolist()), own[0], own[-1])
            for truth, own in zip(self.truths.values(), rows, strict=True)
        ]


def _on_every_frame(reference: Reference, frames: int) -> Series:
    """The reference's truth with a row for each frame of its clip."""
    own = reference.truth.part(0, frames - reference.first)
    boxes = np.pad(own.boxes, ((reference.first, 0), (0, 0)), constant_values=np.nan)
    return Series(boxes, np.pad(own.hidden, (reference.first, 0)))
