"""VOT's measures for runs with resets, as from 2016 to 2019: accuracy, robustness and expected overlap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from tracker_core.annotations.series import Series
from tracker_core.formats.box_lines import Code
from tracker_core.geometry import Floats

RESTART_AFTER = 5
_BURN_IN = 10
_VOT2018_LENGTHS = 100, 356

Size = tuple[float, float]
UNKNOWN_SIZE = 1e9, 1e9


class Resets(NamedTuple):
    """One sequence."""

    overlaps: Floats
    """NaN on a frame that has a code, or no visible target."""
    codes: np.ndarray

    @classmethod
    def of(cls, result: Series, codes: np.ndarray, truth: Series, size: Size) -> "Resets":
        judged = (codes == Code.NONE) & truth.visible
        return cls(np.where(judged, region_overlaps(result, truth, size), np.nan), codes)

    def runs(self) -> list[tuple[Floats, bool]]:
        """Each one's overlaps after its first frame, and whether it failed."""
        starts = np.flatnonzero(self.codes == Code.STARTED).tolist() or [0]
        runs = []
        for start, stop in zip(starts, [*starts[1:], len(self.codes)], strict=True):
            overlaps, codes = self.overlaps[start + 1 : stop], self.codes[start + 1 : stop]
            failures = np.flatnonzero(codes == Code.FAILED)
            # The toolkit counts a failure only if there would have been room to start again.
            failed = len(failures) > 0 and start + 1 + failures[0] + RESTART_AFTER <= len(self.codes)
            runs.append((np.nan_to_num(overlaps[~np.isnan(overlaps) | (codes != Code.NONE)]), failed))
        return runs


def region_overlaps(result: Series, truth: Series, size: Size) -> Floats:
    """Of the true areas, inside the frame."""
    frame = shapely.box(0, 0, *size)
    ours, theirs = (shapely.intersection(_shapes(each), frame) for each in (result, truth))
    shared = shapely.area(shapely.intersection(ours, theirs))
    return shared / (shapely.area(ours) + shapely.area(theirs) - shared).clip(1e-12)


def vot_measures(sequences: Sequence[Resets], lengths: tuple[int, int] | None = None) -> dict[str, float]:
    """`lengths` are those of the runs that the expected overlap is averaged over, first frame included."""
    low, high = lengths or usual_lengths(sequences)
    settled = []
    for overlaps, codes in sequences:
        burning = np.convolve(codes == Code.STARTED, np.ones(_BURN_IN))[: len(codes)] > 0
        settled.append(overlaps[~burning & ~np.isnan(overlaps)])
    pooled = np.concatenate(settled)
    failures = sum(int((each.codes == Code.FAILED).sum()) for each in sequences)
    return {
        "eao": _expected_overlap(sequences, low, high),
        "accuracy": float(pooled.mean()) if len(pooled) else 0.0,
        "robustness": 100 * failures / sum(len(each.codes) for each in sequences),
        "failures": failures,
        "eao_from": low,
        "eao_to": high,
    }


def usual_lengths(sequences: Sequence[Resets]) -> tuple[int, int]:
    """VOT2018's, unless the sequences are too short for them."""
    (low, high), lengths = _VOT2018_LENGTHS, [len(each.codes) for each in sequences]
    if max(lengths) >= high:
        return low, high
    middle = max(int(np.median(lengths)), 2)
    return max(middle // 4, 2), middle


def _expected_overlap(sequences: Sequence[Resets], low: int, high: int) -> float:
    high = min(high, max(len(each.codes) for each in sequences))
    frames = np.arange(min(low, high) - 1, high).clip(1)
    sums, counts = np.zeros((2, len(frames)))
    for overlaps, failed in (run for each in sequences for run in each.runs()):
        counted = failed | (frames <= len(overlaps))
        sums += counted * np.append(0, overlaps.cumsum())[frames.clip(max=len(overlaps))] / frames
        counts += counted
    return float((sums / counts.clip(1))[counts > 0].mean()) if counts.any() else 0.0


def _shapes(series: Series) -> np.ndarray:
    x, y, w, h = np.nan_to_num(series.boxes).T
    shapes = np.where(series.has_box, shapely.box(x, y, x + w, y + h), shapely.Polygon())
    for row, corners in enumerate(series.polygons or []):
        if corners is not None:
            shapes[row] = shapely.make_valid(shapely.Polygon(corners))
    return shapes
