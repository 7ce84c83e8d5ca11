"""Camera motion: an affine map for each frame, fitted to landmarks that are followed from a keyframe."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Frame
from tracker_core.ground.affine import IDENTITY, Affine, between, map_point, map_points, translation
from tracker_core.ground.landmarks import Landmarks, corners_in
from tracker_core.ground.parameters import GROUND

_NO_PLACES = np.empty((0, 2))
_ATTEMPTS = 3
_MOST = 0.6
"""The share of the landmarks that settles a frame, without a wider search."""
_DRIFT_MEMORY = 20
_SETTLED_AFTER = 6
"""Measurements."""


class Fit(NamedTuple):
    matrix: Affine
    """From the keyframe to the frame."""
    inliers: Floats
    """Where the landmarks that agree with it are in the frame."""


class CameraEstimator:
    """Takes frames in order. While no ground shows, the camera is taken to drift on as it did."""

    _from_key: Affine
    _age: int
    _most_inliers: int

    def __init__(self, frame: Frame) -> None:
        height, width = frame.shape[:2]
        self._whole = Box(0, 0, width, height)
        self.camera = IDENTITY
        """From the first frame's pixels to the latest's."""
        self.is_measured = True
        self.has_jumped = False
        self._drift = np.zeros(2)
        self._last_shift = np.zeros(2)
        self._measurements = 0
        self._attempts = 0
        self._failures = 0
        self._coasts = 0
        self._usual_change = 0.0
        self._usual_miss = 0.0
        self._previous = frame
        self._renew(frame, _NO_PLACES, _ATTEMPTS)

    def advance(self, frame: Frame) -> None:
        self._age += 1
        before = self._from_key
        self.has_jumped = False
        change = self._change_to(frame)
        if self._coasts and change < GROUND.unrest * self._usual_change:
            self._coasts -= 1
            self._from_key = translation(*self._drift) @ before
            self.camera = self._from_key @ self._key_camera
            return
        self._coasts = 0
        self._usual_change += (change - self._usual_change) / min(self._measurements + 1, _DRIFT_MEMORY)
        fit = self._fit(frame, translation(*self._last_shift) @ before)
        self._from_key = translation(*self._drift) @ before if fit is None else fit.matrix
        self.camera = self._from_key @ self._key_camera
        self.is_measured = fit is not None
        if fit is None:
            self._last_shift = self._drift
            # The keyframe is kept for a while, since a flash or a blurred frame soon passes.
            self._failures += 1
            if self._failures % GROUND.search_every == 0:
                self._renew(frame, _NO_PLACES, 1)
            return
        self._failures = 0
        self._note_shift(between(before, fit.matrix))
        is_warped = np.abs(fit.matrix[:2, :2] - IDENTITY[:2, :2]).max() > GROUND.greatest_warp
        is_thinned = len(fit.inliers) < self._most_inliers * _MOST
        self._most_inliers = max(self._most_inliers, len(fit.inliers))
        if self._age >= GROUND.keyframe_life or is_warped or is_thinned:
            self._renew(frame, fit.inliers, _ATTEMPTS)

    def _change_to(self, frame: Frame) -> float:
        """How much a few patches of ground differ from the last frame: a cheap sign that the camera moved."""
        previous, self._previous = self._previous, frame
        return sum(cv2.norm(previous[part], frame[part], cv2.NORM_L1) for part in self._landmarks.sentinels)

    def _note_shift(self, step: Affine) -> None:
        middle = self._whole.centre
        shift = np.subtract(map_point(step, middle), middle)
        self.has_jumped = math.dist(shift, self._last_shift) > GROUND.jump
        if self.has_jumped:
            self._last_shift = self._drift
            return
        self._measurements += 1
        miss = shift - self._drift
        warp = np.abs(step[:2, :2] - IDENTITY[:2, :2]).max() * min(max(middle), GROUND.jump_window)
        self._usual_miss += (max(math.hypot(*miss), warp) - self._usual_miss) / min(
            self._measurements, _SETTLED_AFTER
        )
        if (
            self._measurements > _SETTLED_AFTER
            and max(self._usual_miss, math.hypot(*miss) / 2) < GROUND.steady
        ):
            self._coasts = GROUND.coasted_frames
        self._drift = self._drift + miss / min(self._measurements + 2, _DRIFT_MEMORY)
        self._last_shift = (shift + self._drift) / 2

    def _fit(self, frame: Frame, expected: Affine) -> Fit | None:
        if len(self._landmarks.places) < GROUND.fewest_landmarks:
            return None
        fit = fit_affine(*self._landmarks.find(frame, expected), expected)
        usual = self._most_inliers or len(self._landmarks.places)
        if fit is not None and len(fit.inliers) >= _MOST * usual:
            return fit
        jumped = self._after_jump(frame, expected)
        other = fit_affine(*self._landmarks.find(frame, jumped), jumped)
        return max(filter(None, (fit, other)), key=lambda each: len(each.inliers), default=None)

    def _after_jump(self, frame: Frame, expected: Affine) -> Affine:
        """The expected map, shifted as the phase correlation of a window among the landmarks says."""
        places = self._landmarks.places
        central = places[np.abs(places - np.median(places, axis=0)).sum(axis=1).argmin()]
        limits = np.array(self._whole[2:])
        size = np.minimum(limits, GROUND.jump_window)
        first = (central - size / 2).clip(0, limits - size).astype(int)
        second = (map_points(expected, first + size / 2) - size / 2).clip(0, limits - size).astype(int)
        windows = [
            cv2.cvtColor(image[Box(*corner, *size).slices], cv2.COLOR_BGR2GRAY).astype(np.float32)
            for image, corner in ((self._key_frame, first), (frame, second))
        ]
        taper = cv2.createHanningWindow(size.tolist(), cv2.CV_32F)
        shift, _ = cv2.phaseCorrelate(windows[0] - windows[0].mean(), windows[1] - windows[1].mean(), taper)
        miss = second + size / 2 + shift - map_points(expected, first + size / 2)
        return translation(*miss) @ expected

    def _renew(self, frame: Frame, places: Floats, attempts: int) -> None:
        """Make this the keyframe. The landmarks that have proved to be ground are kept."""
        for attempt in range(attempts):
            if attempt and len(places) >= GROUND.enough_landmarks:
                break
            found = corners_in(frame, self._whole, GROUND.cells * (attempt + 1), places, self._attempts)
            places = np.concatenate([places, found])
            self._attempts += 1
        self._landmarks = Landmarks.at(frame, places)
        self._key_frame = frame
        self._key_camera = self.camera
        self._from_key = IDENTITY
        self._age = 0
        self._most_inliers = 0


def fit_affine(places: Floats, found: Floats, expected: Affine) -> Fit | None:
    """The map that most landmarks agree on. None if they are too few, or too close together."""
    if len(places) < GROUND.fewest_landmarks:
        return None
    misses = found - map_points(expected, places)
    agree = _is_near(misses - np.sort(misses, axis=0)[len(misses) // 2])
    if agree.sum() < _MOST * len(places):
        _, consensus = cv2.estimateAffinePartial2D(
            places, found, ransacReprojThreshold=GROUND.agreement, maxIters=200, refineIters=0
        )
        if consensus is not None and consensus.sum() > agree.sum():
            agree = consensus[:, 0] > 0
    if agree.sum() < GROUND.fewest_landmarks:
        return None
    matrix, spread = _ridge_fit(places[agree], found[agree])
    if spread < GROUND.narrowest_spread:
        return None
    return Fit(matrix, found[agree])


def _is_near(misses: Floats) -> np.ndarray:
    return np.hypot(misses[:, 0], misses[:, 1]) < GROUND.agreement


def _ridge_fit(places: Floats, found: Floats) -> tuple[Affine, float]:
    """The least-squares map, and the places' root mean square distance from their middle."""
    count = len(places)
    middle = places.sum(axis=0) / count
    arms = places - middle
    shifts = found - places
    moments = arms.T @ arms
    warp = cv2.solve(moments + GROUND.stiffness * IDENTITY[:2, :2], arms.T @ shifts)[1].T
    matrix = IDENTITY.copy()
    matrix[:2, :2] += warp
    matrix[:2, 2] = shifts.sum(axis=0) / count - warp @ middle
    return matrix, math.sqrt(moments.trace() / count)
