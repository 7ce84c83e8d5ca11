"""What an area that was saved as a clip of its own remembers of its scene."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Floats
from tracker_core.media import placement
from tracker_core.media.clip import Clip
from tracker_core.media.georeference import Georeference
from tracker_core.progress import Progress


@dataclass(frozen=True)
class AreaFacts:
    """But for `frames`, the fields are those of `Clip`."""

    origin: tuple[int, int]
    frames: int | None
    times: Sequence[float]
    intervals: Floats
    pixel_aspect: float
    georeference: Georeference | None
    placements: Floats

    @classmethod
    def of(cls, scene: Clip, area: Box, progress: Progress) -> "AreaFacts":
        return cls(
            (int(scene.origin[0] + area.x), int(scene.origin[1] + area.y)),
            len(scene),
            list(scene.times),
            scene.intervals,
            scene.pixel_aspect,
            scene.georeference and scene.georeference.from_corner(area.x, area.y),
            placement.from_corner(scene.placements_of(range(len(scene)), progress), area.x, area.y),
        )

    @classmethod
    def read(cls, path: Path) -> "AreaFacts":
        """Areas saved with project formats 1 to 3 have only an origin, times and a georeference."""
        try:
            record = json.loads(path.read_bytes())
            x, y = map(int, record["origin"])
            facts = cls(
                (x, y),
                record.get("frames"),
                list(map(float, record["times"])),
                np.array(record.get("intervals", ()), float),
                float(record.get("pixel_aspect", 1)),
                Georeference.of_record(record.get("georeference")),
                np.array(record.get("placements", ()), float).reshape(-1, placement.COLUMNS),
            )
            if not 0 < facts.pixel_aspect < math.inf:
                raise ValueError("its pixels have no shape")
        except (OSError, LookupError, TypeError, ValueError, OverflowError) as error:
            raise WakelineError(f"{path}: is damaged; without it the frames open as a plain clip") from error
        return facts

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(vars(self), default=np.ndarray.tolist))
