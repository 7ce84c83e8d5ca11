"""A network's answer for one search crop. The search reads boxes from it, and the inspector shows it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Image, Point
from tracker_core.networks.profiles import Profile

_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
_ASCENDING = [1, 0, 2]
"""Swaps between the matcher's order of scales, which starts unscaled, and smallest to largest."""


class Peak(NamedTuple):
    logit: float
    box: Box


@dataclass(slots=True)
class Match(ABC):
    """Crops have six channels: the frame, then its background."""

    profile: Profile
    templates: tuple[Image, Image]
    """As first boxed, and as lately seen."""
    search: Image
    region: Box
    """The part of the frame that `search` shows."""
    logits: Floats

    @property
    def cell(self) -> float:
        """Frame pixels between two cells of a map."""
        return self.region.w / len(self.search) * self.profile.stride

    @property
    def map_region(self) -> Box:
        side = self.cell * len(self.logits)
        return Box.around(self.region.centre, side, side)

    def peaks(self, lowest: float, most: int) -> list[Peak]:
        """The highest local maxima that reach a logit, best first."""
        ceiling = np.maximum(cv2.dilate(self.logits, _NEIGHBOURHOOD), lowest)
        cells = np.flatnonzero(self.logits >= ceiling)
        best = sorted(zip(self.logits.flat[cells].tolist(), cells.tolist(), strict=True), reverse=True)
        return [Peak(logit, self.box_at(*divmod(cell, len(self.logits)))) for logit, cell in best[:most]]

    def peak_at(self, place: Point) -> Peak:
        """The highest of the four cells round a place in the frame, or of the nearest."""
        size = len(self.logits)
        left, top = (
            min(max(math.floor((own - middle) / self.cell + (size - 1) / 2), 0), size - 2)
            for own, middle in zip(place, self.region.centre, strict=True)
        )
        row, column = divmod(int(self.logits[top : top + 2, left : left + 2].argmax()), 2)
        return Peak(self.logits.item(top + row, left + column), self.box_at(top + row, left + column))

    def inner_peak(self) -> Peak | None:
        """The highest cell, unless it is on the rim, where it may be the slope of a peak outside."""
        size = len(self.logits)
        row, column = divmod(int(self.logits.argmax()), size)
        inside = 0 < row < size - 1 and 0 < column < size - 1
        return Peak(self.logits.item(row, column), self.box_at(row, column)) if inside else None

    @abstractmethod
    def box_at(self, row: int, column: int) -> Box:
        """The box, in the frame, that a cell proposes."""

    def _place(self, row: float, column: float) -> Point:
        middle, (x, y) = (len(self.logits) - 1) / 2, self.region.centre
        return x + (column - middle) * self.cell, y + (row - middle) * self.cell


@dataclass(slots=True)
class MasMatch(Match):
    regression: Floats
    pair_peaks: list[float]
    """Of the pairs that were tried: by template scale and then by search scale, the unscaled one first."""
    winner: int

    @property
    def pair_logits(self) -> Floats:
        """The peak of each template scale (row) on each search scale (column), from the smallest to the
        largest; NaN where it was skipped."""
        table = np.append(self.pair_peaks, [np.nan] * (9 - len(self.pair_peaks))).reshape(3, 3)
        return table[np.ix_(_ASCENDING, _ASCENDING)]

    @property
    def pair(self) -> tuple[int, int]:
        """The winner's place in that table."""
        return _ASCENDING[self.winner // 3], _ASCENDING[self.winner % 3]

    def box_at(self, row: int, column: int) -> Box:
        dx, dy, log_w, log_h = self.regression[:, row, column].tolist()
        unit = self.cell / self.profile.stride * self.profile.template_size / 2
        return Box.around(self._place(row + dy, column + dx), unit * math.exp(log_w), unit * math.exp(log_h))


@dataclass(slots=True)
class McaMatch(Match):
    level_logits: Floats
    level_weights: Floats
    gates: Floats
    size: tuple[float, float]
    """The target's width and height at the scale that won."""

    def box_at(self, row: int, column: int) -> Box:
        summit = self._centre_of_mass if self.profile.is_compact else self._summit
        return Box.around(self._place(*summit(row, column)), *self.size)

    def _summit(self, row: int, column: int) -> Point:
        """For a broad peak, such as SiamFC's labels teach, where a centre of mass would cling to the cell."""
        lines = (
            self.logits[max(row - 1, 0) : row + 2, column],
            self.logits[row, max(column - 1, 0) : column + 2],
        )
        down, across = (min(max(vertex(*line.tolist()), -1), 1) if len(line) == 3 else 0 for line in lines)
        return row + down, column + across

    def _centre_of_mass(self, row: int, column: int) -> Point:
        top, left = max(row - 1, 0), max(column - 1, 0)
        near = self.logits[top : row + 2, left : column + 2]
        total = down = across = 0.0
        for y, line in enumerate(np.exp(near - near.max()).tolist()):
            for x, mass in enumerate(line):
                total, down, across = total + mass, down + y * mass, across + x * mass
        return top + down / total, left + across / total


def probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def probabilities(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three samples peaks, from the middle one."""
    return (after - before) / (2 * (2 * peak - before - after) + 1e-9)
