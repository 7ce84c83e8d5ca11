"""Fits the weights of the search's likelihood on generated scenes, and prints them.

    python -m benchmarks.robustness.calibration [TRACKER...]

The search runs as it stands, but always on whole crops. Each measurement in the crop at its prediction is
labelled by the truth, and a multinomial logistic regression gives the log-odds, against clutter, that it is
the target and that it is another mover.
"""

import math
import sys
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.robustness.case import LoadedCase
from benchmarks.robustness.scenes.catalogue import scenes
from tracker_core import Box, Settings, State
from tracker_core.geometry import Floats, Point, centres
from tracker_core.tracking.engine import Engine
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.search.measurements import Measurement
from tracker_core.tracking.search.parameters import Features, Weights
from tracker_core.tracking.search.target import TargetTracker
from tracker_core.tracking.settings import TRACKERS

_SCENES_A_KIND = 3
_TARGETS_A_SCENE = 8
_ASTRAY_FRAMES = 4
"""On something else, after which what a tracker has learned is no longer of its target."""
_FAINTLY_VISIBLE = 0.3
_RIDGE = 1.0
_TARGET, _OTHER, _CLUTTER = range(3)


def examples(case: LoadedCase, tracker: str) -> Iterator[tuple[Features, int]]:
    """The features of each measurement, and what it is."""
    truths = list(case.truths.values())
    astray = [0] * len(truths)
    seen: list[tuple[int, Measurement, Features]] = []
    weigh = TargetTracker.weigh

    def noting(self: TargetTracker, measurements: list[Measurement]) -> object:
        for each in measurements:
            if each.query is self.asked[0]:
                seen.append((self.number, each, self.appearance.features(each)))
        return weigh(self, measurements)

    engine = Engine(case.clip, case.targets[:_TARGETS_A_SCENE], load_matcher(Settings(tracker), "cpu"))
    with (
        case.clip,
        patch.object(TargetTracker, "weigh", noting),
        patch.object(TargetTracker, "is_steady", False),
        patch("tracker_core.tracking.helpers.pool.hire", return_value=[]),
    ):
        for result in engine.run():
            for number, measurement, features in seen:
                truth = truths[number]
                is_known = truth.visible[result.index] or truth.hidden[result.index]
                if is_known and astray[number] < _ASTRAY_FRAMES:
                    yield features, _label(case, number, result.index, measurement.place)
            seen.clear()
            for number, step in result.steps.items():
                truth = truths[number]
                if step.box and step.state is State.TRACKED and truth.visible[result.index]:
                    astray[number] += not _is_on(step.box.centre, truth.boxes[result.index], slack=2)


def _label(case: LoadedCase, number: int, frame: int, place: Point) -> int:
    assert case.scene
    boxes, shows = case.scene.boxes[:, frame], case.scene.visibility[:, frame] > _FAINTLY_VISIBLE
    own = case.scene.boxed[number]
    if shows[own] and _is_on(place, boxes[own]):
        return _TARGET
    distances = np.linalg.norm(centres(boxes[shows]) - place, axis=1)
    return (
        _OTHER
        if shows.any() and _is_on(place, boxes[shows][np.nan_to_num(distances, nan=np.inf).argmin()])
        else _CLUTTER
    )


def _is_on(place: Point, true_box: Floats, slack: float = 0) -> bool:
    box = Box(*true_box.tolist())
    return math.dist(place, box.centre) < 2 + 0.15 * box.extent + slack


def fitted(features: Floats, labels: np.ndarray) -> Weights:
    is_label = np.eye(3)[labels]

    def loss(flat: Floats) -> tuple[float, Floats]:
        logits = np.pad(features @ flat.reshape(2, -1).T, [(0, 0), (0, 1)])
        logs = log_softmax(logits, axis=1)
        slopes = (np.exp(logs) - is_label)[:, :2].T @ features
        return _RIDGE * flat @ flat / 2 - (logs * is_label).sum(), _RIDGE * flat + slopes.ravel()

    best = minimize(loss, np.zeros(2 * features.shape[1]), jac=True).x
    return Weights(*(Features(*row) for row in best.reshape(2, -1).round(2).tolist()))


def main(trackers: list[str]) -> None:
    for tracker in trackers or TRACKERS:
        found = [each for scene in scenes(_SCENES_A_KIND) for each in examples(scene.load(), tracker)]
        features, labels = map(np.array, zip(*found, strict=True))
        print(f"{tracker}, from {np.bincount(labels)} measurements:", fitted(features, labels))


if __name__ == "__main__":
    main(sys.argv[1:])
