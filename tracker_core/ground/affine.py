"""Affine maps of the plane, as 3×3 matrices that act on columns of x, y and 1."""

import numpy as np

from tracker_core.geometry import Floats, Point

Affine = Floats
IDENTITY: Affine = np.eye(3)


def translation(dx: float, dy: float) -> Affine:
    return np.array([[1.0, 0.0, dx], [0.0, 1.0, dy], [0.0, 0.0, 1.0]])


def inverse(matrix: Affine) -> Affine:
    """Written out, since LAPACK's call costs several times as much on a matrix this small."""
    (a, b, x), (c, d, y), _ = matrix.tolist()
    scale = 1 / (a * d - b * c)
    return np.array(
        [
            [d * scale, -b * scale, (b * y - d * x) * scale],
            [-c * scale, a * scale, (c * x - a * y) * scale],
            [0.0, 0.0, 1.0],
        ]
    )


def between(first: Affine, second: Affine) -> Affine:
    """The map from one frame's pixels to another's, given the camera map of each."""
    return second @ inverse(first)


def map_points(matrix: Affine, points: Floats) -> Floats:
    """Move points, whose last axis is x and y."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def map_point(matrix: Affine, point: Point) -> Point:
    (a, b, dx), (c, d, dy), _ = matrix.tolist()
    x, y = point
    return a * x + b * y + dx, c * x + d * y + dy


def for_opencv(matrix: Affine) -> Floats:
    """The 2×3 matrix of the same map, for coordinates that count from the centre of the first pixel."""
    (a, b, x), (c, d, y), _ = matrix.tolist()
    return np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])
