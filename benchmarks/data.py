"""The real clips and their reference tracks: `NAME/img/` and `NAME/tracks/*.txt`."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tracker_core import Box, Target

_REPEATS = {"public-sv248s-04-000006"}
"""The same vehicle as airport's public-car01, which an average must count once."""


@dataclass(frozen=True)
class Reference:
    name: str
    boxes: dict[int, Box]
    """By frame, where the target is labelled and visible."""

    @property
    def target(self) -> Target:
        """All that a tracker is told."""
        first = min(self.boxes)
        return Target(self.boxes[first], first)


def satellite_folder() -> Path:
    folder = Path(os.environ.get("WAKELINE_DATA", "")) / "satellite"
    if not folder.is_dir():
        sys.exit("Set WAKELINE_DATA to the folder that holds satellite/; see docs/benchmarks.md.")
    return folder


def clips_in(folder: Path) -> dict[Path, list[Reference]]:
    return {
        tracks.parent: [
            _reference(path) for path in sorted(tracks.glob("*.txt")) if path.stem not in _REPEATS
        ]
        for tracks in sorted(folder.glob("*/tracks"))
    }


def _reference(path: Path) -> Reference:
    lines = enumerate(path.read_text().splitlines())
    return Reference(path.stem, {n: Box(*map(float, line.split(","))) for n, line in lines if "," in line})
