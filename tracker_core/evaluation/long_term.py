"""The long-term F-score, which also judges whether a tracker knows when its target is gone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tracker_core.annotations.series import Series
from tracker_core.evaluation.measures import overlaps
from tracker_core.geometry import Floats

_MOST_THRESHOLDS = 1000


class Claims(NamedTuple):
    """A sequence's labelled frames on which the tracker gave a box, the most confident first."""

    confidences: Floats
    overlaps: Floats
    visible_frames: int

    @classmethod
    def of(cls, result: Series, truth: Series) -> "Claims":
        claimed = result.has_box & (truth.visible | truth.hidden)
        confidences = (np.ones(len(result)) if result.confidences is None else result.confidences)[claimed]
        order = np.argsort(-confidences)
        shared = (overlaps(result.boxes, truth.boxes) * truth.visible)[claimed]
        return cls(confidences[order], shared[order], int(truth.visible.sum()))


def f_score(sequences: Sequence[Claims]) -> dict[str, float]:
    """The best over the thresholds of confidence, with the precision and recall that give it."""
    thresholds = np.unique(np.concatenate([[np.inf], *(each.confidences for each in sequences)]))
    thresholds = thresholds[:: len(thresholds) // _MOST_THRESHOLDS + 1]
    precision, recall = np.zeros((2, len(thresholds)))
    for claims in sequences:
        counts = np.searchsorted(-claims.confidences, -thresholds, side="right")
        sums = np.append(0, claims.overlaps.cumsum())[counts]
        precision += np.where(counts, sums / counts.clip(1), 1) / len(sequences)
        recall += sums / claims.visible_frames / len(sequences)
    scores = 2 * precision * recall / (precision + recall).clip(1e-12)
    best = scores.argmax()
    return {
        "f_score": float(scores[best]),
        "f_precision": float(precision[best]),
        "f_recall": float(recall[best]),
    }
