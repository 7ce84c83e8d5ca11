"""Laying one whole frame over another. Hills and tall buildings drift at their own pace, so it is local."""

import cv2
import numpy as np

from tracker_core.geometry import Floats, Image

_CELL = 48
_CORNERS_A_CELL, _FEWEST_IN_A_CELL = 8, 7
_MOST_PIXELS = 4_000_000
"""A larger frame is registered from a reduced copy."""
_FEWEST_CORNERS = 12
_FAINTEST_CORNER = 2e-4
_ONE_SHIP = 25
"""Pixels. Corners with a smaller deviation are not the ground."""
_STRAY = 0.5
"""Pixels by which a corner may differ from the whole frame's motion and still help to fit it."""
_LEAST_COMPANY = 0.3
_RELIEF = 1.5
"""Pixels by which a cell may differ from it. More is something that moves."""


def grey(frame: Image) -> Image:
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def ground_flow(first: Image, second: Image) -> Floats:
    """How far the ground moves from one grey frame to another, on a coarse grid of (rows, columns, 2).

    It is zero if no ground shows.
    """
    shrink = int(np.ceil(np.sqrt(first.size / _MOST_PIXELS)))
    if shrink > 1:
        first, second = (
            cv2.resize(each, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
            for each in (first, second)
        )
    height, width = first.shape
    grid = -(-height // _CELL), -(-width // _CELL)
    places, shifts = _followed_corners(first, second, grid[0] * grid[1] * _CORNERS_A_CELL)
    if len(places) < _FEWEST_CORNERS:
        return np.zeros((*grid, 2), np.float32)
    model, agree = cv2.estimateAffine2D(places, places + shifts, ransacReprojThreshold=_STRAY)
    if (
        model is None
        or agree.sum() < _FEWEST_CORNERS
        or places[agree[:, 0] > 0].std(axis=0).max() < _ONE_SHIP
    ):
        return np.zeros((*grid, 2), np.float32)
    model = model - np.eye(2, 3)
    if (places[agree[:, 0] > 0].std(axis=0) < 0.1 * np.array([width, height])).any():
        # A strip of shore says nothing of how the rest of the frame is stretched.
        model = np.column_stack([np.zeros((2, 2)), shifts[agree[:, 0] > 0].mean(axis=0)])
    cell = np.array([width / grid[1], height / grid[0]])
    middles = (np.indices(grid)[::-1].transpose(1, 2, 0) + 0.5) * cell
    relief = _relief(places / cell, shifts - places @ model[:, :2].T - model[:, 2], grid)
    return ((middles @ model[:, :2].T + model[:, 2] + relief) * shrink).astype(np.float32)


def flow_at(flow: Floats, places: Floats, size: tuple[int, ...]) -> Floats:
    """At one place or many, in a frame of this width and height."""
    grid = np.array(flow.shape[1::-1])
    columns, rows = (places * grid / size).astype(int).clip(0, grid - 1).T
    return flow[rows, columns]


def laid_back(image: Image, flow: Floats) -> Image:
    """The second frame of a flow, with its ground where the first has it."""
    height, width = image.shape[:2]
    dense = cv2.resize(flow, (width, height))
    return cv2.remap(image, dense, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, None, cv2.BORDER_REPLICATE)


def _followed_corners(first: Image, second: Image, most: int) -> tuple[np.ndarray, np.ndarray]:
    textured = (cv2.cornerMinEigenVal(first, 5) > _FAINTEST_CORNER).astype(np.uint8)
    corners = cv2.goodFeaturesToTrack(first, most, 0.001, 9, mask=textured, blockSize=5)
    if corners is None:
        return np.empty((0, 2)), np.empty((0, 2))
    found, held, _ = cv2.calcOpticalFlowPyrLK(first, second, corners, None, winSize=(13, 13), maxLevel=4)
    kept = held.ravel() > 0
    return corners.reshape(-1, 2)[kept], (found - corners).reshape(-1, 2)[kept]


def _relief(cells: Floats, residuals: Floats, grid: tuple[int, int]) -> Floats:
    """The median residual of each cell that has corners enough, spread a little over those that have not."""
    near = np.abs(residuals).max(axis=1) < _RELIEF
    columns, rows = cells[near].astype(int).T
    owners = rows * grid[1] + columns
    counts = np.bincount(owners, minlength=grid[0] * grid[1])
    known, medians = counts >= _FEWEST_IN_A_CELL, np.zeros((len(counts), 2))
    # A few cells on their own are a ship with its wake, and not a hill.
    known &= cv2.blur(known.reshape(grid).astype(float), (5, 5)).ravel() > _LEAST_COMPANY
    middles = (np.cumsum(counts) - counts + counts // 2)[known]
    for axis, values in enumerate(residuals[near].T):
        medians[known, axis] = values[np.lexsort((values, owners))][middles]
    weights = known.reshape(grid).astype(float)
    spread = cv2.GaussianBlur(medians.reshape(*grid, 2), (0, 0), 0.7)
    return spread / (cv2.GaussianBlur(weights, (0, 0), 0.7)[..., None] + 0.02)
