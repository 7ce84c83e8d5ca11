"""What every part of the benchmark runs on: frames in memory, with the truth of their targets."""

from dataclasses import dataclass

import numpy as np

from tracker_core import Box, Target
from tracker_core.annotations.series import Series
from tracker_core.datasets.reference import Video
from tracker_core.media.in_memory import MemoryClip


def group_of(attributes: frozenset[str]) -> str:
    return next(group for group in ("ships", "model", "public") if group in attributes)


@dataclass(frozen=True)
class Case:
    clip: MemoryClip
    truths: dict[str, Series]
    """By name. A name's first word is its group in the tables."""

    @classmethod
    def of(cls, video: Video) -> "Case":
        references = video.read()
        clip = references[0].frames.open()
        truths = {f"{group_of(each.attributes)} {each.name}": each.truth for each in references}
        return cls(MemoryClip(video.name, list(clip.frames(range(len(clip))))), truths)

    @property
    def targets(self) -> list[Target]:
        """All that a tracker is told."""
        rows = [np.flatnonzero(truth.visible).tolist() for truth in self.truths.values()]
        return [
            Target(Box(*truth.boxes[own[0]].tolist()), own[0], own[-1])
            for truth, own in zip(self.truths.values(), rows, strict=True)
        ]
