"""One colour scale for every map, wherever it is shown."""

import cv2
import numpy as np

from tracker_core.geometry import Floats, Image
from tracker_core.tracking.matching.matches import probabilities


def heat(logits: Floats) -> Image:
    """RGBA. The scale is the confidence's cube root, which keeps weak rivals visible; so is the opacity."""
    strength = (255 * np.cbrt(probabilities(logits))).astype(np.uint8)
    return np.dstack([cv2.applyColorMap(strength, cv2.COLORMAP_INFERNO)[..., ::-1], strength])
