"""Precision and success: of each frame, as a sequence's curves, and averaged over sequences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracker_core.annotations.series import Series
from tracker_core.errors import WakelineError
from tracker_core.geometry import Floats

RULES = ("default", "otb")
OVERLAPS = np.arange(21) / 20
PIXELS = np.arange(51.0)
SHARES_OF_SIZE = np.arange(51) / 100


class Errors(NamedTuple):
    """Of each frame that is scored. A frame without a result is infinitely far off."""

    overlap: Floats
    distance: Floats
    relative_distance: Floats


@dataclass(frozen=True, eq=False)
class Curves:
    success: Floats
    """The share of frames whose overlap is above each of `OVERLAPS`."""
    precision: Floats
    """The share whose centre is within each of `PIXELS`."""
    normalised_precision: Floats
    """The same for `SHARES_OF_SIZE`, with offsets measured in the true width and height."""

    @classmethod
    def of(cls, runs: Sequence[Errors]) -> "Curves":
        """The frames of one sequence's runs are pooled."""
        overlap, distance, relative = (np.concatenate(column)[:, None] for column in zip(*runs, strict=True))
        hits = overlap > OVERLAPS, distance <= PIXELS, relative <= SHARES_OF_SIZE
        return cls(*(each.mean(axis=0) for each in hits))

    @classmethod
    def mean(cls, sequences: Sequence["Curves"]) -> "Curves":
        """Each counts the same, however long."""
        return cls(
            *(np.mean([vars(each)[name] for each in sequences], axis=0) for name in vars(sequences[0]))
        )

    @property
    def headlines(self) -> dict[str, float]:
        return {
            "success_auc": float(self.success.mean()),
            "precision_5": float(self.precision[5]),
            "precision_20": float(self.precision[20]),
            "normalised_precision": float(self.normalised_precision[20]),
            "normalised_precision_auc": float(self.normalised_precision.mean()),
        }


def check_rules(rules: str) -> None:
    if rules not in RULES:
        raise WakelineError(f"unknown rules {rules!r}: choose {' or '.join(RULES)}")


def overlaps(results: Floats, truth: Floats) -> Floats:
    """Intersection over union, and 0 where either has no box."""
    far_corner = np.minimum(results[:, :2] + results[:, 2:], truth[:, :2] + truth[:, 2:])
    shared = (far_corner - np.maximum(results[:, :2], truth[:, :2])).clip(0).prod(axis=1)
    return np.nan_to_num(shared / (results[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - shared)).clip(
        0, 1
    )


def frame_errors(results: Floats, truth: Floats) -> Errors:
    offsets = results[:, :2] + results[:, 2:] / 2 - truth[:, :2] - truth[:, 2:] / 2
    lengths = (np.sqrt(np.square(each).sum(axis=1)) for each in (offsets, offsets / truth[:, 2:].clip(1)))
    return Errors(
        overlaps(results, truth), *(np.nan_to_num(each, nan=np.inf, posinf=np.inf) for each in lengths)
    )


def scored_errors(result: Series, truth: Series, rules: str = "default") -> Errors:
    """Both count pixels from 0. The first labelled frame is the tracker's start, and so a hit."""
    boxes, visible = result.boxes.copy(), truth.visible
    first = int(visible.argmax())
    if rules == "default":
        if result.has_box[first]:
            boxes[first] = truth.boxes[first]
        return frame_errors(boxes[visible], truth.boxes[visible])
    # OTB's code repeats the last box where there is none, and gives precision a free hit on any frame
    # whose label has a number of 0 or less.
    boxes[first] = truth.boxes[first]
    boxes = boxes[np.maximum.accumulate(np.where(np.isnan(boxes[:, 0]), 0, np.arange(len(boxes))))]
    valid, labelled = visible & (truth.boxes[:, :2] + 1 > 0).all(axis=1), visible | truth.hidden
    return Errors(*(np.where(valid, each, 0)[labelled] for each in frame_errors(boxes, truth.boxes)))
