"""One clip of the benchmark, with what the tracker is told and what is true."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from benchmarks.cases import Case
from benchmarks.robustness.scenes.truth import SceneTruth
from tracker_core import Target
from tracker_core.annotations.series import Series
from tracker_core.media.clip import Clip


@dataclass(frozen=True)
class LoadedCase:
    clip: Clip
    targets: list[Target]
    """All that the tracker is told."""
    truths: dict[str, Series]
    """By name, in the order of `targets`, with a row for each frame of the clip."""
    alone: bool = False
    """Whether each target is tracked in a run of its own."""
    outside: dict[str, np.ndarray] = field(default_factory=dict)
    """By name, the frames on which a target is known to be out of the picture."""
    scene: SceneTruth | None = None
    """For a generated scene, the camera and every mover, boxed or not."""

    @classmethod
    def of(cls, case: Case, *, alone: bool = False) -> "LoadedCase":
        """Each target runs from its first label to its last."""
        return cls(case.clip, case.targets, case.truths, alone)


class ListedCase(NamedTuple):
    """A case that has not been generated or decoded yet."""

    name: str
    group: str
    """Its row in the tables."""
    load: Callable[[], LoadedCase]
