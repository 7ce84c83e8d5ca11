"""How far the ground has moved between any two frames of a clip, however far apart."""

import cv2
import numpy as np

from tracker_core.geometry import Frame, Image, Point
from tracker_core.scene.patch import Patch
from tracker_core.scene.registration import grey, ground_flow

_WINDOW = 320


class Steadier:
    """A reduced copy of the whole frame gives the shift roughly, and its most textured window exactly."""

    def __init__(self, frame: Frame, reduced: Image) -> None:
        self._scale = frame.shape[1] / reduced.shape[1]
        self._taper = cv2.createHanningWindow([max(side, 2) for side in reduced.shape[1::-1]], cv2.CV_32F)
        self._whole = grey(reduced).astype(np.float32)
        side = max(round(_WINDOW / self._scale), 1)
        texture = cv2.blur(np.sqrt(cv2.cornerMinEigenVal(self._whole, 3).clip(0)), (side, side))
        x, y = cv2.minMaxLoc(texture * self._taper**0.25 if texture.shape == self._taper.shape else texture)[
            3
        ]
        self._centre = x * self._scale, y * self._scale
        self._window = self._cut(frame, (0, 0))

    def drift(self, frame: Frame, reduced: Image) -> Point:
        if self._whole.shape != self._taper.shape:
            return 0, 0
        (x, y), _ = cv2.phaseCorrelate(self._whole.copy(), grey(reduced).astype(np.float32), self._taper)
        rough = round(x * self._scale), round(y * self._scale)
        dx, dy = np.median(ground_flow(self._window, self._cut(frame, rough)), axis=(0, 1)).tolist()
        return rough[0] + dx, rough[1] + dy

    def _cut(self, frame: Frame, shift: Point) -> Image:
        centre = self._centre[0] + shift[0], self._centre[1] + shift[1]
        return grey(Patch.of(frame, centre, _WINDOW, 1).crop(centre, _WINDOW, _WINDOW))
