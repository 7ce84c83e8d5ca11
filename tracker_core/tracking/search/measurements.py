"""The places on a frame where the target may be, and how much each looks like it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Point
from tracker_core.ground.background import Difference
from tracker_core.tracking.matching.matches import Match, Peak, vertex
from tracker_core.tracking.matching.queries import Query
from tracker_core.tracking.search.parameters import SEARCH, Features

_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
_CORE = 0.2
"""Extents from a target's middle within which its contrast is read."""
_LOGIT_RANGE = 7
_FIRST_FLATTERY = 2.0
"""Logits by which a template matches its own frame better than the next."""


class Contrast(NamedTuple):
    """Band-passed grey levels at one place."""

    brighter: float
    """Than the background, at most."""
    darker: float
    brightness: float
    """Against the surroundings on this frame."""
    noise: float

    @classmethod
    def at(cls, difference: Difference, place: Point, extent: float) -> "Contrast":
        region, seen, residual, noise = difference
        column = int(min(max(place[0] - region.x, 0), region.w - 1))
        row = int(min(max(place[1] - region.y, 0), region.h - 1))
        reach = max(int(_CORE * extent), 1)
        core = residual[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1]
        lowest, highest, _, _ = cv2.minMaxLoc(core)
        return cls(highest, -lowest, seen.item(row, column), noise.item(row, column))


class Measurement(NamedTuple):
    place: Point
    peak: Peak
    """The network's answer there."""
    query: Query
    match: Match
    contrast: Contrast | None = None
    ncc: float = 0.0
    """The normalised correlation of the target's own pixels, where they were aligned."""


class AppearanceModel:
    """How the target usually shows. Logits are counted from the network's threshold."""

    def __init__(self, threshold: float, first: Measurement) -> None:
        self._threshold = math.log(threshold / (1 - threshold))
        self._logit = min(self.logit(first.peak), _LOGIT_RANGE) - _FIRST_FLATTERY
        self._contrast = first.contrast
        self._sightings = 1
        self._contrasts = 1

    @property
    def faintest_logit(self) -> float:
        """As the network counts."""
        return self._threshold + SEARCH.faintest_logit

    @property
    def polarity(self) -> int:
        """1 for a target that is brighter than the ground, -1 for a darker one, and 0 if unknown."""
        if self._contrast is None:
            return 0
        brighter, darker, brightness, noise = self._contrast
        shows = max(brighter, darker) > SEARCH.faintest_difference * noise
        return 1 if (brighter - darker if shows else brightness) > 0 else -1

    def logit(self, peak: Peak) -> float:
        return peak.logit - self._threshold

    def is_sure(self, peak: Peak) -> bool:
        return self.logit(peak) >= SEARCH.sure_logit

    def is_typical(self, peak: Peak) -> bool:
        return self.logit(peak) > self._logit - SEARCH.fading

    def is_clear(self, peak: Peak) -> bool:
        return self.is_sure(peak) and self.is_typical(peak)

    def features(self, measurement: Measurement) -> Features:
        logit = min(max(self.logit(measurement.peak), -_LOGIT_RANGE), _LOGIT_RANGE)
        strength = deficit = excess = change = 0.0
        contrast, usual = measurement.contrast, self._contrast
        if contrast and usual:
            side = 0 if self.polarity > 0 else 1
            own = max(contrast[side], 0)
            expected = max(usual[side], 0)
            floor = 2 * contrast.noise
            strength = math.log1p(own / contrast.noise)
            deficit = max(expected - own, 0) / (expected + floor)
            excess = max(math.log((own + floor) / (expected + floor)), 0)
            change = min(abs(contrast.brightness - usual.brightness) / (abs(usual.brightness) + 2 * floor), 2)
        elif contrast:
            strength = math.log1p(max(contrast.brighter, contrast.darker, 0) / contrast.noise)
        trust = self._sightings / (self._sightings + SEARCH.unknown_sightings)
        return Features(
            bias=1,
            weak_logit=min(logit, 0),
            strong_logit=max(logit, 0),
            has_ground=float(contrast is not None),
            strength=strength,
            logit_drop=min(max(self._logit - logit, 0), _LOGIT_RANGE),
            contrast_deficit=trust * deficit,
            contrast_excess=trust * excess,
            brightness_change=trust * change,
        )

    def learn(self, measurement: Measurement) -> None:
        self._sightings += 1
        rate = max(1 / self._sightings, SEARCH.usual_rate)
        self._logit += rate * (min(self.logit(measurement.peak), _LOGIT_RANGE) - self._logit)
        if measurement.contrast:
            self._contrasts += 1
            rate = max(1 / self._contrasts, SEARCH.usual_contrast_rate)
            pairs = zip(self._contrast or measurement.contrast, measurement.contrast, strict=True)
            self._contrast = Contrast(*(old + rate * (new - old) for old, new in pairs))


def difference_peaks(difference: Difference, polarity: int) -> list[Point]:
    """The places that differ most from the ground in that direction, or with 0 in either, best first."""
    region, _, residual, noise = difference
    values: Floats = residual * polarity if polarity else np.abs(residual)
    is_peak = (values >= cv2.dilate(values, _NEIGHBOURHOOD)) & (values > SEARCH.faintest_difference * noise)
    rows, columns = np.nonzero(is_peak[1:-1, 1:-1])
    best = np.argsort(-(values / noise)[rows + 1, columns + 1])[: SEARCH.peaks_a_crop]
    return [
        (
            region.x + column + 1.5 + vertex(*values[row + 1, column : column + 3].tolist()),
            region.y + row + 1.5 + vertex(*values[row : row + 3, column + 1].tolist()),
        )
        for row, column in zip(rows[best].tolist(), columns[best].tolist(), strict=True)
    ]


def distinct(measurements: Sequence[Measurement], resolution: float, frame: Box) -> list[Measurement]:
    """Those in the frame, and of several on one object only the first."""
    kept: list[Measurement] = []
    for each in measurements:
        x, y = each.place
        is_inside = 0 <= x <= frame.w and 0 <= y <= frame.h
        if is_inside and all(math.dist(each.place, other.place) > resolution for other in kept):
            kept.append(each)
    return kept
