"""One target's boxes as arrays with a row for each frame, which is how benchmarks hold truth and results."""

from dataclasses import dataclass, replace

import numpy as np

from tracker_core.annotations.rows import Flag, has
from tracker_core.annotations.track import Track
from tracker_core.geometry import Floats
from tracker_core.tracking.results import State


@dataclass(frozen=True, eq=False)
class Series:
    boxes: Floats
    """(n, 4), NaN where there is none."""
    hidden: np.ndarray
    """Where the target is said not to show. A frame with no box that is not hidden is unlabelled."""
    confidences: Floats | None = None
    polygons: list[Floats | None] | None = None
    """The (corners, 2) outlines that the boxes were made from, if they were."""

    @classmethod
    def blank(cls, frames: int) -> "Series":
        return cls(np.full((frames, 4), np.nan), np.zeros(frames, bool), np.zeros(frames))

    @classmethod
    def of_rows(cls, rows: np.ndarray, frames: range) -> "Series":
        """From those of a track or of a run."""
        rows = rows[(rows["frame"] >= frames.start) & (rows["frame"] < frames.stop)]
        series, at = cls.blank(len(frames)), rows["frame"] - frames.start
        confidences = np.zeros(len(frames))
        series.boxes[at], confidences[at] = rows["box"], rows["score"]
        series.hidden[at] = np.isin(rows["state"], (State.PREDICTED, State.LOST))
        return replace(series, confidences=confidences)

    @classmethod
    def of_track(cls, track: Track, frames: int) -> "Series":
        series = cls.of_rows(track.rows, range(frames))
        hidden = track.rows["frame"][has(track.rows, Flag.HIDDEN)]
        return series.hiding(np.isin(np.arange(frames), hidden))

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def has_box(self) -> np.ndarray:
        return ~np.isnan(self.boxes[:, 0])

    @property
    def visible(self) -> np.ndarray:
        return self.has_box & ~self.hidden

    def part(self, start: int, stop: int) -> "Series":
        """Rows past the end are unlabelled."""
        rows, beyond = slice(start, stop), stop - max(len(self), start)
        pad = (0, max(beyond, 0))
        return Series(
            np.pad(self.boxes[rows], (pad, (0, 0)), constant_values=np.nan),
            np.pad(self.hidden[rows], pad),
            None if self.confidences is None else np.pad(self.confidences[rows], pad),
            None if self.polygons is None else self.polygons[rows] + [None] * beyond,
        )

    def moved(self, pixels: float) -> "Series":
        """Along both axes: from one origin to another."""
        polygons = self.polygons and [None if each is None else each + pixels for each in self.polygons]
        return replace(self, boxes=self.boxes + np.array([pixels, pixels, 0, 0]), polygons=polygons)

    def hiding(self, frames: np.ndarray) -> "Series":
        return replace(self, hidden=self.hidden | frames)
