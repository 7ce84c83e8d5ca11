"""A picture in which the smallest movers stand out."""

from collections.abc import Sequence

import cv2
import numpy as np

from tracker_core.detection.changes import change, softened
from tracker_core.geometry import Image
from tracker_core.scene.registration import grey, ground_flow, laid_back

_LAG = 8
_DIMMED = 0.35
_BRIGHTER, _DARKER = (60, 215, 255), (255, 190, 70)
_FULL_AT = 3
"""Times the unrest round it, past the first."""


def frames_to_compare(frame: int, length: int) -> list[int]:
    """Earlier ones where there are some: a clip that is playing has just shown them."""
    lag = min(_LAG, (length - 1) // 3)
    choices = (frame - lag, frame - 2 * lag, frame + lag, frame + 2 * lag)
    return [each for each in choices if 0 <= each < length][:2]


def motion_view(now: Image, others: Sequence[Image]) -> Image:
    """The ground dimmed, with what is brighter than it was in amber and what is darker in blue."""
    seen = grey(now)
    before, after = (laid_back(softened(each), ground_flow(seen, each)) for each in map(grey, others))
    signed, unrest = change(softened(seen), before, after)
    share = ((np.abs(signed) / np.maximum(unrest, 1) - 1) / _FULL_AT).clip(0, 1)
    share = cv2.dilate(share, np.ones((2, 2), np.uint8))
    colour = np.where(
        cv2.blur(signed, (3, 3))[..., None] > 0, np.array(_BRIGHTER, np.uint8), np.array(_DARKER, np.uint8)
    )
    ground = cv2.cvtColor(cv2.convertScaleAbs(seen, alpha=_DIMMED), cv2.COLOR_GRAY2BGR)
    return cv2.blendLinear(colour, ground, share, 1 - share)
