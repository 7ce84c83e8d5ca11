"""Affine camera maps: 2×3 matrices from the ground to a picture, in the coordinates of boxes."""

import cv2
import numpy as np

from tracker_core.geometry import Floats, Point

TURN_DEGREES = 10.0
ZOOM = 0.9
"""How far a turning, zooming view has gone by its last frame."""


def camera_maps(centre: Point, places: Floats, degrees: Floats, zooms: Floats) -> Floats:
    """For each frame, the map that turns and zooms the ground about `centre` and puts that at a place."""
    maps: Floats = np.array(
        [cv2.getRotationMatrix2D(centre, *each) for each in zip(degrees, zooms, strict=True)], float
    )
    maps[:, :, 2] += places - centre
    return maps


def mapped(points: Floats, maps: Floats) -> Floats:
    """Points of shape (..., frames, count, 2) through each frame's map."""
    return points @ maps[:, :, :2].swapaxes(1, 2) + maps[:, None, :, 2]


def warped(image: np.ndarray, camera_map: Floats, size: tuple[int, int]) -> np.ndarray:
    """The picture that a map makes of an image, which is mirrored beyond its edges."""
    on_pixel_centres = camera_map.copy()
    on_pixel_centres[:, 2] += camera_map[:, :2].sum(axis=1) / 2 - 0.5
    return cv2.warpAffine(image, on_pixel_centres, size, borderMode=cv2.BORDER_REFLECT)


def is_inside(boxes: Floats, size: tuple[int, int]) -> np.ndarray:
    """Whether each box lies wholly in a picture of this width and height."""
    corners = boxes[..., :2]
    return np.asarray(((corners >= 0) & (corners + boxes[..., 2:] <= size)).all(axis=-1))
