"""A correction to the camera's map near one place, since hills and towers drift at their own pace."""

import math

import numpy as np

from tracker_core.geometry import Box, Frame, Point
from tracker_core.ground.affine import IDENTITY, Affine, map_points, translation
from tracker_core.ground.landmarks import Landmarks, corners_in
from tracker_core.ground.parameters import GROUND


class LocalShift:
    """Follows landmarks round a box, which may move. It holds no frame, so it can go to another process."""

    _from_key: Affine
    _age: int

    def __init__(self, frame: Frame, box: Box) -> None:
        self._drift = np.zeros(2)
        """Pixels a frame, beyond the camera's map."""
        self._renew(frame, box)

    def corrected(self, frame: Frame, step: Affine, box: Box) -> Affine:
        """`step`, the camera's map from the frame before, as it holds near the box."""
        self._age += 1
        step = translation(*self._drift) @ step
        self._from_key = step @ self._from_key
        if self._age % GROUND.local_every:
            return step
        miss = self._miss(frame)
        if miss is None:
            self._drift = np.zeros(2)
        else:
            self._drift = self._drift + miss / (2 * GROUND.local_every)
            self._from_key = translation(*miss) @ self._from_key
            step = translation(*miss) @ step
        has_strayed = math.dist(box.centre, self._centre) > GROUND.local_side / 3
        if has_strayed or self._age >= GROUND.keyframe_life:
            self._renew(frame, box)
        return step

    def _miss(self, frame: Frame) -> np.ndarray | None:
        """How far most landmarks are from where they were expected, if most agree."""
        places, found = self._landmarks.find(frame, self._from_key)
        if len(places) < GROUND.fewest_landmarks:
            return None
        misses = found - map_points(self._from_key, places)
        agree = np.linalg.norm(misses - np.median(misses, axis=0), axis=1) < GROUND.agreement
        # The landmarks of a wake or of a lane of traffic agree too, but they lie along a line.
        is_enough = agree.sum() >= max(GROUND.fewest_landmarks, len(self._landmarks.places) / 2)
        if not is_enough or np.linalg.eigvalsh(np.cov(places[agree].T))[0] < GROUND.local_spread**2:
            return None
        return np.asarray(misses[agree].mean(axis=0))

    def _renew(self, frame: Frame, box: Box) -> None:
        side = GROUND.local_side + 2 * max(box.w, box.h)
        places = corners_in(
            frame, Box.around(box.centre, side, side), GROUND.local_cells, np.empty((0, 2)), 0
        )
        is_clear = (np.abs(places - box.centre) > np.array(box[2:]) / 2 + GROUND.local_clearance).any(axis=1)
        self._landmarks = Landmarks.at(frame, places[is_clear])
        self._centre: Point = box.centre
        self._from_key = IDENTITY
        self._age = 0
